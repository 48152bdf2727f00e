/* The program ztile-assimp as a child process: finding it, talking to it within limits, and ending
 * it. None of this touches the caller's signal handlers or its other children. */
#ifndef ZT_IO_ASSIMP_PROCESS_H
#define ZT_IO_ASSIMP_PROCESS_H

#include "io/assimp/protocol.h"
#include "io/read/reader.h"

#include <sys/types.h>

/* locate.c: gives the program's path, or says why the reader's file cannot be read without it. */
zt_status zt_assimp_locate(const zt_reader *reader, char path[PATH_MAX]);

typedef struct zt_assimp_process {
    const zt_reader *reader;
    char program[PATH_MAX];
    pid_t id; /* 0 once it has ended */
    int socket;
    bool has_greeted;
    double limit_scale;
    uint64_t input_bytes; /* of the files that it was given, with which its limits grow */
    uint64_t received_bytes;
    double waited_seconds;
} zt_assimp_process;

typedef struct zt_assimp_message {
    zt_assimp_kind kind;
    uint64_t value;
    size_t size;
    char *bytes; /* aligned, followed by a zero, and to be freed */
} zt_assimp_message;

/* The process is to be stopped even on failure. */
zt_status zt_assimp_start(const zt_reader *reader, zt_assimp_process *process);
void zt_assimp_stop(zt_assimp_process *process);

uint64_t zt_assimp_memory_limit(const zt_assimp_process *process);

/* These fail if the process dies or runs out of time. */
zt_status zt_assimp_send(zt_assimp_process *process, zt_assimp_kind kind, uint64_t value,
                         zt_text bytes);
zt_status zt_assimp_receive(zt_assimp_process *process, zt_assimp_message *message);

zt_status zt_assimp_out_of_memory(const zt_assimp_process *process);

/* Fails because what the program sent makes no sense, as it may once Assimp has damaged it. */
static inline zt_status zt_assimp_nonsense(const zt_reader *reader) {
    return zt_fail(reader->error, ZT_ERROR_FORMAT,
                   "%s: Assimp made a scene of it that is not valid", reader->file.path);
}

#endif
