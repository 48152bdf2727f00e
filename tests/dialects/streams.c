/* Models that are gzipped, or whose names say nothing of their format. */
#include "io/read/sniff.h"
#include "tests/readers/fixture.h"
#include "tests/readers/samples.h"

#include <zlib.h>

static const char triangle[] = "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n";

/* A `mode` of "ab" adds a member to the file. */
static void save_gzipped(const char *path, const char *mode, const char *bytes, size_t size) {
    gzFile file = gzopen(path, mode);
    assert_int_equal(gzwrite(file, bytes, (unsigned)size), size);
    assert_int_equal(gzclose(file), Z_OK);
}

static void every_sample_may_be_gzipped_in_several_members(void **state) {
    (void)state;
    for (const sample *s = samples; s < samples + sample_count; s++) {
        char path[128];
        (void)snprintf(path, sizeof path, "%s.GZ", s->name);
        save_gzipped(path, "wb", s->bytes, s->size - 5);
        save_gzipped(path, "ab", s->bytes + s->size - 5, 5);
        assert_int_equal(load_with(path, (zt_load_desc){.map = true}), ZT_OK);
        assert_true(last.mesh->triangle_count == 2 && area_of(last.mesh, 1).z == 1);
    }
}

static void damaged_gzip_is_refused(void **state) {
    (void)state;
    save_gzipped("a.obj.gz", "wb", triangle, strlen(triangle));
    char bytes[256] = {0};
    FILE *file = fopen("a.obj.gz", "rb");
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    assert_int_equal(fclose(file), 0);
    for (size_t length = 3; length < size; length++) {
        assert_int_equal(load_bytes("a.obj.gz", bytes, length), ZT_ERROR_FORMAT);
        assert_contains(last.error.message, "a.obj.gz: cannot be gunzipped: the file is cut off");
    }
    assert_int_equal(load_bytes("a.obj.gz", bytes, size + 9), ZT_OK);
    bytes[size] = 'x';
    assert_int_equal(load_bytes("a.obj.gz", bytes, size + 9), ZT_ERROR_FORMAT);
    bytes[size - 8] ^= 1; /* in the checksum */
    assert_int_equal(load_bytes("a.obj.gz", bytes, size), ZT_ERROR_FORMAT);
}

static void a_gzip_bomb_meets_the_limit(void **state) {
    (void)state;
    enum { SIZE = 20 << 20 };
    char *spaces = memset(malloc(SIZE), ' ', SIZE);
    save_gzipped("bomb.obj.gz", "wb", triangle, strlen(triangle));
    for (int i = 0; i < 4; i++) {
        if (i == 1)
            load("bomb.obj.gz");
        save_gzipped("bomb.obj.gz", "abR", spaces, SIZE);
    }
    free(spaces);
    assert_refused("bomb.obj.gz", ZT_ERROR_LIMIT, "64 MiB plus 100 times");
}

static void content_tells_the_format_if_the_name_does_not(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"ply\nformat", ".ply"},
        {"# made by hand\nNCOFF\n", ".off"},
        {"OFF3 1 0\n", ".off"},
        {" solid a\n facet normal", ".stl"},
        {ZT_BYTE_ORDER_MARK "# a\nmtllib a\no b\nv 1 2 3\n", ".obj"},
        {"{\n\"asset\": {}}", ".gltf"},
        {"glTF\2", ".glb"},
        {"PK\3\4 _rels/.rels", ".3mf"},
        {"<?xml?>\n<COLLADA>", ".dae"},
        {"Kaydara FBX Binary  ", ".fbx"},
        {"PK\3\4 a.amf", "none"},
        {"v\nfrom 1 2 3\n", "none"},
        {"offer\n", "none"},
        {"{\"frames\": []}", "none"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *format = zt_sniff_format(zt_text_of(cases[i][0]));
        assert_string_equal(format ? format : "none", cases[i][1]);
    }
    const char stl[134] = {'p', 'l', 'y', '\n', [80] = 1, [108] = 1, [124] = 1};
    assert_int_equal(load_bytes("upload.tmp", stl, sizeof stl), ZT_OK);
    assert_true(zt_model_z_up(last.model));
    save_gzipped("download", "wb", triangle, strlen(triangle));
    load("download");
    save_text("notes", "nothing\n");
    assert_refused("notes", ZT_ERROR_UNSUPPORTED, "no known model format");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_may_be_gzipped_in_several_members),
        cmocka_unit_test(damaged_gzip_is_refused), cmocka_unit_test(a_gzip_bomb_meets_the_limit),
        cmocka_unit_test(content_tells_the_format_if_the_name_does_not)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
