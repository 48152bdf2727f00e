/* Measures how fast this machine reads, writes and computes. */
#include "simd/probes.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/parallel.h"
#include "render/renderer.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    DEFAULT_ROUNDS = 5,
    MEBIBYTE = 1 << 20,
    TASK_WORDS = MEBIBYTE / sizeof(int32_t),
    /* A task of arithmetic takes about a tenth of a millisecond, as a task of memory does. */
    TASK_STEPS = 1 << 16,
    COMPUTE_TASKS_PER_THREAD = 64
};

typedef struct probing {
    const zt_probe_kernels *kernels;
    int32_t *words;
    int threads, rounds;
} probing;

static void read_task(void *context, size_t index, int thread) {
    (void)thread;
    const probing *work = context;
    (void)work->kernels->read(work->words + index * TASK_WORDS, TASK_WORDS);
}

static void write_task(void *context, size_t index, int thread) {
    const probing *work = context;
    work->kernels->write(work->words + index * TASK_WORDS, TASK_WORDS, thread + 1);
}

static void compute_task(void *context, size_t index, int thread) {
    (void)index;
    (void)thread;
    const probing *work = context;
    (void)work->kernels->compute(TASK_STEPS, 1, 1);
}

static double tasks_per_second(probing *work, zt_task *task, size_t count) {
    double best_ms = INFINITY;
    for (int round = 0; round < work->rounds; round++) {
        const double start_ms = zt_now_ms();
        zt_parallel_for(work->threads, count, task, work);
        best_ms = fmin(best_ms, zt_now_ms() - start_ms);
    }
    return 1e3 * (double)count / best_ms;
}

/* Four times the last cache, so that nearly every line comes from main memory, but never more than
 * a small part of what the process may have. */
static size_t mebibytes_to_probe(uint64_t memory_bytes) {
    const double wanted = 4 * (double)sysconf(_SC_LEVEL3_CACHE_SIZE) / MEBIBYTE;
    const double room = (double)memory_bytes / 8 / MEBIBYTE;
    return (size_t)fmax(1, fmin(fmin(fmax(wanted, 64), 512), room));
}

static zt_status probe(probing *work, zt_limits *limits, zt_error *error) {
    const size_t mebibytes = mebibytes_to_probe(limits->memory_bytes);
    work->words = zt_allocate(mebibytes, MEBIBYTE);
    if (!work->words)
        return zt_out_of_memory(error);
    limits->probe_bytes = mebibytes * MEBIBYTE;
    /* The first touch of a page costs more than writing it, so it is not timed. */
    zt_parallel_for(work->threads, mebibytes, write_task, work);
    limits->write_bytes_per_second = MEBIBYTE * tasks_per_second(work, write_task, mebibytes);
    limits->read_bytes_per_second = MEBIBYTE * tasks_per_second(work, read_task, mebibytes);
    free(work->words);
    limits->vector_operations_per_second =
        (double)TASK_STEPS * ZT_PROBE_CHAINS *
        tasks_per_second(work, compute_task, (size_t)work->threads * COMPUTE_TASKS_PER_THREAD);
    return ZT_OK;
}

zt_status zt_measure_limits(const zt_limits_desc *desc, zt_limits *limits, zt_error *error) {
    const zt_limits_desc asked = desc ? *desc : (zt_limits_desc){0};
    if (!limits || asked.rounds < 0)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the limits are NULL, or the rounds are negative");
    /* A renderer checks the instruction set and the threads, and chooses them as for a frame. */
    zt_renderer *renderer;
    zt_status status = zt_renderer_create(
        &(zt_renderer_desc){.isa = asked.isa, .threads = asked.threads}, &renderer, error);
    if (status)
        return status;
    probing work = {.kernels = renderer->kernels->probes,
                    .threads = renderer->desc.threads,
                    .rounds = asked.rounds ? asked.rounds : DEFAULT_ROUNDS};
    *limits = (zt_limits){.isa = renderer->desc.isa,
                          .threads = work.threads,
                          .lanes = work.kernels->lanes,
                          .memory_bytes = zt_memory_at_hand()};
    zt_renderer_destroy(renderer);
    const zt_float_mode mode = zt_enter_float_mode();
    const bool insisted = zt_insist_on_threads(true);
    status = probe(&work, limits, error);
    (void)zt_insist_on_threads(insisted);
    zt_restore_float_mode(mode);
    return status;
}
