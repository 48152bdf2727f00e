/* Running the commands, and small models to give them. */
#include "tests/command/shell.h"

#include <stdio.h>
#include <sys/wait.h>

enum { MOST_OUTPUT = 1 << 14 };

const char *run(int status, const char *format, ...) {
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    assert_true(vsnprintf(line, sizeof line, format, arguments) < (int)sizeof line);
    va_end(arguments);
    assert_false(setenv("TEST_LINE", line, 1) || setenv("TEST_BIN", ZTILE_BIN_DIR, 1));
    FILE *shell = popen("PATH=\"$TEST_BIN:$PATH\"; exec 2>&1; eval \"$TEST_LINE\"", "r");
    assert_non_null(shell);
    char *output = until_test_ends(calloc(MOST_OUTPUT + 1, 1));
    assert_true(fread(output, 1, MOST_OUTPUT, shell) < MOST_OUTPUT);
    const int result = pclose(shell);
    if (!WIFEXITED(result) || WEXITSTATUS(result) != status || strstr(output, "Sanitizer"))
        fail_msg("%s\nended with %d, not %d:\n%s", line, WEXITSTATUS(result), status, output);
    return output;
}

json_t *read_json(const char *path) {
    json_t *json = json_load_file(path, JSON_REJECT_DUPLICATES, NULL);
    assert_non_null(json);
    return json;
}

double json_field(const json_t *object, const char *key) {
    if (!json_is_number(json_object_get(object, key)))
        fail_msg("there is no number called %s", key);
    return json_number_value(json_object_get(object, key));
}

void write_cube(const char *path, double x, double y, double z, double side, int flipped) {
    static const int faces[6][4] = {{1, 3, 4, 2}, {1, 2, 6, 5}, {2, 4, 8, 6},
                                    {5, 6, 8, 7}, {3, 7, 8, 4}, {1, 5, 7, 3}};
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (int corner = 0; corner < 8; corner++)
        (void)fprintf(file, "v %.17g %.17g %.17g\n", x + side * ((corner & 1) - 0.5),
                      y + side * ((corner >> 1 & 1) - 0.5), z + side * ((corner >> 2) - 0.5));
    for (int i = 0; i < 6; i++)
        (void)fprintf(file, "f %d %d %d %d\n", faces[i][0], faces[i][i < flipped ? 3 : 1],
                      faces[i][2], faces[i][i < flipped ? 1 : 3]);
    assert_int_equal(fclose(file), 0);
}

void write_square(const char *path, double x, double z, double side) {
    const double half = side / 2;
    write_text(path, "v %g %g %g\nv %g %g %g\nv %g %g %g\nv %g %g %g\nf 1 2 3 4\n", x - half, -half,
               z, x + half, -half, z, x + half, half, z, x - half, half, z);
}

coverage measure_coverage(const float *depth, int width, int height) {
    coverage seen = {0, width, -1, height, -1};
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            if (depth[y * width + x] > 0)
                seen = (coverage){seen.count + 1, x < seen.left ? x : seen.left,
                                  x > seen.right ? x : seen.right, y < seen.top ? y : seen.top, y};
    return seen;
}
