// A host of the C library. "host checks" tries its guards, "host kernel" writes the object of a built kernel, and
// "host time FILE RUNS" prints the best CPU time, in nanoseconds, of a batch of compiles from text.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wavec.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define VALUES(...) (const wavec_value[]){__VA_ARGS__}, COUNT(((const wavec_value[]){__VA_ARGS__}))
#define OP(op, type, ...) wavec_op(b, WAVEC_##op, type, VALUES(__VA_ARGS__))
#define I32(n) wavec_int(b, WAVEC_I32, n)

static char *message;

#define REQUIRE(condition)                                                                   \
  if (!(condition)) {                                                                        \
    fprintf(stderr, "line %d: %s: %s\n", __LINE__, #condition, message ? message : "");      \
    exit(1);                                                                                 \
  }
#define OK(call) REQUIRE((call) == WAVEC_OK && !message)
#define FAILS(call, status, text)                                          \
  REQUIRE((call) == WAVEC_ERROR_##status && strstr(message, text) != NULL) \
  wavec_message_free(message), message = NULL

static const char store_id[] =
    "define amdgpu_kernel void @k(ptr addrspace(1) %out) {\n"
    "  %id = call i32 @llvm.amdgcn.workgroup.id.y()\n"
    "  store i32 %id, ptr addrspace(1) %out\n"
    "  ret void\n"
    "}\n"
    "declare i32 @llvm.amdgcn.workgroup.id.y()\n";

static void check_compiling(wavec_target *target, wavec_module *module) {
  wavec_object *object;
  wavec_options options = {.format = (wavec_format)9};
  FAILS(wavec_compile(NULL, module, NULL, &object, &message), ARGUMENT, "NULL");
  FAILS(wavec_compile((wavec_target *)module, module, NULL, &object, &message), ARGUMENT, "another kind");
  FAILS(wavec_compile(target, module, &options, &object, &message), ARGUMENT, "format");
  REQUIRE(object == NULL && wavec_object_contents(object) == NULL);

  wavec_placement placements[] = {
      {"k", WAVEC_INPUT_FROM_CONSTANT, WAVEC_WORKGROUP_ID_Y, 0x1234},
      {NULL, WAVEC_ARGUMENT_AT, 0, 32},
      {NULL, WAVEC_FORCE_PRELOAD, WAVEC_QUEUE_PTR, 0},
      {"other", WAVEC_FORCE_PRELOAD, WAVEC_DISPATCH_ID, 0},
  };
  options = (wavec_options){.placements = placements, .placement_count = COUNT(placements)};
  OK(wavec_cancel_create(&options.cancel, &message));
  OK(wavec_compile(target, module, &options, &object, &message));
  const wavec_contents *contents = wavec_object_contents(object);
  const wavec_program *k = contents->programs;
  REQUIRE(contents->program_count == 1 && memcmp(contents->elf, "\177ELF", 4) == 0 && k->stage == WAVEC_STAGE_KERNEL);
  REQUIRE(k->preloads == (1 << WAVEC_QUEUE_PTR | 1 << WAVEC_KERNARG_PTR | 1 << WAVEC_WORKITEM_ID_X));
  REQUIRE(k->argument_count == 1 && k->arguments[0].offset == 32 && k->kernarg_bytes == 40);
  REQUIRE(strcmp(k->arguments[0].name, "out") == 0 && strcmp(k->arguments[0].kind, "global_buffer") == 0);
  char *text;
  OK(wavec_object_assembly(object, &text, &message));
  REQUIRE(strstr(text, "0x1234") != NULL);
  wavec_message_free(text);
  wavec_object_destroy(object);

  placements[1].value = 3;
  FAILS(wavec_compile(target, module, &options, &object, &message), IR, "multiple of 8");
  placements[0].which = 99;
  FAILS(wavec_compile(target, module, &options, &object, &message), ARGUMENT, "placement");
  options.placement_count = 0;
  wavec_cancel_request(options.cancel);
  FAILS(wavec_compile(target, module, &options, &object, &message), CANCELLED, "cancel");
  wavec_cancel_destroy(options.cancel);
}

static void check_builder_mistakes(void) {
  static const char *const expected[] = {"no function", "no type or value", "2 operands", "has ended", "a pointer",
                                         "no such operation", "no such parameter", "in use"};
  for (size_t mistake = 0; mistake <= COUNT(expected); mistake++) {
    wavec_builder *b;
    wavec_module *module;
    OK(wavec_builder_create(&b, &message));
    if (mistake != 0)
      wavec_function(b, "k", WAVEC_STAGE_KERNEL, WAVEC_VOID, NULL, 0, 0);
    switch (mistake) {
    case 1: OP(ADD, 0, I32(1), 1000); break;
    case 2: OP(ADD, 0, I32(1)); break;
    case 3: wavec_op(b, WAVEC_RETURN, 0, NULL, 0); break;
    case 4: OP(LOAD, WAVEC_I32, I32(1)); break;
    case 5: wavec_op(b, (wavec_opcode)999, 0, NULL, 0); break;
    case 6: wavec_parameter(b, 0); break;
    case 7: wavec_function(b, "k", WAVEC_STAGE_KERNEL, WAVEC_VOID, NULL, 0, 0); break;
    case 8: OP(ADD, 0, I32(1), wavec_float(b, WAVEC_F32, 1)); break;
    }
    wavec_op(b, WAVEC_RETURN, 0, NULL, 0);
    if (mistake < COUNT(expected)) {
      FAILS(wavec_builder_finish(b, &module, &message), ARGUMENT, expected[mistake]);
      REQUIRE(I32(1) == 0);
    } else {
      FAILS(wavec_builder_finish(b, &module, &message), IR, "(i32, f32)");
    }
    wavec_builder_destroy(b);
  }
}

static void check_linking(wavec_target *target) {
  static const char caller[] = "declare void @f()\ndefine amdgpu_kernel void @k() {\n  call void @f()\n  ret void\n}\n";
  char text[] = "define void @f() {\n  ret void\n}\n";
  wavec_library *library, *none = NULL;
  wavec_module *module, *linked;
  wavec_object *object;
  OK(wavec_library_parse("f.ll", text, strlen(text), &library, &message));
  memset(text, 0, sizeof text);
  OK(wavec_module_parse("k.ll", caller, strlen(caller), &module, &message));
  FAILS(wavec_compile(target, module, NULL, &object, &message), IR, "\"f\"");
  FAILS(wavec_link(module, &none, 1, &linked, &message), ARGUMENT, "library");
  OK(wavec_link(module, &library, 1, &linked, &message));
  wavec_library_destroy(library), wavec_module_destroy(module);
  OK(wavec_compile(target, linked, NULL, &object, &message));
  wavec_module_destroy(linked), wavec_object_destroy(object);
}

static void checks(wavec_target *target) {
  wavec_target *other;
  wavec_module *module;
  FAILS(wavec_target_create("amdgcn--", "gfx9000", NULL, &other, &message), TARGET, "gfx900");
  FAILS(wavec_target_create(NULL, NULL, NULL, &other, &message), TARGET, "triple");
  FAILS(wavec_target_create("amdgcn--", "gfx900", NULL, NULL, &message), ARGUMENT, "NULL");
  REQUIRE(wavec_target_create("x", "y", "z", &other, NULL) == WAVEC_ERROR_TARGET && other == NULL);
  FAILS(wavec_module_parse("cut.ll", store_id, 70, &module, &message), IR, "cut.ll:1:53");
  FAILS(wavec_module_parse(NULL, NULL, 5, &module, &message), ARGUMENT, "NULL");
  FAILS(wavec_module_parse(NULL, store_id, (size_t)-1, &module, &message), ARGUMENT, "longer");
  OK(wavec_module_parse(NULL, store_id, strlen(store_id), &module, &message));
  check_compiling(target, module);
  check_builder_mistakes();
  check_linking(target);
  wavec_module_destroy(module);
  wavec_module_destroy(NULL), wavec_object_destroy(NULL), wavec_cancel_request(NULL), wavec_message_free(NULL);
  REQUIRE(wavec_block(NULL) == 0);
}

// The kernel k(i32 x, i32 y, ptr out) stores the result of every operation, each as 32 bits.
static void kernel(wavec_target *target) {
  wavec_builder *b;
  OK(wavec_builder_create(&b, &message));
  const wavec_type parameters[] = {WAVEC_I32, WAVEC_I32, wavec_type_pointer(b, 1)};
  wavec_function(b, "k", WAVEC_STAGE_KERNEL, WAVEC_VOID, parameters, COUNT(parameters), 0);
  wavec_attribute(b, "amdgpu-flat-work-group-size", "1,7");
  wavec_value x = wavec_parameter(b, 0), y = wavec_parameter(b, 1), results[64];
  wavec_value fx = OP(SITOFP, WAVEC_F32, x), fy = OP(UITOFP, WAVEC_F32, y);
  wavec_value out = OP(INTTOPTR, parameters[2], OP(PTRTOINT, WAVEC_I64, wavec_parameter(b, 2)));
  size_t n = 0;
  for (wavec_opcode op = WAVEC_ADD; op <= WAVEC_OLE; op++) {
    int is_float = (op >= WAVEC_FADD && op <= WAVEC_FDIV) || op >= WAVEC_OEQ;
    wavec_value r = wavec_op(b, op, 0, VALUES(is_float ? fx : x, is_float ? fy : y));
    results[n++] = op >= WAVEC_EQ ? OP(ZEXT, WAVEC_I32, r) : is_float ? OP(FPTOSI, WAVEC_I32, r) : r;
  }
  wavec_value tenth = OP(FPEXT, WAVEC_F32, OP(FPTRUNC, WAVEC_F16, wavec_float(b, WAVEC_F64, 0.1)));
  wavec_value vector = OP(INSERT, 0, wavec_poison(b, wavec_type_vector(b, WAVEC_I32, 4)), x, y);
  wavec_value pair = OP(INSERT, 0, wavec_poison(b, wavec_type_struct(b, parameters, 2)), y, I32(1));
  results[n++] = OP(FPTOUI, WAVEC_I32, OP(FNEG, 0, fx));
  results[n++] = OP(BITCAST, WAVEC_I32, tenth);
  results[n++] = OP(BITCAST, WAVEC_I32, wavec_float(b, WAVEC_F32, 0.1));
  results[n++] = OP(SEXT, WAVEC_I32, OP(TRUNC, WAVEC_I8, I32(0x1f0)));
  results[n++] = OP(SELECT, 0, wavec_int(b, WAVEC_I1, 1), OP(EXTRACT, 0, vector, I32(2)), y);
  results[n++] = OP(EXTRACT, 0, pair, I32(1));
  for (size_t i = 0; i < n; i++)
    OP(STORE, 0, results[i], OP(ELEMENT, WAVEC_I32, out, I32((int64_t)i)));
  wavec_op(b, WAVEC_RETURN, 0, NULL, 0);

  wavec_module *module;
  wavec_object *object;
  OK(wavec_builder_finish(b, &module, &message));
  OK(wavec_compile(target, module, NULL, &object, &message));
  const wavec_contents *contents = wavec_object_contents(object);
  REQUIRE(contents->programs[0].max_group_size == 7);
  REQUIRE(fwrite(contents->elf, 1, contents->elf_size, stdout) == contents->elf_size);
  wavec_builder_destroy(b), wavec_module_destroy(module), wavec_object_destroy(object);
}

static void measure(const char *path, int batch) {
  static char ir[1 << 20];
  FILE *f = fopen(path, "rb");
  REQUIRE(f != NULL);
  size_t size = fread(ir, 1, sizeof ir, f);
  fclose(f);
  wavec_target *target;
  OK(wavec_target_create("amdgcn-mesa-mesa3d", "gfx1030", NULL, &target, &message));
  double best = 1e30;
  for (int round = 0; round < 20; round++) {
    struct timespec start, end;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &start);
    for (int i = 0; i < batch; i++) {
      wavec_module *module;
      wavec_object *object;
      OK(wavec_module_parse(path, ir, size, &module, &message));
      OK(wavec_compile(target, module, NULL, &object, &message));
      REQUIRE(wavec_object_contents(object)->program_count > 0);
      wavec_module_destroy(module), wavec_object_destroy(object);
    }
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &end);
    double each = ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / batch;
    best = each < best ? each : best;
  }
  printf("%.0f", best);
  wavec_target_destroy(target);
}

int main(int argc, char **argv) {
  wavec_target *target;
  OK(wavec_target_create("amdgcn-amd-amdhsa", "gfx900", "", &target, &message));
  if (argc == 4)
    measure(argv[2], atoi(argv[3]));
  else if (argc == 2 && strcmp(argv[1], "kernel") == 0)
    kernel(target);
  else
    checks(target);
  wavec_target_destroy(target);
  return 0;
}
