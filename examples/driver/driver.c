/* What a graphics driver does with wavec: it builds a vertex and a pixel shader in memory, compiles them, reads their
 * register settings, and patches the scratch buffer's address into its copy of the code.
 *
 *   make -C capi
 *   cc examples/driver/driver.c -Icapi/include capi/build/libwavec.a -lpthread -o driver
 *   ./driver [THREADS [PROCESSOR]]
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wavec.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define VALUES(...) (const wavec_value[]){__VA_ARGS__}, COUNT(((const wavec_value[]){__VA_ARGS__}))
#define OP(op, type, ...) wavec_op(b, WAVEC_##op, type, VALUES(__VA_ARGS__))
#define CALL(name, type, ...) wavec_call(b, "llvm.amdgcn." name, type, VALUES(__VA_ARGS__))
#define I32(n) wavec_int(b, WAVEC_I32, n)
#define F32(x) wavec_float(b, WAVEC_F32, x)

enum { EXPORT_COLOR = 0, EXPORT_POSITION = 12, MAX_THREADS = 64, MAX_CODE = 16384 };

static const uint64_t scratch_address = 0x123456789000;

static void check(wavec_status status, char **message) {
  if (status != WAVEC_OK) {
    fprintf(stderr, "driver: %s\n", *message ? *message : "out of memory");
    exit(1);
  }
}

static void export_and_return(wavec_builder *b, int target, wavec_value x, wavec_value y) {
  wavec_value yes = wavec_int(b, WAVEC_I1, 1), is_color = wavec_int(b, WAVEC_I1, target == EXPORT_COLOR);
  CALL("exp.f32", WAVEC_VOID, I32(target), I32(15), x, y, F32(0), F32(1), yes, is_color);
  wavec_op(b, WAVEC_RETURN, 0, NULL, 0);
}

/* position = (vertex * step, 0.5, 0, 1) */
static void build_vertex_shader(wavec_builder *b) {
  const wavec_type parameters[] = {WAVEC_F32, WAVEC_I32};
  wavec_function(b, "vertex", WAVEC_STAGE_VS, WAVEC_VOID, parameters, COUNT(parameters), 1);
  wavec_value step = wavec_parameter(b, 0), vertex = OP(UITOFP, WAVEC_F32, wavec_parameter(b, 1));
  export_and_return(b, EXPORT_POSITION, OP(FMUL, 0, vertex, step), F32(0.5));
}

/* A loop fills a table of squares, which is too large for registers. color = (table[x % 256], x, 0, 1), where x is an
 * interpolated attribute. */
static void build_pixel_shader(wavec_builder *b) {
  wavec_type pair = wavec_type_vector(b, WAVEC_F32, 2);
  const wavec_type parameters[] = {WAVEC_I32, pair, pair};
  wavec_value entry = wavec_function(b, "pixel", WAVEC_STAGE_PS, WAVEC_VOID, parameters, COUNT(parameters), 1);
  wavec_value loop = wavec_block(b), done = wavec_block(b);
  wavec_value primitive = wavec_parameter(b, 0), center = wavec_parameter(b, 2);
  wavec_value table = OP(ALLOCA, WAVEC_F32, I32(256));
  wavec_value x = CALL("interp.p1", WAVEC_F32, OP(EXTRACT, 0, center, I32(0)), I32(0), I32(0), primitive);
  x = CALL("interp.p2", WAVEC_F32, x, OP(EXTRACT, 0, center, I32(1)), I32(0), I32(0), primitive);
  OP(JUMP, 0, loop);

  wavec_position(b, loop);
  wavec_value i = wavec_op(b, WAVEC_PHI, WAVEC_I32, NULL, 0), next = OP(ADD, 0, i, I32(1));
  OP(INCOMING, 0, i, I32(0), entry);
  OP(INCOMING, 0, i, next, loop);
  OP(STORE, 0, OP(UITOFP, WAVEC_F32, OP(MUL, 0, i, i)), OP(ELEMENT, WAVEC_F32, table, i));
  OP(BRANCH, 0, OP(ULT, 0, next, I32(256)), loop, done);

  wavec_position(b, done);
  wavec_value index = OP(AND, 0, OP(FPTOUI, WAVEC_I32, x), I32(255));
  export_and_return(b, EXPORT_COLOR, OP(LOAD, WAVEC_F32, OP(ELEMENT, WAVEC_F32, table, index)), x);
}

/* One thread's work, and the code that it would upload. */
struct job {
  pthread_t thread;
  const wavec_target *target;
  int print;
  uint8_t code[2][MAX_CODE];
};

static void upload(struct job *job, uint8_t *code, const wavec_program *p) {
  if (p->code_size > MAX_CODE) {
    fprintf(stderr, "driver: %s is too large\n", p->name);
    exit(1);
  }
  memcpy(code, p->code, p->code_size);
  if (job->print)
    printf("%s: %zu bytes, %u SGPRs, %u VGPRs, %u bytes of scratch\n", p->name, p->code_size, p->sgprs, p->vgprs, p->scratch_bytes);
  for (size_t i = 0; job->print && i < p->setting_count; i++)
    printf("  register %#07x = 0x%08x\n", p->settings[i].address, p->settings[i].value);
  for (size_t i = 0; i < p->relocation_count; i++) {
    const wavec_relocation *r = &p->relocations[i];
    uint32_t word = strcmp(r->symbol, "SCRATCH_RSRC_DWORD0") == 0 ? (uint32_t)scratch_address
                                                                  : (uint32_t)(scratch_address >> 32) | 1u << 31;
    memcpy(code + r->offset, &word, sizeof word);
    if (job->print)
      printf("  %s = 0x%08x at byte %u\n", r->symbol, word, r->offset);
  }
}

static void *work(void *argument) {
  struct job *job = argument;
  char *message;
  wavec_builder *b;
  wavec_module *module;
  wavec_object *object;
  check(wavec_builder_create(&b, &message), &message);
  build_vertex_shader(b);
  build_pixel_shader(b);
  check(wavec_builder_finish(b, &module, &message), &message);
  wavec_builder_destroy(b);
  check(wavec_compile(job->target, module, NULL, &object, &message), &message);
  wavec_module_destroy(module);

  const wavec_contents *contents = wavec_object_contents(object);
  for (size_t i = 0; i < contents->program_count; i++)
    upload(job, job->code[contents->programs[i].stage == WAVEC_STAGE_PS], &contents->programs[i]);
  wavec_object_destroy(object);
  return NULL;
}

int main(int argc, char **argv) {
  static struct job jobs[MAX_THREADS];
  int threads = argc > 1 ? atoi(argv[1]) : 1;
  char *message;
  wavec_target *target;
  if (threads < 1 || threads > MAX_THREADS) {
    fprintf(stderr, "usage: driver [THREADS [PROCESSOR]], with 1 to %d threads\n", MAX_THREADS);
    return 2;
  }
  check(wavec_target_create("amdgcn--", argc > 2 ? argv[2] : "fiji", NULL, &target, &message), &message);
  for (int i = 0; i < threads; i++) {
    jobs[i].target = target;
    jobs[i].print = i == 0;
    if (pthread_create(&jobs[i].thread, NULL, work, &jobs[i]) != 0)
      return 1;
  }
  int same = 1;
  for (int i = 0; i < threads; i++) {
    pthread_join(jobs[i].thread, NULL);
    same = same && memcmp(jobs[i].code, jobs[0].code, sizeof jobs[0].code) == 0;
  }
  wavec_target_destroy(target);
  printf(same ? "%d threads made the same code\n" : "%d threads made different code\n", threads);
  return !same;
}
