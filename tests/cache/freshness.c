/* When a cache is used, and when it is passed over. */
#include "io/cache/cache.h"
#include "tests/cache/models.h"

#include <unistd.h>
#include <ztile/io/cache.h>

/* The model is drawn all the same, and one line gives the reason. */
static void assert_passed_over(const char *arguments, const char *reason) {
    run(0, "ztile render %s" SMALL "-o picture.png 2> said", arguments);
    assert_contains(run(0, "grep 'cache passed over' said"), reason);
    assert_string_equal(run(0, "grep -c 'cache passed over' said"), "1\n");
    assert_contains(run(0, "tail -n 1 said"), ", stream, ");
}

static void a_cache_is_written_and_used_only_as_asked(void **state) {
    (void)state;
    write_cube("m.obj", 0, 0, 0, 1, 0);
    assert_string_equal(render_into("out", "m.obj --path prepared --cache ."), "prepared");
    assert_string_equal(folder_listing("."), "m.obj out stats.json");
    run(0, "ztile prepare m.obj");
    assert_string_equal(render_into("out", "m.obj"), "cached");
    assert_string_equal(render_into("out", "m.obj --cache elsewhere"), "cached");
    assert_string_equal(render_into("out", "m.obj --no-cache"), "stream");
    assert_string_equal(render_into("out", "m.obj --path stream"), "stream");
    assert_string_equal(render_into("out", "m.obj --path prepared"), "prepared");
    for (int asked = 0; asked < 2; asked++) {
        zt_model *model;
        assert_int_equal(zt_model_load("m.obj", &(zt_load_desc){.use_cache = asked}, &model, NULL),
                         ZT_OK);
        assert_int_equal(zt_model_is_cached(model), asked);
        assert_int_equal(zt_mesh_prepared_bytes(zt_model_mesh(model, 0)) > 0, asked);
        zt_model_destroy(model);
    }
}

static void a_change_to_any_of_its_files_makes_it_stale(void **state) {
    (void)state;
    static const char *const changes[][2] = {
        {"touch -d 2001-01-01 lantern.obj", "lantern.obj has changed"},
        {"touch -r lantern.mtl t; echo >> lantern.mtl; touch -r t lantern.mtl",
         "lantern.mtl has changed"},
        {"mv lantern_tile.png away", "lantern_tile.png is gone"},
        {"mv away lantern_tile.png", "lantern_tile.png is new"},
        {"mv lantern_tile.png away", "lantern_tile.png is gone"},
        {"mv away lantern_tile.PNG", "lantern_tile.png is new, in another letter case"},
        {"cp lantern_tile.PNG LANTERN_TILE.PNG", "is new, in another letter case"},
        {"sed -i 's/^mtllib.*/& b.mtl/' lantern.obj", "lantern.obj has changed"},
        {"cp lantern.mtl 'lantern.mtl b.mtl'", "lantern.mtl b.mtl is new"}};
    copy_lantern("model");
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        run(0, "cd model && ztile prepare lantern.obj");
        assert_string_equal(render_into("out", "model/lantern.obj"), "cached");
        run(0, "cd model && %s", changes[i][0]);
        assert_passed_over("model/lantern.obj", changes[i][1]);
    }
}

/* Root may read anything, so it prepares as another user. */
static void so_does_a_file_that_has_become_readable(void **state) {
    (void)state;
    enum { ANOTHER_USER = 65534 };
    copy_lantern(".");
    run(0, "chmod 777 . && chmod 644 * && chmod 0 lantern_tile.png");
    const uid_t user = geteuid();
    if (!user && seteuid(ANOTHER_USER))
        skip();
    zt_output *output;
    const bool failed =
        zt_cache_encode("lantern.obj", &(zt_cache_desc){.load.threads = 1}, &output, NULL, NULL) ||
        zt_output_commit(output, NULL);
    assert_int_equal(seteuid(user), 0);
    assert_false(failed);
    run(0, "chmod 644 lantern_tile.png");
    assert_passed_over("lantern.obj", "lantern_tile.png has changed");
}

static void a_cache_moves_with_its_model(void **state) {
    (void)state;
    copy_lantern("here");
    run(0, "ztile prepare \"$PWD/here/lantern.obj\" && mv here there");
    assert_cache_changes_nothing("there/lantern.obj");
}

static void one_that_is_cut_off_damaged_or_foreign_is_passed_over(void **state) {
    (void)state;
    write_cube("m.obj", 0, 0, 0, 1, 0);
    run(0, "ztile prepare m.obj");
    size_t size;
    char *bytes = read_bytes("m.obj.ztile", &size);
    const size_t cuts[] = {0, 7, 60, size / 2, size - 1};
    for (size_t i = 0; i < sizeof cuts / sizeof *cuts; i++) {
        write_bytes("m.obj.ztile", bytes, cuts[i]);
        assert_passed_over("m.obj", "cut off");
    }
    static const struct {
        size_t at;
        const char *reason;
    } flips[] = {{0, "not a cache"},
                 {offsetof(zt_cache_version, layout), "another layout"},
                 {offsetof(zt_cache_version, block_layout), "another layout"},
                 {sizeof(zt_cache_header) + 100, "damaged"}};
    for (size_t i = 0; i < sizeof flips / sizeof *flips; i++) {
        bytes[flips[i].at] ^= 2;
        write_bytes("m.obj.ztile", bytes, size);
        bytes[flips[i].at] ^= 2;
        assert_passed_over("m.obj", flips[i].reason);
    }
    run(0, "rm m.obj.ztile; mkfifo m.obj.ztile");
    assert_passed_over("m.obj", "not a regular file");
}

static void a_cache_reaches_no_further_than_its_model_may(void **state) {
    (void)state;
    copy_lantern("model");
    run(0, "mkdir pictures && mv model/*.png pictures && sed -i 's|lantern_|../pictures/&|' "
           "model/*.mtl");
    run(0, "ztile prepare model/lantern.obj --assets pictures");
    assert_cache_changes_nothing("model/lantern.obj --assets pictures");
    assert_passed_over("model/lantern.obj", "is out of the model's reach");
    assert_contains(run(1, "ztile render model/lantern.obj --assets pictures --texture-memory 1K"),
                    "--texture-memory");

    assert_contains(run(0, "ztile prepare model/lantern.obj"), "--assets");
    assert_cache_changes_nothing("model/lantern.obj");
    assert_contains(run(0, "ztile render model/lantern.obj" SMALL), "--assets");
    assert_passed_over("model/lantern.obj --assets pictures", "was out of the model's reach");
}

/* They have one name, one size and one time. */
static void namesakes_in_one_folder_of_caches_are_told_apart(void **state) {
    (void)state;
    run(0, "mkdir a b");
    write_square("a/m.obj", 1, 0, 2);
    write_square("b/m.obj", 2, 0, 2);
    run(0, "touch -r a/m.obj b/m.obj && ztile prepare a/m.obj --cache caches");
    assert_string_equal(folder_listing("caches"), "m.obj.ztile");
    assert_passed_over("b/m.obj --cache caches", "another file");
    run(0, "for twice in 1 2; do ztile prepare b/m.obj a/m.obj --cache caches/; done");
    assert_string_equal(run(0, "ls caches | wc -l"), "2\n");
    assert_cache_changes_nothing("a/m.obj --cache caches --eye 0,0,9 --target 0,0,0");
    assert_cache_changes_nothing("b/m.obj --cache caches --eye 0,0,9 --target 0,0,0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_cache_is_written_and_used_only_as_asked),
        scratch_test(a_change_to_any_of_its_files_makes_it_stale),
        scratch_test(so_does_a_file_that_has_become_readable),
        scratch_test(a_cache_moves_with_its_model),
        scratch_test(one_that_is_cut_off_damaged_or_foreign_is_passed_over),
        scratch_test(a_cache_reaches_no_further_than_its_model_may),
        scratch_test(namesakes_in_one_folder_of_caches_are_told_apart)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
