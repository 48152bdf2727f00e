/* The library's one parallel region. OpenMP ends the process if it cannot create a thread, so
 * whenever it would have to, as many are first created here, where failure does no harm. */
#include "base/team.h"

#include "base/clock.h"
#include "base/late_load.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <ztile/ztile.h>

enum {
    MOST_PROBES = 2 * ZT_MAX_THREADS,
    TRUSTED_MS = 1000 /* how long a probe's answer stands, where it would be asked in every frame */
};

/* Held from a probe until OpenMP has made its threads, so that two callers do not count on the same
 * room. */
static pthread_mutex_t growing = PTHREAD_MUTEX_INITIALIZER;

/* ---- Probing ---- */

typedef struct probe {
    pthread_t thread;
    pid_t id;
    pthread_mutex_t *gate;
} probe;

static void *wait_at_gate(void *context) {
    probe *self = context;
    self->id = gettid();
    (void)pthread_mutex_lock(self->gate);
    (void)pthread_mutex_unlock(self->gate);
    return NULL;
}

static bool is_alive(pid_t thread) { return !tgkill(getpid(), thread, 0); }

/* What OMP_STACKSIZE asks for: a number and a unit, by default kilobytes. 0 if it is not set. */
static size_t stack_bytes(void) {
    const char *text = getenv("OMP_STACKSIZE");
    if (!text && !(text = getenv("GOMP_STACKSIZE")))
        return 0;
    char *unit;
    const size_t number = strtoull(text, &unit, 10);
    unit += strspn(unit, " \t");
    static const char units[] = "bBkKmMgG";
    const char *known = *unit ? strchr(units, *unit) : NULL;
    return number << (known ? (known - units) / 2 * 10 : 10);
}

/* How many of `wanted` more threads to create. The process and its neighbours need room as well, so
 * that is all of them only if there is some to spare, and otherwise half of what would fit. */
static int probe_room(int wanted) {
    static probe probes[MOST_PROBES]; /* guarded by `growing` */
    const int padded = wanted + wanted / 4 + 1, asked = padded < MOST_PROBES ? padded : MOST_PROBES;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes))
        return 0;
    /* A size that is too small is refused, and the default stays, as it does for OpenMP. */
    (void)pthread_attr_setstacksize(&attributes, stack_bytes());
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    (void)pthread_mutex_lock(&gate);
    int started = 0;
    for (; started < asked; started++) {
        probes[started].gate = &gate;
        if (pthread_create(&probes[started].thread, &attributes, wait_at_gate, &probes[started]))
            break;
    }
    (void)pthread_mutex_unlock(&gate);
    (void)pthread_attr_destroy(&attributes);
    for (int i = 0; i < started; i++) {
        (void)pthread_join(probes[i].thread, NULL);
        /* A thread counts against the limits for a moment after it has been joined. A debugger can
         * keep it for longer, so the wait has an end. */
        for (const double end_ms = zt_now_ms() + 100;
             is_alive(probes[i].id) && zt_now_ms() < end_ms;)
            (void)sched_yield();
    }
    return started == padded ? wanted : started / 2;
}

/* ---- Outermost teams ---- */

/* Between regions, OpenMP keeps the threads of each caller's last team. A smaller team of the
 * program's own, or a fork, ends some of them, and always the last. */
static _Thread_local struct pool {
    int threads;
    pid_t last_thread;
    double refused_until_ms;
} pool;

static int pooled_threads(void) {
    return pool.threads > 1 && is_alive(pool.last_thread) ? pool.threads : 1;
}

static int grow_pool(int pooled, int wanted) {
    if (zt_now_ms() < pool.refused_until_ms)
        return pooled;
    const int threads = pooled + probe_room(wanted - pooled);
    if (threads < wanted)
        pool.refused_until_ms = zt_now_ms() + TRUSTED_MS;
    return threads;
}

/* ---- Nested teams ---- */

/* A nested team's threads are made anew for each region, perhaps before its last ones are gone, and
 * every thread of the enclosing teams may be doing the same. One probe answers for them all. */
static struct nested_room {
    int wanted, granted;
    double until_ms;
} nested_room; /* guarded by `growing` */

static int size_nested_team(int wanted) {
    int teams = 2;
    for (int level = omp_get_level(); level > 0 && teams < MOST_PROBES; level--)
        teams *= omp_get_team_size(level);
    const int total = teams < MOST_PROBES ? teams * (wanted - 1) : MOST_PROBES;
    if (total > nested_room.wanted || zt_now_ms() >= nested_room.until_ms)
        nested_room = (struct nested_room){total, probe_room(total), zt_now_ms() + TRUSTED_MS};
    const int threads = 1 + nested_room.granted / teams;
    return threads < wanted ? threads : wanted;
}

/* ---- Forks ---- */

/* A fork from before the library was loaded may have left the main thread with a pool whose threads
 * are gone. That pool can be neither used nor dissolved. */
static bool missed_a_fork;

static bool may_have_dead_pool(void) { return missed_a_fork && gettid() == getpid(); }

/* A forked child has none of libgomp's pooled threads and would wait for them for ever, so the pool
 * is dissolved first. LLVM's runtime (KMP) has fork handlers of its own. */
static void before_fork(void) {
#ifndef KMP_VERSION_MAJOR
    if (!may_have_dead_pool())
        (void)omp_pause_resource_all(omp_pause_soft);
#endif
    (void)pthread_mutex_lock(&growing);
}

static void after_fork(void) {
    pool = (struct pool){0};
    nested_room = (struct nested_room){0};
    (void)pthread_mutex_unlock(&growing);
}

/* From the start, since the pool may be made by another library that shares the runtime. */
__attribute__((constructor)) static void watch_for_forks(void) {
    missed_a_fork = zt_loaded_after_fork_with_openmp();
    (void)pthread_atfork(before_fork, after_fork, after_fork);
}

/* ---- The region ---- */

int zt_run_team(int threads, void (*member)(void *context, int thread), void *context) {
    const bool nested = omp_get_level() > 0;
    if (!nested && threads > 1 && may_have_dead_pool()) {
        /* A nested team makes threads of its own, and a team of one needs none. */
#pragma omp parallel num_threads(1)
        threads = zt_run_team(threads, member, context);
        return threads;
    }
    if (omp_get_active_level() >= omp_get_max_active_levels())
        threads = 1;
    const int pooled = threads == 1 || nested ? 1 : pooled_threads();
    bool locked = threads > pooled;
    if (locked) {
        (void)pthread_mutex_lock(&growing);
        threads = nested ? size_nested_team(threads) : grow_pool(pooled, threads);
        locked = !nested && threads > pooled;
        if (!locked)
            (void)pthread_mutex_unlock(&growing);
    }
    if (threads == 1) {
        member(context, 0);
        return 1;
    }
    const bool resized = !nested && threads != pooled;
    struct pool *callers_pool = &pool;
    int size = 1;
#pragma omp parallel num_threads(threads)
    {
        const int thread = omp_get_thread_num();
        if (thread == 0 && locked)
            (void)pthread_mutex_unlock(&growing);
        if (thread == omp_get_num_threads() - 1) {
            size = thread + 1;
            if (resized)
                callers_pool->last_thread = gettid();
        }
        member(context, thread);
    }
    if (resized)
        pool.threads = threads;
    return size;
}
