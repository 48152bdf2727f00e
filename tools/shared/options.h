/* Command lines described by tables, from which come both the parsing and --help. */
#ifndef TOOLS_SHARED_OPTIONS_H
#define TOOLS_SHARED_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

/* What an option takes, and the type of the field that receives it. */
typedef enum option_kind {
    OPTION_FLAG,      /* bool */
    OPTION_PATH,      /* const char *; "-" becomes /dev/stdout */
    OPTION_FOLDERS,   /* folder_list, which grows each time that the option is given */
    OPTION_BYTES,     /* size_t above 0; also written as 384M or 4G, in powers of 1024 */
    OPTION_CHOICE,    /* int or enum: the word's position in `value`, which reads "one|two|three" */
    OPTION_INT,       /* int from `least` to `most` */
    OPTION_COUNT,     /* uint64_t from `least` to `most`; also written as 2e6, 500k, 2M or 1G */
    OPTION_NUMBER,    /* double from `least` to `most` */
    OPTION_BETWEEN,   /* double above `least` and below `most` */
    OPTION_NUMBERS,   /* number_list of `most` finite numbers */
    OPTION_DIRECTION, /* number_list of three that are not all 0 */
    OPTION_FIT,       /* double above 0, or FITTED for the word "fit" */
    OPTION_RATIO,     /* double above 0; written as 1:2 or 0.5 */
    OPTION_TRANSFORM, /* has no field, since it goes with the next operand */
    OPTION_SIZE,      /* int[2] */
    OPTION_COLOR,     /* uint8_t[4] */
    OPTION_OPAQUE_COLOR /* uint8_t[4], of which the last is 255 */
} option_kind;

enum { FITTED = -1 };

typedef struct number_list {
    bool given;
    double values[12];
} number_list;

enum { MOST_FOLDERS = 64 };

typedef struct folder_list {
    const char *paths[MOST_FOLDERS];
    size_t count;
} folder_list;

typedef struct option_spec {
    const char *name;  /* NULL ends a table; "output" is also -o */
    const char *value; /* how --help shows it; NULL for a flag */
    const char *help;
    option_kind kind;
    size_t offset; /* of the field in the group's values */
    double least, most;
} option_spec;

typedef struct option_group {
    const char *title; /* NULL ends a list */
    const option_spec *options;
    void *values; /* holds the defaults beforehand */
} option_group;

typedef struct command_line {
    const char *usage; /* "ztile render MODEL... [options]" */
    const char *about;
    const option_group *groups;
    const char *operand;  /* "MODEL", for the message when it is missing; NULL if optional */
    size_t most_operands; /* default: any number */
    /* Hears each valid option as it was typed, with a NULL value for a flag, and returns an exit
     * status. Default: nobody does. */
    int (*heard)(void *context, const option_group *group, const option_spec *spec,
                 const char *value);
    void *context;
} command_line;

typedef struct operands {
    char *const *words;
    size_t count;
    const number_list *transforms; /* one for each word; NULL if none is given */
} operands;

static inline operands some_operands(operands all, size_t first, size_t count) {
    return (operands){all.words + first, count, all.transforms ? all.transforms + first : NULL};
}

/* Three rows of four, or NULL. */
static inline const double *operand_transform(operands all, size_t number) {
    return all.transforms && all.transforms[number].given ? all.transforms[number].values : NULL;
}

/* Reads argv from argv[1] on, and moves the operands to its front. An operand "-" becomes
 * /dev/stdin. With --help, prints the help and exits. */
int parse_command_line(const command_line *line, int argc, char **argv, operands *found);

void print_help(const command_line *line);

#endif
