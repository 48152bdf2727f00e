/* Work spread over OpenMP's threads. */
#include "base/parallel.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <ztile/ztile.h>

#if defined(__x86_64__)
/* MXCSR: all six exceptions masked, nothing else set. */
enum { DEFAULT_CONTROL = 0x1F80 };

static uint64_t read_control(void) { return __builtin_ia32_stmxcsr(); }
static void write_control(uint64_t control) { __builtin_ia32_ldmxcsr((unsigned)control); }
#elif defined(__aarch64__)
enum { DEFAULT_CONTROL = 0 };

static uint64_t read_control(void) {
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return control;
}
static void write_control(uint64_t control) { __asm__ volatile("msr fpcr, %0" ::"r"(control)); }
#else
#error "ztile runs on x86-64 and AArch64"
#endif

/* Out of line, so that the compiler cannot move a caller's arithmetic across them. */
__attribute__((noinline)) zt_float_mode zt_enter_float_mode(void) {
    const zt_float_mode mode = {read_control()};
    write_control(DEFAULT_CONTROL);
    return mode;
}

__attribute__((noinline)) void zt_restore_float_mode(zt_float_mode mode) {
    write_control(mode.control);
}

int zt_thread_count(int requested) {
    const int threads = requested > 0 ? requested : omp_get_max_threads();
    return threads < ZT_MAX_THREADS ? threads : ZT_MAX_THREADS;
}

/* A forked child has none of libgomp's pooled threads and would wait for them for ever, so the pool
 * is dissolved first. LLVM's runtime (KMP) has fork handlers of its own. */
static void dissolve_thread_pool(void) {
#ifndef KMP_VERSION_MAJOR
    (void)omp_pause_resource_all(omp_pause_soft);
#endif
}

static void watch_for_forks(void) { (void)pthread_atfork(dissolve_thread_pool, NULL, NULL); }

static void take_tasks(atomic_size_t *next, size_t count, zt_task *task, void *context,
                       int thread) {
    const zt_float_mode mode = zt_enter_float_mode();
    for (size_t index; (index = atomic_fetch_add_explicit(next, 1, memory_order_relaxed)) < count;)
        task(context, index, thread);
    zt_restore_float_mode(mode);
}

void zt_parallel_for(int threads, size_t count, zt_task *task, void *context) {
    atomic_size_t next = 0;
    threads = zt_thread_count(threads);
    if (threads == 1 || count <= 1) {
        take_tasks(&next, count, task, context, 0);
        return;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, watch_for_forks);
#pragma omp parallel num_threads(threads)
    take_tasks(&next, count, task, context, omp_get_thread_num());
}
