/* Strict parsing of the value of each kind of option. */
#include "shared/option_values.h"

#include "shared/messages.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <ztile/defaults.h>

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

static int parse_direction(const option_spec *spec, const char *text, number_list *list) {
    if (!(list->given = read_list(text, list->values, 3)))
        return usage_error("--%s takes 3 numbers with commas between, not '%s'", spec->name, text);
    if (list->values[0] == 0 && list->values[1] == 0 && list->values[2] == 0)
        return usage_error("--%s 0,0,0 is no direction", spec->name);
    return 0;
}

static int parse_fit(const option_spec *spec, const char *text, double *number) {
    if (!strcmp(text, "fit"))
        *number = FITTED;
    else if (!read_list(text, number, 1) || *number <= 0)
        return usage_error("--%s takes a number above 0, or fit, not '%s'", spec->name, text);
    return 0;
}

static int parse_ratio(const option_spec *spec, const char *text, double *ratio) {
    double first, second = 1;
    const char *end = read_number(text, &first);
    if (end && *end == ':')
        end = read_number(end + 1, &second);
    if (!end || *end || first <= 0 || second <= 0 || !isnormal(first / second))
        return usage_error("--%s takes a ratio above 0, such as 1:2 or 5:1, not '%s'", spec->name,
                           text);
    *ratio = first / second;
    return 0;
}

static int parse_transform(const option_spec *spec, const char *text, number_list *list) {
    double rows[16];
    const bool square = read_list(text, rows, 16);
    if (!square && !read_list(text, rows, 12))
        return usage_error(
            "--%s takes a matrix by rows: 12 or 16 numbers with commas between, not '%s'",
            spec->name, text);
    if (square && (rows[12] != 0 || rows[13] != 0 || rows[14] != 0 || rows[15] != 1))
        return usage_error(
            "--%s takes its matrix by rows, so the last four numbers must be 0,0,0,1", spec->name);
    memcpy(list->values, rows, sizeof list->values);
    list->given = true;
    return 0;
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

static int parse_color(const option_spec *spec, const char *text, uint8_t color[4]) {
    const bool read = !zt_parse_color(text, color, NULL);
    if (spec->kind == OPTION_OPAQUE_COLOR && !(read && color[3] == 255))
        return usage_error("--%s takes an opaque colour: a name such as white, #RRGGBB, or R,G,B "
                           "from 0 to 255, not '%s'",
                           spec->name, text);
    if (read)
        return 0;
    return usage_error("--%s takes transparent, a name such as white, #RRGGBB, #RRGGBBAA, or R,G,B "
                       "from 0 to 255, not '%s'",
                       spec->name, text);
}

int parse_option_value(const option_spec *spec, const char *text, void *field) {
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
    case OPTION_DIRECTION:
        return parse_direction(spec, text, field);
    case OPTION_FIT:
        return parse_fit(spec, text, field);
    case OPTION_RATIO:
        return parse_ratio(spec, text, field);
    case OPTION_TRANSFORM:
        return parse_transform(spec, text, field);
    case OPTION_SIZE:
        return parse_size(spec, text, field);
    default:
        return parse_color(spec, text, field);
    }
}
