/* STL, OFF and PLY as other programs write them, beyond what the formats say. */
#include "tests/readers/fixture.h"

enum { RED = 0x0000FF, GREEN = 0x00FF00, BLUE = 0xFF0000, BLACK = 0 };

/* Of a vertex or a triangle, whichever the mesh has. */
static uint32_t color_at(size_t number) {
    assert_non_null(last.mesh->colors.values);
    return ((const uint32_t *)last.mesh->colors.values)[number] & 0xFFFFFF;
}

static void load_stl(const char *title, uint16_t first, uint16_t second) {
    char file[84 + 2 * 50] = {[80] = 2};
    (void)snprintf(file, 80, "%s", title);
    for (size_t i = 0; i < 2; i++) {
        memcpy(file + 96 + 50 * i, (float[9]){0, 0, 0, 1, 0, 0, 0, 1, (float)i}, 36);
        memcpy(file + 132 + 50 * i, i ? &second : &first, 2);
    }
    assert_int_equal(load_bytes("a.stl", file, sizeof file), ZT_OK);
}

static const char meshlab[] = "COLOR=\177\177\177 MATERIAL=\177\177\177 \177\177\177 \177\177\177";
static const char magics[] = "COLOR=\1\377\1\377,MATERIAL=";

static void stl_colors_follow_the_program_that_the_title_shows(void **state) {
    (void)state;
    load_stl("VCG", 0x801F, 0xFC00);
    assert_true(color_at(0) == BLUE && color_at(1) == RED);
    load_stl(meshlab, 0x801F, 0xFC00);
    assert_true(color_at(0) == RED && color_at(1) == BLUE);
    load_stl(magics, 0x001F, 0xFC00);
    assert_true(color_at(0) == RED && color_at(1) == 0x01FF01);
    load_stl(magics, 0, 0x03E0);
    assert_true(color_at(0) == BLACK && color_at(1) == GREEN);
    load_stl(meshlab, 0, 0);
    assert_null(last.mesh->colors.values);
}

static void a_constant_stl_attribute_never_paints_the_model_black(void **state) {
    (void)state;
    static const struct {
        const char *title;
        uint16_t attribute;
    } fillers[] = {{"STLB ATF", 0x8000}, {"", 0x8001},         {"", 0xFFFF},
                   {meshlab, 0x8000},    {"COLOR=", 0},        {"COLOR=", 0x20},
                   {"COLOR=", 0x8000},   {"COLOR=   ", 0x2020}};
    for (size_t i = 0; i < sizeof fillers / sizeof *fillers; i++) {
        load_stl(fillers[i].title, fillers[i].attribute, fillers[i].attribute);
        assert_null(last.mesh->colors.values);
    }
    load_stl(magics, 0, 0);
    assert_int_equal(color_at(1), 0x01FF01);
    load_stl("", 0x8000, 0xFC00);
    assert_true(color_at(0) == BLACK && color_at(1) == RED);
    load_stl("", 0xFC00, 0xFC00);
    assert_int_equal(color_at(1), RED);
}

/* A triangle whose vertices are all followed by the same values. */
static void load_off(const char *keyword, const char *values) {
    char file[256];
    (void)snprintf(file, sizeof file, "%s\n3 1 0\n0 0 0 %s\n1 0 0 %s\n0 1 0 %s\n3 0 1 2\n", keyword,
                   values, values, values);
    load_text("a.off", file);
    assert_string_equal(last.warnings, "");
}

static void the_order_of_off_prefixes_gives_the_order_of_values(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"STCNOFF", "0 0 -1 255 0 0 255 0.25 1"},
                                           {"NCSTOFF", "255 0 0 255 0 0 -1 0.25 1"},
                                           {"NCSTOFF", "255 0 0 0 0 -1 0.25 1"},
                                           {"NCOFF", "255 0 0 255 0 0 -1"},
                                           {"CNOFF", "0 0 -1 255 0 0 255"},
                                           {"CSTOFF", "255 0 0 255 0.25 1"},
                                           {"NSTOFF", "0 0 -1 0.25 1"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        load_off(cases[i][0], cases[i][1]);
        if (strchr(cases[i][0], 'C'))
            assert_int_equal(color_at(2), RED);
        if (strchr(cases[i][0], 'N'))
            assert_memory_equal(last.mesh->normals.values, ((float[]){0, 0, -1}), 12);
        if (strchr(cases[i][0], 'S'))
            assert_memory_equal(last.mesh->uvs.values, ((float[]){0.25f, 0}), 8);
    }
}

static void plain_off_has_colors_unless_they_look_like_normals(void **state) {
    (void)state;
    static const char *const red[] = {"255 0 0", "255 0 0 128", "1.0 0.0 0.0", "1 0 0 0.5"};
    static const char *const other[] = {"", "0 0 -1", "0.6 0 0.8", "7", "300 0 0", "1 0 0 1 0 0"};
    for (size_t i = 0; i < sizeof red / sizeof *red; i++) {
        load_off("OFF", red[i]);
        assert_int_equal(color_at(2), RED);
    }
    for (size_t i = 0; i < sizeof other / sizeof *other; i++) {
        load_off("OFF", other[i]);
        assert_null(last.mesh->colors.values);
    }
}

static void off_faces_past_the_count_get_a_warning(void **state) {
    (void)state;
    load_text("a.off", "OFF 3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n\n# the end\n");
    assert_string_equal(last.warnings, "");
    load_text("a.off", "OFF 3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n3 2 1 0\n");
    assert_contains(last.warnings, "a.off: holds more data than its header declares");
    assert_int_equal(last.mesh->triangle_count, 1);
}

static void comments_among_ply_records_are_passed_over(void **state) {
    (void)state;
    load_text("a.ply",
              "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\n"
              "property float y\nproperty float z\nelement face 1\n"
              "property list uchar int vertex_indices\nend_header\ncomment 1 2 3\n"
              "0 0 0 # the first\ncomment\r\nobj_info 7\n2 0 0\n0 1 0\n3 0 1 2\ncomment end");
    assert_true(last.mesh->triangle_count == 1 && area_of(last.mesh, 0).z == 1);
    assert_string_equal(last.warnings, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stl_colors_follow_the_program_that_the_title_shows),
        cmocka_unit_test(a_constant_stl_attribute_never_paints_the_model_black),
        cmocka_unit_test(the_order_of_off_prefixes_gives_the_order_of_values),
        cmocka_unit_test(plain_off_has_colors_unless_they_look_like_normals),
        cmocka_unit_test(off_faces_past_the_count_get_a_warning),
        cmocka_unit_test(comments_among_ply_records_are_passed_over)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
