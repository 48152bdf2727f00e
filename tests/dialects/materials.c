/* MTL files as people have them: mapped uvs, comments after names, and names in the wrong case. */
#include "tests/readers/fixture.h"

#include <sys/stat.h>
#include <unistd.h>

#define VERTICES "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.5 0.25\n"
#define FACE "f 1/1 2/1 3/1\n"

static const zt_material *material_of(size_t triangle) {
    const uint32_t *numbers = last.mesh->triangle_materials;
    return &last.mesh->materials[numbers ? numbers[triangle] : 0];
}

static void each_material_scales_and_offsets_a_shared_uv(void **state) {
    (void)state;
    save_grey_image("t.tga", 2, 2);
    save_text("m.mtl", "newmtl a\nmap_Kd -s 4 2 1 -o 0.25 0.125 t.tga\nmap_d -s 9 9 t.tga\n"
                       "newmtl b\nmap_Kd t.tga\nmap_Bump -s 9 9 9 t.tga\n"
                       "newmtl c\nmap_d -o -1 -bm 3 -s 5 t.tga\n");
    load_text("m.obj", "mtllib m.mtl\nusemtl a\nf 1/1 2/1 3/1 1/1\nusemtl b\n" FACE
                       "usemtl c\n" FACE VERTICES);
    /* The library's v is 1 less the file's. */
    const float expected[4][2] = {{2.25f, 0.375f}, {2.25f, 0.375f}, {0.5f, 0.75f}, {1.5f, 0.75f}};
    assert_true(last.mesh->uvs.rate == ZT_PER_CORNER && !last.mesh->uvs.indices);
    for (size_t corner = 0; corner < 12; corner++)
        assert_memory_equal((const float *)last.mesh->uvs.values + 2 * corner, expected[corner / 3],
                            sizeof *expected);
}

static void a_hash_starts_a_comment_unless_it_is_part_of_a_name(void **state) {
    (void)state;
    save_grey_image("t.tga", 2, 2);
    save_grey_image("t #b.tga", 2, 2);
    save_text("my lib.mtl", "newmtl a\nKd 0.125\nnewmtl b # blue\nKd 0.25\nmap_Kd t.tga # wood\n"
                            "newmtl Material #1\nKd 0.375\nnewmtl Material #2 # two\nKd 0.5\n"
                            "newmtl c #x\nKd 0.625\nnewmtl c #y\nKd 0.75\nmap_Kd t #b.tga\n"
                            "newmtl #fff\nKd 0.875\n");
    load_text("m.obj",
              "mtllib my lib.mtl # paints\n" VERTICES "usemtl a\t# the first\n" FACE
              "usemtl b\n" FACE "usemtl Material #1 # one\n" FACE "usemtl Material #2\n" FACE
              "usemtl c #x\n" FACE "usemtl c #y\n" FACE "usemtl #fff\n" FACE);
    assert_string_equal(last.warnings, "");
    for (size_t i = 0; i < 7; i++)
        assert_true(material_of(i)->base_color[0] == 0.125f * (float)(i + 1));
    assert_true(material_of(1)->texture && material_of(5)->texture);
    load_text("m.obj", "mtllib my lib.mtl\n" VERTICES "usemtl Material #3\n" FACE);
    assert_contains(last.warnings, "\"Material #3\" is not defined");
}

static void a_no_break_space_may_follow_a_keyword(void **state) {
    (void)state;
    save_text("m.mtl", "newmtl\u00A0one\nKd\u00A00.25\nnewmtl two\nKd 0.5\n");
    load_text("m.obj", "mtllib\u00A0m.mtl\n" VERTICES "usemtl one\n" FACE "usemtl\u00A0two\n" FACE);
    assert_string_equal(last.warnings, "");
    assert_int_equal(last.mesh->material_count, 2);
    assert_true(material_of(0)->base_color[0] == 0.25f && material_of(1)->base_color[0] == 0.5f);
}

static void load_with_map(const char *name) {
    char library[128];
    (void)snprintf(library, sizeof library, "newmtl a\nmap_Kd %s\n", name);
    save_text("model/m.mtl", library);
    load_text("model/m.obj", "mtllib M.MTL\n" VERTICES "usemtl a\n" FACE);
}

static void names_match_in_any_letter_case_but_only_within_reach(void **state) {
    (void)state;
    assert_false(mkdir("model", 0777) || mkdir("model/Maps", 0777) || mkdir("private", 0777));
    save_grey_image("model/Maps/Wood.tga", 2, 2);
    save_grey_image("model/Maps/wood.TGA", 2, 2);
    save_grey_image("model/bare.tga", 2, 2);
    save_grey_image("private/secret.tga", 2, 2);
    static const char *const found[][2] = {{"maps\\\\WOOD.tga", "model/Maps//Wood.tga\n"},
                                           {"MAPS/wood.TGA", "model/Maps/wood.TGA\n"},
                                           {"C:\\Art\\BARE.TGA", "model/bare.tga\n"}};
    for (size_t i = 0; i < sizeof found / sizeof *found; i++) {
        load_with_map(found[i][0]);
        assert_string_equal(last.warnings, "");
        assert_contains(last.opened, found[i][1]);
        assert_contains(last.mentioned, found[i][1]);
    }
    assert_false(symlink("../private", "model/link") ||
                 symlink("../private/secret.tga", "model/file.tga"));
    static const char *const barred[] = {"../private/SECRET.tga", "../PRIVATE/secret.tga",
                                         "link/SECRET.tga", "LINK/SECRET.tga", "FILE.tga"};
    for (size_t i = 0; i < sizeof barred / sizeof *barred; i++) {
        load_with_map(barred[i]);
        assert_null(material_of(0)->texture);
        assert_null(strstr(last.mentioned, "private/secret"));
        assert_null(strstr(last.mentioned, "link/secret"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_material_scales_and_offsets_a_shared_uv),
        cmocka_unit_test(a_hash_starts_a_comment_unless_it_is_part_of_a_name),
        cmocka_unit_test(a_no_break_space_may_follow_a_keyword),
        cmocka_unit_test(names_match_in_any_letter_case_but_only_within_reach)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
