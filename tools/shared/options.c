/* Command lines over getopt_long, and --help. */
#include "shared/options.h"

#include "shared/messages.h"
#include "shared/option_values.h"

#include <assert.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 64, OPERAND_CODE = 1, FIRST_CODE = 256, HELP_COLUMN = 30 };

static bool has_letter(const option_spec *spec) { return !strcmp(spec->name, "output"); }

void print_help(const command_line *line) {
    printf("Usage: %s\n\n%s\n", line->usage, line->about);
    for (const option_group *group = line->groups; group->title; group++) {
        printf("\n%s:\n", group->title);
        for (const option_spec *spec = group->options; spec->name; spec++) {
            int column = printf("  %s--%s %s", has_letter(spec) ? "-o, " : "", spec->name,
                                spec->value ? spec->value : "");
            if (column >= HELP_COLUMN - 1)
                column = printf("\n") - 1;
            printf("%*s%s\n", HELP_COLUMN - column, "", spec->help);
        }
    }
}

/* The operands so far. They take the places in argv of words that have been read. */
typedef struct operand_list {
    char **words;
    size_t count, capacity;
    number_list *transforms;
} operand_list;

static void add_operand(operand_list *list, char *word) {
    static char standard_input[] = "/dev/stdin";
    list->words[list->count++] = strcmp(word, "-") != 0 ? word : standard_input;
}

static int transform_next_operand(operand_list *list, const option_spec *spec, const char *text) {
    /* Like argv, these last as long as the process. */
    static number_list *transforms;
    if (!list->transforms) {
        free(transforms);
        list->transforms = transforms = calloc(list->capacity, sizeof *transforms);
    }
    if (!list->transforms)
        return out_of_memory();
    if (list->transforms[list->count].given)
        return usage_error("--%s is given twice before one model", spec->name);
    return parse_option_value(spec, text, &list->transforms[list->count]);
}

static int take_operands(const command_line *line, const operand_list *list, operands *found) {
    *found = (operands){list->words, list->count, list->transforms};
    if (operand_transform(*found, list->count))
        return usage_error("--transform places the model that follows it, and none does");
    if (line->operand && !list->count)
        return usage_error("no %s is given; usage: %s", line->operand, line->usage);
    if (line->most_operands && list->count > line->most_operands)
        return usage_error("'%s' is one argument too many; usage: %s",
                           list->words[line->most_operands], line->usage);
    return 0;
}

int parse_command_line(const command_line *line, int argc, char **argv, operands *found) {
    struct option table[MAX_OPTIONS + 2] = {{0}};
    const option_spec *specs[MAX_OPTIONS] = {0};
    const option_group *groups[MAX_OPTIONS] = {0};
    int count = 0, output = -1;
    for (const option_group *group = line->groups; group->title; group++)
        for (const option_spec *spec = group->options; spec->name; spec++, count++) {
            assert(count < MAX_OPTIONS);
            const int takes = spec->kind == OPTION_FLAG ? no_argument : required_argument;
            table[count] = (struct option){spec->name, takes, NULL, FIRST_CODE + count};
            specs[count] = spec;
            groups[count] = group;
            output = has_letter(spec) ? count : output;
        }
    table[count] = (struct option){"help", no_argument, NULL, 'h'};

    /* The leading '-' has getopt return the operands too, in their order among the options. */
    operand_list list = {.words = argv + 1, .capacity = (size_t)argc};
    optind = 0;
    for (int code;
         (code = getopt_long(argc, argv, output < 0 ? "-:h" : "-:ho:", table, NULL)) >= 0;) {
        if (code == OPERAND_CODE) {
            add_operand(&list, optarg);
            continue;
        }
        if (code == 'h') {
            print_help(line);
            exit(flush_standard_output());
        }
        if (code == ':')
            return usage_error("%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt >= FIRST_CODE)
            return usage_error("--%s takes no value", table[optopt - FIRST_CODE].name);
        if (code == '?' && optopt)
            return usage_error("unknown option -%c; --help lists the options", optopt);
        const int number = code == 'o' ? output : code - FIRST_CODE;
        if (number < 0 || number >= count)
            return usage_error("unknown option %s; --help lists the options", argv[optind - 1]);
        const option_spec *spec = specs[number];
        int status =
            spec->kind == OPTION_TRANSFORM
                ? transform_next_operand(&list, spec, optarg)
                : parse_option_value(spec, optarg, (char *)groups[number]->values + spec->offset);
        if (!status && line->heard)
            status = line->heard(line->context, groups[number], spec,
                                 spec->kind == OPTION_FLAG ? NULL : optarg);
        if (status)
            return status;
    }
    for (int i = optind; i < argc; i++) /* those after "--" */
        add_operand(&list, argv[i]);
    return take_operands(line, &list, found);
}
