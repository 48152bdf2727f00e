/* Damaged files get a quick error that names the file, the place and the cause. */
#include "fixture.h"
#include "samples.h"

#include <sys/stat.h>

/* OBJ has no counts, and a list of solids can end after any of them. Elsewhere a prefix may pass
 * only if it lacks nothing that matters. */
static void no_prefix_passes_for_the_whole(void **state) {
    (void)state;
    for (const sample *s = samples; s < samples + sample_count; s++)
        for (size_t size = 0; size < s->size; size++) {
            if (load_bytes(s->name, s->bytes, size))
                assert_contains(last.error.message, s->name);
            else if (!strcasestr(s->name, ".obj") && strcmp(s->name, "solids.STL") != 0 &&
                     (last.mesh->triangle_count != 2 || area_of(last.mesh, 1).z != 1))
                fail_msg("%zu bytes of %s pass", size, s->name);
        }
}

static void changed_bytes_give_a_mesh_or_a_named_error(void **state) {
    (void)state;
    static const char replacements[] = "\0\n -/\\#9e\xFF";
    for (const sample *s = samples; s < samples + sample_count; s++)
        for (size_t i = 0; i < s->size * (sizeof replacements - 1); i++) {
            char bytes[1024];
            memcpy(bytes, s->bytes, s->size);
            bytes[i % s->size] = replacements[i / s->size];
            const zt_status status = load_bytes(s->name, bytes, s->size);
            assert_true(status == ZT_OK || status == ZT_ERROR_FORMAT);
            if (status)
                assert_contains(last.error.message, s->name);
        }
}

#define HEADER(format, vertices, faces)                                                            \
    "ply\nformat " format " 1.0\nelement vertex " vertices "\nproperty float x\n"                  \
    "property float y\nproperty float z\nelement face " faces "\n"                                 \
    "property list uchar int vertex_indices\nend_header\n"

static void errors_name_the_place_and_the_cause(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"a.ply", HEADER("ascii", "1", "1") "0 0 0\n3 0 0 7\n", "line 11: vertex index 7 is out"},
        {"a.ply", HEADER("binary_little_endian", "1", "1") "xxxxyyyyzzzz\3aaaabbbbcccc",
         "byte 186: vertex index 1633771873 is out"},
        {"a.ply", HEADER("ascii", "4000000000", "1") "0 0 0\n", "too short for 4000000000"},
        {"a.ply", HEADER("binary_big_endian", "0", "4000000000"), "too short for 4000000000"},
        {"a.ply", HEADER("ascii", "1", "0") "0 0 0\n", "has no triangles, only points"},
        {"a.ply", "", "is empty"},
        {"a.off", "OFF\n4000000000 1 0\n0 0 0\n", "too short for 4000000000"},
        {"a.off", "OFF\n1 1 0\n0 0 0\n3 0 0 -1\n", "line 4: vertex index -1 is out"},
        {"a.obj", "v 0 0 0\r\n\r\nf 1 1 2\r\n", "a.obj: line 3: vertex index 2 is out"},
        {"a.obj", "v 0 0 0\nf 1 1 0\n", "numbered from 1"},
        {"a.obj", "v 0 0 0\nvn 0 0 1\nf 1//1 1//1 1//-2\n", "normal index -2 is out"},
        {"a.obj", "v 0,5 0 0\n", "found \"0,5\" (numbers take a decimal point"},
        {"a.obj", "v;0;0;0\n", "expected a space"},
        {"a.obj", "v 0 0 0\nf 1 1 1\nf 1 1", "the file is cut off"},
        {"a.stl", "solid\nfacet\nouter loop\nvertex 0 0 0\nendloop\n", "a facet has 1 vertices"},
        {"a.gltf", "{\"asset\":", "a.gltf: "},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        save_text(cases[i][0], cases[i][1]);
        assert_refused(cases[i][0], ZT_ERROR_FORMAT, cases[i][2]);
    }
    save("a.stl", (char[90]){[80] = -1, -1, -1, -1}, 90);
    assert_refused("a.stl", ZT_ERROR_FORMAT, "too short for 4294967295 triangles");
}

static void paths_that_are_no_models_are_refused(void **state) {
    (void)state;
    assert_refused("absent.ply", ZT_ERROR_FILE, "absent.ply: No such file");
    assert_int_equal(mkdir("folder.obj", 0700), 0);
    assert_refused("folder.obj", ZT_ERROR_FILE, "not a regular file");
    save_text("notes.what", "?");
    assert_refused("notes.what", ZT_ERROR_UNSUPPORTED, "extension");
}

static void messages_are_printable_utf8(void **state) {
    (void)state;
    save_text("bad.obj", "v 0 0 a\302\233\304\233\377z\n");
    assert_refused("bad.obj", ZT_ERROR_FORMAT, "a?");
    assert_null(strchr(last.error.message, '\302'));
    /* Controls, overlong forms, a surrogate, too high a code and a cut-off character all go. */
    char text[] = "\033\177\302\237 \300\257\340\200\257 \355\240\200 \364\220\200\200 \342\202";
    zt_make_printable(text);
    assert_string_equal(text, "???? ????? ??? ???? ??");
    char sound[] = "\302\240\342\202\254\360\237\220\211";
    zt_make_printable(sound);
    assert_null(strchr(sound, '?'));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_prefix_passes_for_the_whole),
        cmocka_unit_test(changed_bytes_give_a_mesh_or_a_named_error),
        cmocka_unit_test(errors_name_the_place_and_the_cause),
        cmocka_unit_test(messages_are_printable_utf8),
        cmocka_unit_test(paths_that_are_no_models_are_refused),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
