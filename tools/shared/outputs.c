/* Checks on output paths, and committing without interruption. */
#include "shared/outputs.h"

#include "shared/messages.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file that exists is known by device and inode, and one that does not by its destination. */
typedef struct listed_output {
    const char *path;
    dev_t device;
    ino_t inode;
    char *destination;
    size_t number; /* among the paths that were listed */
} listed_output;

static int compare_outputs(const void *first, const void *second) {
    const listed_output *a = first, *b = second;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    if (a->inode != b->inode)
        return a->inode < b->inode ? -1 : 1;
    return strcmp(a->destination ? a->destination : "", b->destination ? b->destination : "");
}

static bool add_existing(output_list *list, const char *path, size_t number) {
    struct stat file;
    if (stat(path, &file))
        return false;
    /* Any number of outputs may go to /dev/null. */
    if (!S_ISCHR(file.st_mode))
        list->entries[list->count++] =
            (listed_output){path, file.st_dev, file.st_ino, NULL, number};
    return true;
}

static int add_writable(output_list *list, const char *path, size_t number) {
    zt_error error;
    zt_output *output;
    int status = checked(zt_output_open(path, &output, &error), &error);
    if (status)
        return status;
    if (!add_existing(list, path, number) && zt_output_destination(output)) {
        char *destination = strdup(zt_output_destination(output));
        list->entries[list->count++] =
            (listed_output){.path = path, .destination = destination, .number = number};
        status = destination ? 0 : out_of_memory();
    }
    zt_output_discard(output);
    return status;
}

int list_outputs(const char *const *paths, size_t count, bool writing, output_list *list) {
    *list = (output_list){.entries = calloc(count + 1, sizeof *list->entries)};
    if (!list->entries)
        return out_of_memory();
    int status = 0;
    for (size_t i = 0; i < count && !status; i++)
        if (paths[i] && writing)
            status = add_writable(list, paths[i], i);
        else if (paths[i])
            (void)add_existing(list, paths[i], i);
    qsort(list->entries, list->count, sizeof *list->entries, compare_outputs);
    for (size_t i = 1; writing && i < list->count && !status; i++)
        if (!compare_outputs(&list->entries[i - 1], &list->entries[i]))
            return usage_error("the outputs %s and %s are the same file", list->entries[i - 1].path,
                               list->entries[i].path);
    return status;
}

void release_outputs(output_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->entries[i].destination);
    free(list->entries);
    *list = (output_list){0};
}

static const listed_output *find_output(const output_list *list, const char *path) {
    struct stat file;
    if (!list || !list->count || stat(path, &file))
        return NULL;
    const listed_output key = {.device = file.st_dev, .inode = file.st_ino};
    return bsearch(&key, list->entries, list->count, sizeof key, compare_outputs);
}

bool any_output_exists(const output_list *list) {
    for (size_t i = 0; i < list->count; i++)
        if (!list->entries[i].destination)
            return true;
    return false;
}

bool find_output_number(const output_list *list, const char *path, size_t *number) {
    const listed_output *same = find_output(list, path);
    if (same)
        *number = same->number;
    return same;
}

int protect_input(const output_list *list, const char *input) {
    const listed_output *same = find_output(list, input);
    return same ? input_error("%s: this output would replace the input %s", same->path, input) : 0;
}

int protect_mentioned(const output_list *list, const char *mentioned) {
    const listed_output *same = find_output(list, mentioned);
    struct stat file;
    /* An empty file has nothing to lose, and is what a shell makes for standard output. */
    if (!same || stat(mentioned, &file) || !file.st_size || zt_written_by_ztile(mentioned))
        return 0;
    return input_error(
        "%s: this output would replace the input %s, which a model or camera file "
        "names and which lacks ztile's mark; choose another path, or remove the file",
        same->path, mentioned);
}

int check_default_name(const char *path) {
    struct stat file;
    /* Pipes and devices such as /dev/null hold nothing. */
    if (stat(path, &file) || S_ISFIFO(file.st_mode) || S_ISCHR(file.st_mode) ||
        zt_written_by_ztile(path))
        return 0;
    return input_error("%s exists and lacks the mark of a file that ztile wrote, so it is left "
                       "alone; name the output with -o",
                       path);
}

FILE *stream_for_text(const char *const *paths, size_t count) {
    output_list list;
    const bool taken =
        list_outputs(paths, count, false, &list) || find_output(&list, "/dev/stdout");
    release_outputs(&list);
    return taken ? stderr : stdout;
}

int check_extension(const char *path, const char *extension) {
    const char *given = strrchr(basename(path), '.');
    if (given && strcasecmp(given, extension) != 0)
        return usage_error("%s: the name of this output must end in %s", path, extension);
    return 0;
}

size_t model_stem_length(const char *model) {
    const char *name = basename(model);
    size_t length = strlen(name);
    if (length > 3 && !strcasecmp(name + length - 3, ".gz"))
        length -= 3;
    const char *dot = memrchr(name, '.', length);
    return (size_t)((dot && dot > name ? dot : name + length) - model);
}

void name_after_model(const char *model, const char *suffix, char path[PATH_MAX]) {
    const char *name = basename(model);
    const size_t length = model_stem_length(name);
    /* No file has a name past NAME_MAX, so the suffix always fits. */
    (void)snprintf(path, PATH_MAX, "%.*s%s", (int)(length < NAME_MAX ? length : NAME_MAX), name,
                   suffix);
}

/* ---- Signals ---- */

/* A file has a hidden name only while it is being committed, so that is the only time at which the
 * process must not stop. Masking would not do: the signal would go to another thread. */
static atomic_int commits_under_way, held_signal;

static void stop_unless_committing(int number) {
    held_signal = number;
    if (!commits_under_way) {
        (void)signal(number, SIG_DFL);
        (void)raise(number);
    }
}

/* Models and caches are mapped, and reading past the end of a mapped file raises SIGBUS. */
static void stop_at_shortened_file(int number) {
    static const char message[] =
        "ztile: a model or its cache was shortened, or could not be read, while in use\n";
    (void)number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_BAD_INPUT);
}

void handle_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    const struct sigaction action = {.sa_handler = stop_unless_committing, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction inherited;
        /* What nohup ignores stays ignored. */
        if (!sigaction(numbers[i], NULL, &inherited) && inherited.sa_handler == SIG_DFL)
            (void)sigaction(numbers[i], &action, NULL);
    }
    /* A limit on file size then fails the write, and gets a message. */
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGBUS, stop_at_shortened_file);
}

static void end_commit(void) {
    commits_under_way--;
    if (held_signal)
        stop_unless_committing(held_signal);
}

zt_status commit_outputs(zt_output *const *outputs, size_t count, zt_error *error) {
    /* A pipe may wait for its reader for ever, so it is flushed while Ctrl-C still works. */
    for (size_t i = 0; i < count; i++)
        if (outputs[i])
            (void)zt_output_flush(outputs[i], NULL);
    commits_under_way++;
    if (held_signal) {
        end_commit();
        for (;;)
            (void)pause(); /* until the last commit stops the process */
    }
    const zt_status status = zt_output_commit_all(outputs, count, error);
    end_commit();
    return status;
}

int finish_output(zt_output *output, zt_status encoding, zt_error *error) {
    if (encoding)
        zt_output_discard(output);
    return checked(encoding ? encoding : commit_outputs(&output, 1, error), error);
}
