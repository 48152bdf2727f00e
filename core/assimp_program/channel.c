/* Messages to and from the library, on the socket that is standard input. */
#include "assimp_program/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

static FILE *output(void) {
    static FILE *stream;
    static char buffer[1 << 17];
    if (!stream &&
        (!(stream = fdopen(STDIN_FILENO, "w")) || setvbuf(stream, buffer, _IOFBF, sizeof buffer)))
        _exit(1);
    return stream;
}

void send_bytes(const void *bytes, size_t size) {
    if (size && fwrite_unlocked(bytes, 1, size, output()) != size)
        _exit(1);
}

void send_header(zt_assimp_kind kind, uint64_t value, uint64_t size) {
    send_bytes(&(zt_assimp_header){kind, value, size}, sizeof(zt_assimp_header));
}

void send_text(zt_assimp_kind kind, uint64_t value, const char *text) {
    send_header(kind, value, strlen(text));
    send_bytes(text, strlen(text));
}

void flush_messages(void) {
    if (fflush(output()))
        _exit(1);
}

void refuse(zt_status status, const char *cause) {
    send_text(ZT_ASSIMP_REFUSAL, status, cause);
    flush_messages();
    _exit(0);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count + !count, size);
    if (!memory)
        refuse(ZT_ERROR_MEMORY, "");
    return memory;
}

/* A lower limit that the caller had itself is kept. */
static void limit_memory(uint64_t bytes) {
    static struct rlimit inherited;
    if (!inherited.rlim_cur && getrlimit(RLIMIT_AS, &inherited))
        return;
    const rlim_t limit = bytes < inherited.rlim_cur ? bytes : inherited.rlim_cur;
    (void)setrlimit(RLIMIT_AS, &(struct rlimit){limit, inherited.rlim_max});
}

/* With no place to put them, the bytes are passed over. */
static void receive_bytes(char *bytes, size_t size) {
    char spare[4096];
    for (size_t done = 0; done < size;) {
        const size_t left = size - done;
        const ssize_t got = recv(STDIN_FILENO, bytes ? bytes + done : spare,
                                 bytes || left < sizeof spare ? left : sizeof spare, 0);
        if (got <= 0)
            _exit(1);
        done += (size_t)got;
    }
}

char *receive(zt_assimp_header *header) {
    flush_messages();
    receive_bytes((char *)header, sizeof *header);
    if (header->kind == ZT_ASSIMP_FILE)
        limit_memory(header->value);
    /* The library does not listen for a refusal until it has sent the whole message. */
    char *bytes = calloc(header->size + 1, 1);
    receive_bytes(bytes, header->size);
    if (!bytes)
        refuse(ZT_ERROR_MEMORY, "");
    return bytes;
}
