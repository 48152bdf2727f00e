/* Strict parsing of options over getopt_long, and --help. */
#include "shared/options.h"

#include "shared/messages.h"

#include <assert.h>
#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_OPTIONS = 64, FIRST_CODE = 256, HELP_COLUMN = 30 };

/* ---- Values ---- */

/* Where the finite number at the start of `text` ends, or NULL. */
static const char *read_number(const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    return end > text && isfinite(*number) ? end : NULL;
}

static bool read_list(const char *text, double *numbers, int count) {
    for (int i = 0; i < count; i++) {
        text = read_number(text, &numbers[i]);
        if (!text)
            return false;
        const char *next = text + strspn(text, " \t\n");
        next += *next == ',' && i + 1 < count;
        if (next == text && *next)
            return false;
        text = next;
    }
    return !*text;
}

static int parse_choice(const option_spec *spec, const char *text, int *choice) {
    const char *word = spec->value;
    for (*choice = 0; *word; ++*choice) {
        const size_t length = strcspn(word, "|");
        if (strlen(text) == length && !strncmp(word, text, length))
            return 0;
        word += length + (word[length] == '|');
    }
    return usage_error("--%s takes %s, not '%s'", spec->name, spec->value, text);
}

static int parse_whole(const option_spec *spec, const char *text, void *field) {
    double number;
    const char *end = read_number(text, &number);
    if (end && spec->kind == OPTION_COUNT && *end && strchr("kKMG", *end)) {
        number = nearbyint(number * (*end == 'G' ? 1e9 : *end == 'M' ? 1e6 : 1e3));
        end++;
    }
    if (!end || *end || number != floor(number) || number < spec->least || number > spec->most)
        return usage_error("--%s takes a whole number from %.0f to %.0f, not '%s'", spec->name,
                           spec->least, spec->most, text);
    if (spec->kind == OPTION_COUNT)
        *(uint64_t *)field = (uint64_t)number;
    else
        *(int *)field = (int)number;
    return 0;
}

static int parse_bytes(const option_spec *spec, const char *text, size_t *bytes) {
    static const char units[] = "KMGT";
    double number;
    const char *end = read_number(text, &number);
    const char *unit = end && *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        number = ldexp(number, 10 * (int)(unit - units + 1));
        end += strcasecmp(end + 1, "iB") ? 1 : 2;
    }
    if (!end || (*end && strcasecmp(end, "B") != 0) || number < 1 || number >= (double)SIZE_MAX)
        return usage_error("--%s takes a size in bytes above 0, such as 384M or 4G, not '%s'",
                           spec->name, text);
    *bytes = (size_t)number;
    return 0;
}

static int parse_folder(const option_spec *spec, const char *text, folder_list *folders) {
    struct stat facts;
    if (stat(text, &facts) || !S_ISDIR(facts.st_mode))
        return input_error("--%s takes a folder, and '%s' is none", spec->name, text);
    if (folders->count == MOST_FOLDERS)
        return usage_error("--%s can be given at most %d times", spec->name, MOST_FOLDERS);
    folders->paths[folders->count++] = text;
    return 0;
}

static int parse_number(const option_spec *spec, const char *text, double *number) {
    const bool open = spec->kind == OPTION_BETWEEN;
    if (read_list(text, number, 1) && *number >= spec->least && *number <= spec->most &&
        !(open && (*number == spec->least || *number == spec->most)))
        return 0;
    if (isinf(spec->most))
        return usage_error("--%s takes a number %s %g, not '%s'", spec->name,
                           open ? "above" : "of at least", spec->least, text);
    return usage_error("--%s takes a number %s %g %s %g, not '%s'", spec->name,
                       open ? "above" : "from", spec->least, open ? "and below" : "to", spec->most,
                       text);
}

static int parse_size(const option_spec *spec, const char *text, int size[2]) {
    char *end;
    const long width = strtol(text, &end, 10);
    const long height = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
    if (*end || width < 1 || height < 1)
        return usage_error("--%s takes WIDTHxHEIGHT, such as 1920x1080, not '%s'", spec->name,
                           text);
    if (width > ZT_MAX_IMAGE_SIZE || height > ZT_MAX_IMAGE_SIZE)
        return usage_error("--%s %s is past the limit of %d pixels a side", spec->name, text,
                           ZT_MAX_IMAGE_SIZE);
    size[0] = (int)width;
    size[1] = (int)height;
    return 0;
}

static bool read_hex_color(const char *digits, uint8_t color[4]) {
    const size_t length = strlen(digits);
    if (strspn(digits, "0123456789abcdefABCDEF") != length ||
        (length != 3 && length != 6 && length != 8))
        return false;
    const size_t step = length == 3 ? 1 : 2;
    for (size_t i = 0; i * step < length; i++) {
        const char pair[] = {digits[i * step], digits[i * step + step - 1], '\0'};
        color[i] = (uint8_t)strtoul(pair, NULL, 16);
    }
    return true;
}

static bool read_decimal_color(const char *text, uint8_t color[4]) {
    double channels[3];
    if (text[strspn(text, "0123456789, ")] || !read_list(text, channels, 3))
        return false;
    for (int i = 0; i < 3; i++) {
        if (channels[i] > 255)
            return false;
        color[i] = (uint8_t)channels[i];
    }
    return true;
}

static int parse_color(const option_spec *spec, const char *text, uint8_t color[4]) {
    /* As in CSS. */
    static const char *const names[][2] = {
        {"transparent", "00000000"}, {"black", "000"}, {"white", "fff"},    {"gray", "808080"},
        {"grey", "808080"},          {"red", "f00"},   {"green", "008000"}, {"blue", "00f"},
        {"yellow", "ff0"},           {"cyan", "0ff"},  {"magenta", "f0f"}};
    const char *digits = text + (text[0] == '#');
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (!strcasecmp(text, names[i][0]))
            digits = names[i][1];
    color[3] = 255;
    if (read_hex_color(digits, color) || read_decimal_color(text, color))
        return 0;
    return usage_error("--%s takes transparent, a name such as white, #RRGGBB, #RRGGBBAA, or R,G,B "
                       "from 0 to 255, not '%s'",
                       spec->name, text);
}

static int parse_value(const option_spec *spec, const char *text, void *field) {
    number_list *list = field;
    switch (spec->kind) {
    case OPTION_FLAG:
        *(bool *)field = true;
        return 0;
    case OPTION_PATH:
        *(const char **)field = strcmp(text, "-") != 0 ? text : "/dev/stdout";
        return text[0] ? 0 : usage_error("--%s takes a path, and this one is empty", spec->name);
    case OPTION_FOLDERS:
        return parse_folder(spec, text, field);
    case OPTION_BYTES:
        return parse_bytes(spec, text, field);
    case OPTION_CHOICE:
        return parse_choice(spec, text, field);
    case OPTION_INT:
    case OPTION_COUNT:
        return parse_whole(spec, text, field);
    case OPTION_NUMBER:
    case OPTION_BETWEEN:
        return parse_number(spec, text, field);
    case OPTION_NUMBERS:
        list->given = read_list(text, list->values, (int)spec->most);
        return list->given ? 0
                           : usage_error("--%s takes %.0f numbers with commas between, not '%s'",
                                         spec->name, spec->most, text);
    case OPTION_SIZE:
        return parse_size(spec, text, field);
    default:
        return parse_color(spec, text, field);
    }
}

/* ---- Command lines ---- */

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

static int take_operands(const command_line *line, char **words, int count, operands *found) {
    static char standard_input[] = "/dev/stdin";
    for (int i = 0; i < count; i++)
        if (!strcmp(words[i], "-"))
            words[i] = standard_input;
    *found = (operands){words, (size_t)count};
    if (line->operand && !count)
        return usage_error("no %s is given; usage: %s", line->operand, line->usage);
    if (line->most_operands && found->count > line->most_operands)
        return usage_error("'%s' is one argument too many; usage: %s", words[line->most_operands],
                           line->usage);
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

    optind = 0;
    for (int code;
         (code = getopt_long(argc, argv, output < 0 ? ":h" : ":ho:", table, NULL)) >= 0;) {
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
        int status = parse_value(spec, optarg, (char *)groups[number]->values + spec->offset);
        if (!status && line->heard)
            status = line->heard(line->context, groups[number], spec,
                                 spec->kind == OPTION_FLAG ? NULL : optarg);
        if (status)
            return status;
    }
    return take_operands(line, argv + optind, argc - optind, found);
}
