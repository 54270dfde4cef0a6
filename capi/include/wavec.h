/* wavec: compiles LLVM IR to AMD GPU code, in process. docs/c-library.md is the manual.
 *
 * Status and messages. A function that can fail returns a wavec_status. If its last parameter, message, is not NULL, it
 * receives NULL on success, and on failure a string that the caller frees with wavec_message_free. On failure the result
 * is set to NULL. No argument makes a function abort, short of a pointer to freed or foreign memory.
 *
 * Ownership. Whatever a function creates, the caller destroys with the matching _destroy, which accepts NULL. Nothing
 * keeps a pointer to the caller's memory, and the handles may be destroyed in any order.
 *
 * Threads. Targets, modules, libraries, objects and cancellations may be used from any number of threads at once. A builder
 * belongs to one thread at a time.
 */
#ifndef WAVEC_H
#define WAVEC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum wavec_status {
  WAVEC_OK = 0,
  WAVEC_ERROR_ARGUMENT,  /* a NULL, a handle of the wrong kind, or a value out of range */
  WAVEC_ERROR_TARGET,    /* the triple, the processor or a feature */
  WAVEC_ERROR_IR,        /* the module is malformed, or cannot be compiled as asked */
  WAVEC_ERROR_CANCELLED,
  WAVEC_ERROR_MEMORY,
  WAVEC_ERROR_INTERNAL   /* a fault of wavec: please report it */
} wavec_status;

typedef struct wavec_target wavec_target;
typedef struct wavec_module wavec_module;
typedef struct wavec_library wavec_library;
typedef struct wavec_object wavec_object;
typedef struct wavec_cancel wavec_cancel;
typedef struct wavec_builder wavec_builder;

void wavec_message_free(char *message);

/* Targets. features may be NULL. For example: "amdgcn-mesa-mesa3d", "gfx1030", "+wavefrontsize64". */
wavec_status wavec_target_create(const char *triple, const char *processor, const char *features, wavec_target **target,
                                 char **message);
void wavec_target_destroy(wavec_target *target);

/* Modules, from text or bitcode. name, which may be NULL, is what errors call the source. One module can be compiled for many targets. */
wavec_status wavec_module_parse(const char *name, const void *ir, size_t size, wavec_module **module, char **message);
void wavec_module_destroy(wavec_module *module);

/* Libraries, such as AMD's ocml.bc. Linking makes a new module with just what the first one needs of them. */
wavec_status wavec_library_parse(const char *name, const void *ir, size_t size, wavec_library **library, char **message);
void wavec_library_destroy(wavec_library *library);
wavec_status wavec_link(const wavec_module *module, wavec_library *const *libraries, size_t count, wavec_module **linked,
                        char **message);

/* Cancellation. Once it is requested, from any thread, every compile that was or will be given it stops promptly. */
wavec_status wavec_cancel_create(wavec_cancel **cancel, char **message);
void wavec_cancel_request(wavec_cancel *cancel);
void wavec_cancel_destroy(wavec_cancel *cancel);

/* What the hardware can put into a new wave's registers. */
typedef enum wavec_preload {
  WAVEC_SCRATCH_DESCRIPTOR, WAVEC_DISPATCH_PTR, WAVEC_QUEUE_PTR, WAVEC_KERNARG_PTR, WAVEC_DISPATCH_ID,
  WAVEC_FLAT_SCRATCH_INIT, WAVEC_PRIVATE_SEGMENT_SIZE, WAVEC_WORKGROUP_ID_X, WAVEC_WORKGROUP_ID_Y, WAVEC_WORKGROUP_ID_Z,
  WAVEC_WORKGROUP_INFO, WAVEC_SCRATCH_WAVE_OFFSET, WAVEC_WORKITEM_ID_X, WAVEC_WORKITEM_ID_Y, WAVEC_WORKITEM_ID_Z
} wavec_preload;

typedef enum wavec_placement_kind {
  WAVEC_INPUT_FROM_PRELOAD,  /* the input `which`, a wavec_preload, arrives as the preload `value` */
  WAVEC_INPUT_FROM_KERNARG,  /* ... lies at byte `value` of the kernarg segment */
  WAVEC_INPUT_FROM_CONSTANT, /* ... is `value` */
  WAVEC_ARGUMENT_AT,         /* argument number `which`, from 0, lies at byte `value` */
  WAVEC_FORCE_PRELOAD        /* the preload `which` is on, even if the code does not read it */
} wavec_placement_kind;

/* A placement changes where a kernel finds one input. One that the hardware cannot deliver fails the compile. */
typedef struct wavec_placement {
  const char *kernel; /* NULL for every kernel */
  wavec_placement_kind kind;
  uint32_t which;
  uint64_t value;
} wavec_placement;

typedef enum wavec_format {
  WAVEC_FORMAT_DEFAULT, /* loadable for amdhsa, and otherwise relocatable */
  WAVEC_FORMAT_LOADABLE,
  WAVEC_FORMAT_RELOCATABLE
} wavec_format;

/* All zero means optimised and safe. */
typedef struct wavec_options {
  wavec_format format;
  uint32_t code_object_version; /* 2, 4, 5 or 6; 0 for the module's or the target's default */
  int no_optimize;
  wavec_cancel *cancel;
  const wavec_placement *placements;
  size_t placement_count;
} wavec_options;

/* Compiling. options may be NULL. */
wavec_status wavec_compile(const wavec_target *target, const wavec_module *module, const wavec_options *options,
                           wavec_object **object, char **message);
void wavec_object_destroy(wavec_object *object);

typedef enum wavec_stage {
  WAVEC_STAGE_FUNCTION, /* callable */
  WAVEC_STAGE_KERNEL,
  WAVEC_STAGE_CS, WAVEC_STAGE_PS, WAVEC_STAGE_VS, WAVEC_STAGE_GS, WAVEC_STAGE_ES, WAVEC_STAGE_HS, WAVEC_STAGE_LS
} wavec_stage;

/* A pair of the section .AMDGPU.config. */
typedef struct wavec_setting {
  uint32_t address; /* of a register, such as 0xB848 for COMPUTE_PGM_RSRC1 */
  uint32_t value;
} wavec_setting;

/* A field of the code that depends on a symbol. For "SCRATCH_RSRC_DWORD0", store the low 32 bits of the scratch buffer's
 * address there; for "SCRATCH_RSRC_DWORD1", its high 16 bits with bit 31 set. */
typedef struct wavec_relocation {
  const char *symbol;
  uint32_t type; /* R_AMDGPU_* */
  uint32_t offset;
  int64_t addend;
} wavec_relocation;

typedef struct wavec_argument {
  const char *name;
  const char *kind; /* "by_value", "global_buffer", "hidden_global_offset_x"... */
  uint32_t offset, size;
} wavec_argument;

typedef struct wavec_program {
  const char *name;
  wavec_stage stage;
  const uint8_t *code; /* under mesa3d and in code object v2, a kernel's starts with its amd_kernel_code_t */
  size_t code_size;
  const wavec_setting *settings; /* none under amdhsa */
  size_t setting_count;
  const wavec_relocation *relocations;
  size_t relocation_count;

  /* Of kernels and shaders. */
  uint32_t sgprs, vgprs, agprs, sgpr_spills, vgpr_spills;
  uint32_t lds_bytes, scratch_bytes; /* for each workgroup, and for each work-item */
  uint32_t wave_size, occupancy;
  uint32_t preloads; /* bit n stands for wavec_preload n */

  /* Of kernels. */
  const wavec_argument *arguments; /* the explicit ones, then the hidden ones */
  size_t argument_count;
  uint32_t kernarg_bytes, kernarg_align, max_group_size;
  int dynamic_stack;

  /* Of pixel shaders. */
  uint32_t ps_input_ena, ps_input_addr;
} wavec_program;

/* What an object holds. All of it stays valid until the object is destroyed. */
typedef struct wavec_contents {
  const uint8_t *elf;
  size_t elf_size;
  const wavec_program *programs;
  size_t program_count;
} wavec_contents;

/* Returns NULL only for NULL. */
const wavec_contents *wavec_object_contents(const wavec_object *object);

/* Makes the object's text, in LLVM's syntax. The caller frees it with wavec_message_free. */
wavec_status wavec_object_assembly(const wavec_object *object, char **text, char **message);

/* The builder makes a module in memory. Types, values and blocks are numbers that only their builder knows. After a
 * mistake every call returns 0, and wavec_builder_finish reports the first one, so no call but that needs a check. */
typedef uint32_t wavec_type;
typedef uint32_t wavec_value; /* a block is a value too */

wavec_status wavec_builder_create(wavec_builder **builder, char **message);
/* The builder can go on afterwards, and is still to be destroyed. */
wavec_status wavec_builder_finish(wavec_builder *builder, wavec_module **module, char **message);
void wavec_builder_destroy(wavec_builder *builder);

/* Types that every builder has. */
enum { WAVEC_VOID = 1, WAVEC_I1, WAVEC_I8, WAVEC_I16, WAVEC_I32, WAVEC_I64, WAVEC_F16, WAVEC_F32, WAVEC_F64 };

wavec_type wavec_type_vector(wavec_builder *b, wavec_type element, uint32_t count);
wavec_type wavec_type_struct(wavec_builder *b, const wavec_type *members, size_t count);
wavec_type wavec_type_pointer(wavec_builder *b, uint32_t address_space);

/* Starts a function, and places the builder in its first block, which it returns. Its first sgpr_count parameters are
 * `inreg`. */
wavec_value wavec_function(wavec_builder *b, const char *name, wavec_stage stage, wavec_type result,
                           const wavec_type *parameters, size_t count, size_t sgpr_count);
/* Gives the current function a string attribute, such as "InitialPSInputAddr". */
void wavec_attribute(wavec_builder *b, const char *key, const char *value);
wavec_value wavec_parameter(wavec_builder *b, size_t index);
wavec_value wavec_block(wavec_builder *b);
void wavec_position(wavec_builder *b, wavec_value block);

wavec_value wavec_int(wavec_builder *b, wavec_type type, int64_t value);
wavec_value wavec_float(wavec_builder *b, wavec_type type, double value);
wavec_value wavec_poison(wavec_builder *b, wavec_type type);

/* The operations mean what LLVM's do. Each group's comment gives the operands, and the use of `type`, if any. */
typedef enum wavec_opcode {
  /* x, y */
  WAVEC_ADD, WAVEC_SUB, WAVEC_MUL, WAVEC_UDIV, WAVEC_SDIV, WAVEC_UREM, WAVEC_SREM, WAVEC_SHL, WAVEC_LSHR, WAVEC_ASHR,
  WAVEC_AND, WAVEC_OR, WAVEC_XOR, WAVEC_FADD, WAVEC_FSUB, WAVEC_FMUL, WAVEC_FDIV,
  WAVEC_EQ, WAVEC_NE, WAVEC_ULT, WAVEC_ULE, WAVEC_SLT, WAVEC_SLE, WAVEC_OEQ, WAVEC_UNE, WAVEC_OLT, WAVEC_OLE,
  /* x; the type is the result's, except for FNEG */
  WAVEC_FNEG, WAVEC_TRUNC, WAVEC_ZEXT, WAVEC_SEXT, WAVEC_FPTRUNC, WAVEC_FPEXT, WAVEC_FPTOUI, WAVEC_FPTOSI, WAVEC_UITOFP,
  WAVEC_SITOFP, WAVEC_BITCAST, WAVEC_PTRTOINT, WAVEC_INTTOPTR,
  WAVEC_SELECT,    /* condition, x, y */
  WAVEC_EXTRACT,   /* vector or struct, index; a struct's index is a constant */
  WAVEC_INSERT,    /* vector or struct, element, index */
  WAVEC_ALLOCA,    /* count; private memory for that many of the type */
  WAVEC_ELEMENT,   /* pointer, index; the address of an element of an array of the type */
  WAVEC_LOAD,      /* pointer; the type is the result's */
  WAVEC_STORE,     /* x, pointer */
  WAVEC_PHI,       /* none; the type is the result's. See WAVEC_INCOMING. */
  WAVEC_INCOMING,  /* phi, x, block; adds an edge to the phi, at any later time */
  WAVEC_JUMP,      /* block */
  WAVEC_BRANCH,    /* condition, block, block */
  WAVEC_RETURN     /* none, or x */
} wavec_opcode;

/* Appends an operation to the current block. type is 0 where it has no use. */
wavec_value wavec_op(wavec_builder *b, wavec_opcode op, wavec_type type, const wavec_value *operands, size_t count);

/* Appends a call of an intrinsic, such as "llvm.amdgcn.exp.f32", or of a function, which may be defined earlier. */
wavec_value wavec_call(wavec_builder *b, const char *name, wavec_type result, const wavec_value *arguments, size_t count);

#ifdef __cplusplus
}
#endif

#endif
