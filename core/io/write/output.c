/* Output files that appear whole or not at all. The bytes go to a file with no name in the same
 * folder. Committing gives it a hidden name and renames that over the destination. */
#include "io/write/output.h"

#include "base/error.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { MAX_LINKS = 40, BUFFER_BYTES = 1 << 16 };

/* Inside this file, functions that return int return 0 or a value of errno. */
struct zt_output {
    char path[PATH_MAX];
    char destination[PATH_MAX]; /* empty for a stream: a pipe, device, descriptor or memory */
    char hidden[PATH_MAX];      /* beside the destination */
    bool hidden_exists;
    int descriptor; /* the one that a path such as /dev/stdout stands for, or -1 */
    FILE *file;     /* a stream is opened by the first write, since opening a pipe waits */
    int failure;
    mode_t withheld; /* permissions that the file is not to have */
    char buffer[BUFFER_BYTES];
};

static zt_status report(const char *path, int failure, zt_error *error) {
    if (!failure)
        return ZT_OK;
    char text[128];
    return zt_fail(error, failure == ENOMEM ? ZT_ERROR_MEMORY : ZT_ERROR_FILE,
                   "%s: cannot write: %s", path, strerror_r(failure, text, sizeof text));
}

/* ---- Where a path leads ---- */

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* The path of `name` in the folder that holds `path`. */
static int beside(const char *path, const char *name, char result[PATH_MAX]) {
    const int kept = name[0] == '/' ? 0 : folder_length(path);
    return snprintf(result, PATH_MAX, "%.*s%s", kept, path, name) < PATH_MAX ? 0 : ENAMETOOLONG;
}

static int named_descriptor(const char *path) {
    if (strstr(path, "/dev/fd/") != path && strstr(path, "/proc/self/fd/") != path)
        return -1;
    const char *digits = strstr(path, "/fd/") + 4;
    char *end;
    const unsigned long number = strtoul(digits, &end, 10);
    return end > digits && !*end && number <= INT_MAX ? (int)number : -1;
}

/* Unlike realpath, this follows a link to a file that does not exist yet, and stops at one of the
 * process's descriptors, whose file the shell has opened and must not be replaced. */
static int follow_links(char path[PATH_MAX]) {
    for (int links = 0; links < MAX_LINKS; links++) {
        char target[PATH_MAX], next[PATH_MAX];
        const ssize_t length = readlink(path, target, sizeof target - 1);
        if (length < 0 || named_descriptor(path) >= 0)
            return 0;
        target[length] = '\0';
        if (beside(path, target, next))
            return ENAMETOOLONG;
        memcpy(path, next, PATH_MAX);
    }
    return ELOOP;
}

/* ---- Opening ---- */

static int adopt(zt_output *output, int descriptor) {
    if (descriptor < 0)
        return errno;
    output->file = fdopen(descriptor, "wb");
    if (!output->file) {
        const int failure = errno;
        (void)close(descriptor);
        return failure;
    }
    (void)setvbuf(output->file, output->buffer, _IOFBF, sizeof output->buffer);
    return 0;
}

/* The file to be replaced may be private, so its successor is until it has the same permissions. */
static mode_t first_mode(const zt_output *output) {
    return (access(output->destination, F_OK) ? 0666U : 0600U) & ~output->withheld;
}

static int create(const char *path, mode_t mode) {
    return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

static int choose_hidden_name(const char *folder, char hidden[PATH_MAX]) {
    uint64_t unique;
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return errno;
    const int length = snprintf(hidden, PATH_MAX, "%s/.ztile-%016" PRIx64, folder, unique);
    return length < PATH_MAX ? 0 : ENAMETOOLONG;
}

/* Returns a descriptor, or -1. Network and container filesystems may lack O_TMPFILE. */
static int create_nameless(const char *folder, const char *hidden, mode_t mode) {
    int descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (descriptor < 0 && (descriptor = create(hidden, mode)) >= 0)
        (void)unlink(hidden);
    return descriptor;
}

int zt_open_scratch_file(const char *folder) {
    char hidden[PATH_MAX];
    errno = choose_hidden_name(folder, hidden);
    return errno ? -1 : create_nameless(folder, hidden, 0600);
}

static int open_nameless(zt_output *output, const char *path) {
    char folder[PATH_MAX], absolute[PATH_MAX + 1];
    if (beside(path, ".", folder))
        return ENAMETOOLONG;
    if (!realpath(folder, absolute))
        return errno;
    const int failure = choose_hidden_name(absolute, output->hidden);
    if (failure)
        return failure;
    memcpy(absolute + strlen(absolute), "/", 2);
    if (beside(absolute, path + folder_length(path), output->destination))
        return ENAMETOOLONG;
    return adopt(output, create_nameless(folder, output->hidden, first_mode(output)));
}

static int open_path(zt_output *output, const char *given) {
    char path[PATH_MAX];
    if (beside("", given, output->path))
        return ENAMETOOLONG;
    memcpy(path, output->path, sizeof path);
    const int failure = path[0] ? follow_links(path) : ENOENT;
    if (failure)
        return failure;
    output->descriptor = named_descriptor(path);
    if (output->descriptor >= 0)
        return fcntl(output->descriptor, F_GETFD) < 0 ? errno : 0;

    struct stat existing;
    if (stat(given, &existing))
        return errno == ENOENT ? open_nameless(output, path) : errno;
    if (S_ISDIR(existing.st_mode))
        return EISDIR;
    /* Renaming would replace a write-protected file as readily as any other. */
    if (faccessat(AT_FDCWD, given, W_OK, AT_EACCESS))
        return errno;
    return S_ISREG(existing.st_mode) ? open_nameless(output, path) : 0;
}

zt_status zt_output_open(const char *path, zt_output **output, zt_error *error) {
    if (!path || !output)
        return zt_fail(error, ZT_ERROR_ARGUMENT, "the path or the output is NULL");
    *output = zt_allocate_zeroed(1, sizeof **output);
    if (!*output)
        return zt_out_of_memory(error);
    const int failure = open_path(*output, path);
    if (failure) {
        zt_output_discard(*output);
        *output = NULL;
    }
    return report(path, failure, error);
}

zt_status zt_output_open_memory(const char *name, char **bytes, size_t *size, zt_output **output,
                                zt_error *error) {
    if (!name || !bytes || !size || !output)
        return zt_fail(error, ZT_ERROR_ARGUMENT,
                       "the name, the bytes, the size or the output is NULL");
    *bytes = NULL;
    *size = 0;
    *output = zt_allocate_zeroed(1, sizeof **output);
    if (*output && ((*output)->file = open_memstream(bytes, size))) {
        (void)snprintf((*output)->path, PATH_MAX, "%s", name);
        return ZT_OK;
    }
    zt_output_discard(*output);
    *output = NULL;
    return zt_out_of_memory(error);
}

const char *zt_output_path(const zt_output *output) { return output->path; }

const char *zt_output_destination(const zt_output *output) {
    return output->destination[0] ? output->destination : NULL;
}

/* ---- Writing and committing ---- */

zt_status zt_output_write(zt_output *output, const void *bytes, size_t size, zt_error *error) {
    if (!output->file && !output->failure)
        output->failure = adopt(output, output->descriptor >= 0
                                            ? fcntl(output->descriptor, F_DUPFD_CLOEXEC, 0)
                                            : open(output->path, O_WRONLY | O_CLOEXEC | O_NOCTTY));
    if (!output->failure && size && fwrite_unlocked(bytes, 1, size, output->file) != size)
        output->failure = errno ? errno : EIO;
    return report(output->path, output->failure, error);
}

static int copy_to_hidden(zt_output *output) {
    const int copy = create(output->hidden, first_mode(output));
    if (copy < 0)
        return errno;
    output->hidden_exists = true;
    off_t offset = 0;
    ssize_t sent;
    do
        sent = sendfile(copy, fileno(output->file), &offset, 1 << 30);
    while (sent > 0);
    const int failure = sent < 0 ? errno : 0;
    return close(copy) && !failure ? errno : failure;
}

static int flush(zt_output *output) {
    if (!zt_output_write(output, NULL, 0, NULL) && fflush(output->file))
        output->failure = errno;
    return output->failure;
}

zt_status zt_output_flush(zt_output *output, zt_error *error) {
    return report(output->path, flush(output), error);
}

zt_status zt_output_sync(zt_output *output, zt_error *error) {
    if (!flush(output) && fdatasync(fileno(output->file)))
        output->failure = errno;
    return report(output->path, output->failure, error);
}

void zt_output_keep_as_private_as(zt_output *output, const struct stat *source) {
    struct stat own;
    if (!output->file || fstat(fileno(output->file), &own))
        return;
    /* The members of another group are, to the source, just others. */
    const mode_t others = source->st_mode & S_IRWXO;
    const mode_t group = own.st_gid == source->st_gid ? source->st_mode & S_IRWXG : others << 3;
    output->withheld |= (S_IRWXG | S_IRWXO) & ~(group | others);
    (void)fchmod(fileno(output->file), own.st_mode & 0777 & ~output->withheld);
}

static int give_hidden_name(zt_output *output) {
    if (!output->destination[0])
        return 0;
    char self[32];
    (void)snprintf(self, sizeof self, "/proc/self/fd/%d", fileno(output->file));
    /* Only a file made with O_TMPFILE can be linked. */
    output->hidden_exists = !linkat(AT_FDCWD, self, AT_FDCWD, output->hidden, AT_SYMLINK_FOLLOW);
    const int failure = output->hidden_exists ? 0 : copy_to_hidden(output);
    struct stat replaced;
    if (!failure && !stat(output->destination, &replaced)) {
        /* Not everyone may give a file away, so the group, which the permissions speak of, is set
         * by itself. The file is no less whole if either fails. */
        (void)!chown(output->hidden, (uid_t)-1, replaced.st_gid);
        (void)chmod(output->hidden, replaced.st_mode & 0777 & ~output->withheld);
        (void)!chown(output->hidden, replaced.st_uid, (gid_t)-1);
    }
    return failure;
}

static int put_in_place(zt_output *output) {
    if (output->hidden_exists && rename(output->hidden, output->destination))
        return errno;
    output->hidden_exists = false;
    return 0;
}

zt_status zt_output_commit_all(zt_output *const *outputs, size_t count, zt_error *error) {
    static int (*const steps[])(zt_output *) = {flush, give_hidden_name, put_in_place};
    zt_status status = ZT_OK;
    for (size_t step = 0; step < sizeof steps / sizeof *steps; step++)
        for (size_t i = 0; i < count && !status; i++)
            if (outputs[i])
                status = report(outputs[i]->path, steps[step](outputs[i]), error);
    for (size_t i = 0; i < count; i++)
        zt_output_discard(outputs[i]);
    return status;
}

zt_status zt_output_commit(zt_output *output, zt_error *error) {
    return zt_output_commit_all(&output, 1, error);
}

void zt_output_discard(zt_output *output) {
    if (!output)
        return;
    if (output->hidden_exists)
        (void)unlink(output->hidden);
    if (output->file)
        (void)fclose(output->file);
    free(output);
}
