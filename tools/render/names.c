/* What {name} stands for. A view, or a model, takes the plainest spelling that no other has. */
#include "render/job.h"
#include "shared/messages.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For "left/0001.jpg" as view 7: "0001", "left_0001", "left_0001-7". Numbered ones never clash. */
typedef enum spelling { FILE_NAME, WITH_FOLDERS, NUMBERED } spelling;

enum { NUMBER_BYTES = 24 };

static bool is_separator(char letter) { return letter == '/' || letter == '\\'; }

/* NeRF's names have no extension, and may end in something like ".0001" that is none. */
static size_t length_without_extension(const char *image) {
    const char *dot = strrchr(image, '.');
    const bool extension = dot && dot > image && !is_separator(dot[-1]) &&
                           isalpha((unsigned char)dot[1]) && !strpbrk(dot, "/\\");
    return extension ? (size_t)(dot - image) : strlen(image);
}

typedef struct named {
    const char *path;
    size_t length; /* of the path without its extension */
    size_t number;
    char *name;
    spelling how;
    bool clashes;
} named;

static void spell(const named *item, int digits) {
    const char *path = item->path;
    const spelling how = item->how;
    char *name = item->name;
    size_t end = item->length, start = end;
    while (start > 0 && (how != FILE_NAME || !is_separator(path[start - 1])))
        start--;
    /* Without leading dots a name is neither hidden nor "..". */
    while (start < end && (path[start] == '.' || is_separator(path[start])))
        start++;
    if (end - start > NAME_BYTES - NUMBER_BYTES) {
        end = start + NAME_BYTES - NUMBER_BYTES;
        while (end > start && (path[end] & 0xC0) == 0x80) /* within a UTF-8 sequence */
            end--;
    }
    size_t length = 0;
    for (; start < end; start++)
        name[length++] =
            (char)(is_separator(path[start]) || iscntrl((unsigned char)path[start]) ? '_'
                                                                                    : path[start]);
    name[length] = '\0';
    if (how == NUMBERED || !length)
        (void)snprintf(name + length, NUMBER_BYTES, "%s%0*zu", length ? "-" : "", digits,
                       item->number);
}

/* Some filesystems ignore letter case. */
static int compare_names(const void *a, const void *b) {
    return strcasecmp(((const named *)a)->name, ((const named *)b)->name);
}

static bool find_clashes(named *items, size_t count) {
    qsort(items, count, sizeof *items, compare_names);
    bool any = false;
    for (size_t i = 1; i < count; i++)
        if (!compare_names(&items[i - 1], &items[i]))
            any = items[i - 1].clashes = items[i].clashes = true;
    return any;
}

static void choose_names(named *items, size_t count) {
    const int digits = snprintf(NULL, 0, "%zu", items[count - 1].number);
    int round = 0;
    do {
        for (named *item = items; item < items + count; item++) {
            /* A new spelling can clash anew; rather than chase that, number them all. */
            if (round > NUMBERED + 1)
                item->how = NUMBERED;
            else if (item->clashes && item->how != NUMBERED)
                item->how++;
            item->clashes = false;
            spell(item, digits);
        }
        round++;
    } while (find_clashes(items, count));
}

int name_views(const zt_cameras *file, size_t count, short_name *names) {
    named *items = calloc(count, sizeof *items);
    if (!items)
        return out_of_memory();
    for (size_t i = 0; i < count; i++) {
        const char *image = file ? zt_cameras_view(file, i)->name : "";
        items[i] = (named){.path = image,
                           .length = length_without_extension(image),
                           .number = file ? zt_cameras_view(file, i)->number : i,
                           .name = names[i]};
    }
    choose_names(items, count);
    free(items);
    return 0;
}

/* The length of the folders that all the paths start with, which tell none of them apart. */
static size_t shared_folders_length(operands models) {
    const char *first = models.words[0];
    size_t length = strlen(first);
    for (size_t i = 1; i < models.count; i++)
        while (strncmp(first, models.words[i], length) != 0)
            length--;
    while (length > 0 && first[length - 1] != '/')
        length--;
    return length;
}

/* Of a model's folders, a name may take the nearest. */
static const char *from_nearest_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    const char *outer = slash ? memrchr(path, '/', (size_t)(slash - path)) : NULL;
    return outer ? outer + 1 : path;
}

int name_models(operands models, bool warns, short_name *names) {
    named *items = calloc(models.count, sizeof *items);
    if (!items)
        return out_of_memory();
    const size_t shared = shared_folders_length(models);
    for (size_t i = 0; i < models.count; i++) {
        const char *path = from_nearest_folder(models.words[i] + shared);
        items[i] =
            (named){.path = path, .length = model_stem_length(path), .number = i, .name = names[i]};
    }
    choose_names(items, models.count);
    for (const named *item = items; warns && item < items + models.count; item++)
        if (item->how != FILE_NAME)
            say("warning: models have the same name, so {name} is %s for %s", item->name,
                models.words[item->number]);
    free(items);
    return 0;
}
