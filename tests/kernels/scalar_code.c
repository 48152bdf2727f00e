/* Speed-ups over scalar mean something only if the scalar kernels compute one value at a time. This
 * reads their disassembly. Packed moves, bitwise logic and conversions are allowed: compilers use
 * them to copy structures, and to negate or truncate a single float. */
#include <regex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#define X86_FLOATS "(add|sub|mul|div|min|max|sqrt|rcp|round|dp|cmp|hadd|hsub|fn?m)[a-z0-9]*p[sd]"
#define X86_INTEGERS "p(add|sub|mul|madd|hadd|min|max|abs|avg|cmpgt|sll[wd]|srl[wd]|sra)[a-z]*"
#define ARM_OPERATIONS                                                                             \
    "(add|sub|mul|ml[as]|div|min|max|sqrt|abs|neg|sh[lr]|cm)[a-z0-9]*[ \t]+v[0-9]+"
#define ARM_FLOATS "f" ARM_OPERATIONS "\\.(2d|[24]s),"
/* GCC works on one integer in a float's register with the .2s forms. */
#define ARM_INTEGERS "[su]?" ARM_OPERATIONS "\\.(2d|4s|[48]h|16b),"

static const char packed_arithmetic[] =
    ":[ \t]+(v?(" X86_FLOATS "|" X86_INTEGERS ")|" ARM_FLOATS "|" ARM_INTEGERS ")[ \t]";

typedef struct census {
    int functions, packed;
} census;

static census read_listing(const char *path, bool show) {
    regex_t pattern;
    assert_int_equal(regcomp(&pattern, packed_arithmetic, REG_EXTENDED | REG_NOSUB), 0);
    FILE *listing = fopen(path, "r");
    assert_non_null(listing);
    census found = {0};
    char line[512], function[sizeof line] = "";
    while (fgets(line, sizeof line, listing))
        if (strstr(line, ">:\n")) {
            found.functions++;
            memcpy(function, line, sizeof line);
        } else if (!regexec(&pattern, line, 0, NULL, 0)) {
            found.packed++;
            if (show)
                print_error("%s%s", function, line);
        }
    (void)fclose(listing);
    regfree(&pattern);
    return found;
}

static void scalar_kernels_hold_no_packed_arithmetic(void **state) {
    (void)state;
    const census found = read_listing(SCALAR_LISTING, true);
    assert_true(found.functions > 20);
    assert_int_equal(found.packed, 0);
}

static void the_same_search_finds_it_in_vector_kernels(void **state) {
    (void)state;
    assert_true(read_listing(VECTOR_LISTING, false).packed > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalar_kernels_hold_no_packed_arithmetic),
        cmocka_unit_test(the_same_search_finds_it_in_vector_kernels)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
