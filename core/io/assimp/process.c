/* The program ztile-assimp as a child process. Its end is learnt from the socket and not from
 * SIGCHLD, and a socket unlike a pipe can be written without SIGPIPE. */
#include "io/assimp/process.h"

#include "base/clock.h"
#include "base/memory.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Limits, which docs/assimp.md states. Time is the processor's, so that a busy machine refuses no
 * file. A process that waits for ever uses none of that, so time by the clock has a wider limit. */
enum { LEAST_SECONDS = 10, SECONDS_PER_MEBIBYTE = 10, CLOCK_SECONDS_PER_SECOND = 4 };
enum { LEAST_MEMORY = 1 << 30, MEMORY_PER_BYTE = 512 };

enum { POLL_MS = 100, MESSAGE_OVERHEAD_BYTES = 256 };

#define RAISE_LIMITS "ZTILE_ASSIMP_LIMIT_SCALE multiplies it"

/* ---- Limits ---- */

static zt_status choose_limit_scale(zt_assimp_process *process) {
    const zt_reader *reader = process->reader;
    const char *variable = secure_getenv("ZTILE_ASSIMP_LIMIT_SCALE");
    zt_text text = zt_text_of(variable && *variable ? variable : "1");
    process->limit_scale = reader->desc.assimp_limit_scale;
    if ((process->limit_scale != 0 || zt_text_number(&text, &process->limit_scale)) &&
        process->limit_scale > 0)
        return ZT_OK;
    return zt_fail(reader->error, ZT_ERROR_ARGUMENT,
                   "assimp_limit_scale or ZTILE_ASSIMP_LIMIT_SCALE must be a number above 0");
}

uint64_t zt_assimp_memory_limit(const zt_assimp_process *process) {
    const double bytes = LEAST_MEMORY + MEMORY_PER_BYTE * (double)process->input_bytes;
    return (uint64_t)fmin(process->limit_scale * bytes, 0x1p62);
}

zt_status zt_assimp_out_of_memory(const zt_assimp_process *process) {
    return zt_fail(process->reader->error, ZT_ERROR_MEMORY,
                   "%s: Assimp ran out of memory; its limit for this file is %s, and " RAISE_LIMITS,
                   process->reader->file.path, zt_write_size(zt_assimp_memory_limit(process)).text);
}

static zt_status check_time(const zt_assimp_process *process) {
    const double limit =
        process->limit_scale *
        (LEAST_SECONDS + SECONDS_PER_MEBIBYTE * (double)process->input_bytes / (1 << 20));
    clockid_t clock;
    struct timespec used = {0};
    if (!clock_getcpuclockid(process->id, &clock))
        (void)clock_gettime(clock, &used);
    if ((double)used.tv_sec + 1e-9 * (double)used.tv_nsec < limit &&
        process->waited_seconds < CLOCK_SECONDS_PER_SECOND * limit)
        return ZT_OK;
    return zt_fail(process->reader->error, ZT_ERROR_LIMIT,
                   "%s: Assimp did not finish; its limit for this file is %.0f seconds, "
                   "and " RAISE_LIMITS,
                   process->reader->file.path, ceil(limit));
}

/* ---- Starting and ending ---- */

/* Returns the wait status, or 0 if the caller's handling of SIGCHLD has taken it. A process that is
 * already dying keeps its own status. */
static int end_process(zt_assimp_process *process) {
    int outcome = 0;
    /* The id of a child that has been reaped may by now be another process's. */
    if (process->id && !waitpid(process->id, &outcome, WNOHANG)) {
        (void)kill(process->id, SIGKILL);
        while (waitpid(process->id, &outcome, 0) < 0 && errno == EINTR)
            continue;
    }
    process->id = 0;
    return outcome;
}

void zt_assimp_stop(zt_assimp_process *process) {
    (void)end_process(process);
    if (process->socket >= 0)
        (void)close(process->socket);
    process->socket = -1;
}

static zt_status cannot_run(const zt_assimp_process *process, const char *cause) {
    return zt_fail(process->reader->error, ZT_ERROR_UNSUPPORTED,
                   "%s: needs Assimp, and %.400s cannot run it: %s", process->reader->file.path,
                   process->program, cause);
}

static zt_status report_death(zt_assimp_process *process) {
    const int outcome = end_process(process);
    if (!process->has_greeted)
        return cannot_run(process, "it ended at once; run it by hand to see why");
    const int number = WIFSIGNALED(outcome) ? WTERMSIG(outcome) : 0;
    return zt_fail(process->reader->error, ZT_ERROR_FORMAT, "%s: Assimp %s while reading it",
                   process->reader->file.path,
                   number == SIGKILL || number == SIGTERM ? "was killed" : "crashed");
}

/* Returns an errno. The program gets no output, since Assimp prints. The terminal's signals are for
 * the caller, which may choose to go on: the program ends when the caller does. */
static int spawn(zt_assimp_process *process, int socket) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t blocked;
    (void)sigemptyset(&blocked);
    (void)sigaddset(&blocked, SIGINT);
    (void)sigaddset(&blocked, SIGQUIT);
    (void)sigaddset(&blocked, SIGHUP);
    (void)posix_spawnattr_init(&attributes);
    (void)posix_spawnattr_setsigmask(&attributes, &blocked);
    (void)posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    (void)posix_spawn_file_actions_init(&actions);
    int code = posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    code = code ? code : posix_spawn_file_actions_addclose(&actions, STDOUT_FILENO);
    code = code ? code : posix_spawn_file_actions_addclose(&actions, STDERR_FILENO);
    pid_t id = 0;
    if (!code)
        code = posix_spawn(&id, process->program, &actions, &attributes,
                           (char *[]){process->program, NULL}, environ);
    process->id = code ? 0 : id;
    (void)posix_spawn_file_actions_destroy(&actions);
    (void)posix_spawnattr_destroy(&attributes);
    return code;
}

/* ---- Messages ---- */

/* Waits a little for the socket. Time in which the caller was suspended does not count. */
static zt_status await(zt_assimp_process *process, short event) {
    const double start_ms = zt_now_ms();
    const int ready = poll(&(struct pollfd){.fd = process->socket, .events = event}, 1, POLL_MS);
    process->waited_seconds += fmin(zt_now_ms() - start_ms, 2 * POLL_MS) / 1e3;
    /* If another thread forked while the program was being started, then that child has a copy of
     * the program's end of the socket, and keeps it open after the program has died. */
    siginfo_t facts = {0};
    if (!ready &&
        (waitid(P_PID, (id_t)process->id, &facts, WEXITED | WNOHANG | WNOWAIT) || facts.si_pid))
        (void)shutdown(process->socket, SHUT_RDWR);
    return check_time(process);
}

static zt_status transfer(zt_assimp_process *process, void *bytes, size_t size, short event) {
    zt_status status = ZT_OK;
    for (size_t done = 0; done < size && !status;) {
        char *at = (char *)bytes + done;
        const ssize_t moved =
            event == POLLIN ? recv(process->socket, at, size - done, MSG_DONTWAIT)
                            : send(process->socket, at, size - done, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved > 0)
            done += (size_t)moved;
        else if (moved < 0 && (errno == EAGAIN || errno == EINTR))
            status = await(process, event);
        else
            status = report_death(process);
    }
    return status;
}

zt_status zt_assimp_send(zt_assimp_process *process, zt_assimp_kind kind, uint64_t value,
                         zt_text bytes) {
    zt_assimp_header header = {kind, value, zt_text_size(bytes)};
    const zt_status status = transfer(process, &header, sizeof header, POLLOUT);
    return status ? status : transfer(process, (void *)bytes.at, zt_text_size(bytes), POLLOUT);
}

/* All that the program sends counts against its limit on memory, which thus protects ours too. */
zt_status zt_assimp_receive(zt_assimp_process *process, zt_assimp_message *message) {
    zt_assimp_header header;
    *message = (zt_assimp_message){0};
    zt_status status = transfer(process, &header, sizeof header, POLLIN);
    if (status)
        return status;
    if (header.kind <= ZT_ASSIMP_HELLO || header.kind >= ZT_ASSIMP_KIND_COUNT)
        return zt_assimp_nonsense(process->reader);
    const uint64_t limit = zt_assimp_memory_limit(process);
    if (header.size > limit ||
        (process->received_bytes += header.size + MESSAGE_OVERHEAD_BYTES) > limit)
        return zt_assimp_out_of_memory(process);
    char *bytes = zt_allocate(header.size + 1, 1);
    status = bytes ? transfer(process, bytes, header.size, POLLIN)
                   : zt_out_of_memory(process->reader->error);
    if (status) {
        free(bytes);
        return status;
    }
    bytes[header.size] = 0;
    *message = (zt_assimp_message){(zt_assimp_kind)header.kind, header.value, header.size, bytes};
    return ZT_OK;
}

static zt_status hear_greeting(zt_assimp_process *process) {
    zt_assimp_header header;
    char text[sizeof ZT_ASSIMP_GREETING] = {0};
    zt_status status = transfer(process, &header, sizeof header, POLLIN);
    if (!status && header.kind == ZT_ASSIMP_HELLO && header.size == sizeof text - 1)
        status = transfer(process, text, sizeof text - 1, POLLIN);
    process->has_greeted = !strcmp(text, ZT_ASSIMP_GREETING);
    return status || process->has_greeted
               ? status
               : cannot_run(process, "it is not the ztile-assimp of this version of ztile");
}

zt_status zt_assimp_start(const zt_reader *reader, zt_assimp_process *process) {
    *process = (zt_assimp_process){.reader = reader, .socket = -1};
    zt_status status = choose_limit_scale(process);
    status = status ? status : zt_assimp_locate(reader, process->program);
    if (status)
        return status;
    int ends[2], code = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ? errno : 0;
    if (!code) {
        process->socket = ends[0];
        code = spawn(process, ends[1]);
        (void)close(ends[1]);
    }
    char cause[128];
    return code ? cannot_run(process, strerror_r(code, cause, sizeof cause))
                : hear_greeting(process);
}
