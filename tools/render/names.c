/* What {name} stands for. A view takes the plainest spelling that no other view has. */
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

static void spell(const char *image, size_t number, int digits, spelling how, view_name name) {
    size_t end = length_without_extension(image), start = end;
    while (start > 0 && (how != FILE_NAME || !is_separator(image[start - 1])))
        start--;
    /* Without leading dots a name is neither hidden nor "..". */
    while (start < end && (image[start] == '.' || is_separator(image[start])))
        start++;
    if (end - start > NAME_BYTES - NUMBER_BYTES) {
        end = start + NAME_BYTES - NUMBER_BYTES;
        while (end > start && (image[end] & 0xC0) == 0x80) /* within a UTF-8 sequence */
            end--;
    }
    size_t length = 0;
    for (; start < end; start++)
        name[length++] = (char)(is_separator(image[start]) || iscntrl((unsigned char)image[start])
                                    ? '_'
                                    : image[start]);
    name[length] = '\0';
    if (how == NUMBERED || !length)
        (void)snprintf(name + length, NUMBER_BYTES, "%s%0*zu", length ? "-" : "", digits, number);
}

typedef struct named_view {
    size_t number;
    char *name;
    spelling how;
    bool clashes;
} named_view;

/* Some filesystems ignore letter case. */
static int compare_names(const void *a, const void *b) {
    return strcasecmp(((const named_view *)a)->name, ((const named_view *)b)->name);
}

static bool find_clashes(named_view *views, size_t count) {
    qsort(views, count, sizeof *views, compare_names);
    bool any = false;
    for (size_t i = 1; i < count; i++)
        if (!compare_names(&views[i - 1], &views[i]))
            any = views[i - 1].clashes = views[i].clashes = true;
    return any;
}

int name_views(const zt_cameras *file, size_t count, view_name *names) {
    named_view *views = calloc(count, sizeof *views);
    if (!views)
        return out_of_memory();
    for (size_t i = 0; i < count; i++)
        views[i] = (named_view){.number = i, .name = names[i]};
    const int digits =
        snprintf(NULL, 0, "%zu", file ? zt_cameras_view(file, count - 1)->number : count - 1);
    int round = 0;
    do {
        for (named_view *view = views; view < views + count; view++) {
            /* A new spelling can clash anew; rather than chase that, number them all. */
            if (round > NUMBERED + 1)
                view->how = NUMBERED;
            else if (view->clashes && view->how != NUMBERED)
                view->how++;
            view->clashes = false;
            const zt_named_camera *named = file ? zt_cameras_view(file, view->number) : NULL;
            spell(named ? named->name : "", named ? named->number : view->number, digits, view->how,
                  view->name);
        }
        round++;
    } while (find_clashes(views, count));
    free(views);
    return 0;
}
