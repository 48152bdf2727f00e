/* The advice, views and limits of ztile profile. What wins depends on the clock, so these tests
 * check what is tried, and that what is said of it is true and agrees with itself. */
#include "tests/profile/document.h"

#include <math.h>

#define PROFILE "ztile profile --frames 1 --threads 2 --isa scalar --json p.json "
#define KNOT " '" ZTILE_DATA_DIR "/knot.ply' --size 300x200 "

static const json_t *find_entry(const json_t *list, const char *key, const char *value) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!strcmp(text_of(json_array_get(list, i), key), value))
            return json_array_get(list, i);
    return NULL;
}

static const json_t *tried(const json_t *profile, const char *option) {
    const json_t *entry = find_entry(member(profile, "alternatives"), "option", option);
    if (!entry || !truth_of(entry, "tried"))
        fail_msg("%s was not tried", option);
    return entry;
}

static void assert_advice_is_the_winners(const json_t *profile, const char *text) {
    const json_t *all = member(profile, "alternatives"), *advice = member(profile, "advice");
    double last_factor = INFINITY;
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *entry = json_array_get(all, i);
        assert_contains(text, text_of(entry, "option"));
        assert_int_equal(truth_of(entry, "wins"), i < json_array_size(advice));
        if (!truth_of(entry, "wins"))
            continue;
        assert_true(json_equal(entry, json_array_get(advice, i)));
        const double factor = json_field(entry, "factor");
        const bool of_run = !strcmp(text_of(entry, "factor_of"), "run");
        assert_true(factor == json_field(entry, of_run ? "run_factor" : "frame_factor"));
        assert_true(factor >= 1.05 && factor <= last_factor);
        last_factor = factor;
    }
}

static void every_kind_of_alternative_is_tried_and_no_cache_is_left(void **state) {
    (void)state;
    run(0, "ztile generate surface --triangles 5000 -o m.ply");
    const char *text =
        run(0, "TMPDIR=. " PROFILE "m.ply --path stream --samples 8 --tile-size 32" SMALL);
    assert_string_equal(folder_listing("."), "m.ply p.json");
    json_t *profile = read_json("p.json");
    static const char *const same[] = {"--path prepared", "ztile prepare MODEL",
                                       "--threads 1",     "--tile-size 16",
                                       "--tile-size 128", "--bin-budget 16M"};
    for (size_t i = 0; i < sizeof same / sizeof *same; i++)
        assert_false(truth_of(tried(profile, same[i]), "changes_image"));
    assert_true(truth_of(tried(profile, "--samples 1"), "changes_image"));
    assert_true(truth_of(tried(profile, "--samples 4"), "changes_image"));
    assert_contains(text_of(tried(profile, "ztile prepare MODEL"), "note"), "estimated");
    assert_null(find_entry(member(profile, "alternatives"), "option", "--tile-size 32"));
    assert_advice_is_the_winners(profile, text);
    /* Preparing was only tried, and is no part of what the rest describes. */
    assert_string_equal(text_of(profile, "path"), "stream");
    assert_contains(text, "prepared meshes take 0.0 MiB");
    json_decref(profile);
}

static void render_takes_each_option_and_its_image_changes_as_was_said(void **state) {
    (void)state;
    run(0, PROFILE KNOT "--bin-budget 64K && ztile render" KNOT "-o asked.tga");
    json_t *profile = read_json("p.json");
    const json_t *all = member(profile, "alternatives");
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *entry = json_array_get(all, i);
        if (strcmp(text_of(entry, "kind"), "cache") != 0)
            run(truth_of(entry, "changes_image"),
                "ztile render" KNOT "%s -o other.tga || exit 9; cmp -s asked.tga other.tga",
                text_of(entry, "option"));
    }
    json_decref(profile);
}

static void culling_changes_the_image_only_where_a_back_shows(void **state) {
    (void)state;
    write_cube("closed.obj", 0, 0, 5, 1, 0);
    write_square("back.obj", 0, 4, 2);
    for (int open = 0; open < 2; open++) {
        run(0, PROFILE "%s --images depth" OPENCV_CAMERA, open ? "back.obj" : "closed.obj");
        json_t *profile = read_json("p.json");
        assert_int_equal((int)json_field(tried(profile, "--cull back"), "changed_pixels"),
                         open ? 20 * 20 : 0);
        assert_null(find_entry(member(profile, "alternatives"), "kind", "samples"));
        json_decref(profile);
    }
}

static void a_cache_is_advised_only_where_one_could_be_used(void **state) {
    (void)state;
    write_cube("cube.obj", 0, 0, 0, 1, 0);
    assert_contains(run(0, "cat cube.obj | " PROFILE "-" SMALL), "Not tried: ztile prepare");
    run(0, "ztile prepare cube.obj && " PROFILE "cube.obj" SMALL);
    json_t *profile = read_json("p.json");
    assert_string_equal(text_of(profile, "path"), "cached");
    assert_null(find_entry(member(profile, "alternatives"), "kind", "cache"));
    const json_t *streaming = tried(profile, "--path stream");
    assert_true(!truth_of(streaming, "changes_image") &&
                json_is_null(member(streaming, "run_factor")));
    json_decref(profile);
}

static void a_small_bin_budget_shows_as_passes_and_a_larger_one_is_tried(void **state) {
    (void)state;
    const char *text = run(0, PROFILE KNOT "--path stream --bin-budget 64K --tile-size 64");
    json_t *profile = read_json("p.json");
    assert_true(json_field(profile, "passes") > 1 && json_field(profile, "tile_size") == 64);
    assert_contains(strstr(text, "\npasses"), "tiles of 64 pixels");
    assert_false(truth_of(tried(profile, "--bin-budget 64M"), "changes_image"));
    json_decref(profile);
    assert_contains(run(2, PROFILE KNOT "--tile-size 48"), "16, 32, 64 or 128");
}

static void each_view_is_timed_and_the_worst_is_examined(void **state) {
    (void)state;
    write_cube("cube.obj", 0, 0, 0, 1, 0);
    assert_contains(run(0, PROFILE "cube.obj --orbit 5" SMALL), "5 views: the median");
    json_t *profile = read_json("p.json");
    const json_t *views = member(profile, "views");
    assert_int_equal(json_array_size(views), 5);
    int at_most_median = 0, at_least_median = 0;
    for (size_t i = 0; i < 5; i++) {
        const double frame_ms = json_field(json_array_get(views, i), "frame_ms");
        assert_true(frame_ms <= json_field(profile, "worst_ms"));
        assert_true(json_field(member(json_array_get(views, i), "stage_ms"), "shade") > 0);
        at_most_median += frame_ms <= json_field(profile, "median_ms");
        at_least_median += frame_ms >= json_field(profile, "median_ms");
    }
    assert_true(at_most_median >= 3 && at_least_median >= 3);
    json_decref(profile);

    write_cameras("t.json", "<a>\\u001b");
    run(0, PROFILE "cube.obj --cameras t.json");
    profile = read_json("p.json");
    views = member(profile, "views");
    assert_string_equal(text_of(json_array_get(views, 0), "name"), "<a>?");
    const json_t *worst = json_array_get(views, (size_t)json_field(profile, "worst_view"));
    assert_true(json_field(worst, "frame_ms") == json_field(profile, "worst_ms"));
    assert_true(json_field(worst, "width") == json_field(profile, "width"));
    json_decref(profile);
    assert_contains(run(1, "ztile profile cube.obj --cameras t.json --json t.json"),
                    "would replace");
    assert_contains(run(2, PROFILE "cube.obj --cameras t.json --orbit 2"), "cannot go with");
}

static void each_stage_has_a_cost_and_the_counters_are_given_or_refused(void **state) {
    (void)state;
    const char *text = run(0, PROFILE KNOT "--path prepared");
    json_t *profile = read_json("p.json");
    const json_t *limits = member(profile, "limits"), *counters = member(limits, "cpu_counters");
    assert_true(json_field(limits, "read_bytes_per_second") > 0 &&
                json_field(limits, "lanes") == 1);
    const json_t *walk = find_entry(member(limits, "stages"), "stage", "walk");
    assert_true(json_field(walk, "units") == json_field(member(profile, "counters"), "clusters"));
    assert_true(
        fabs(json_field(walk, "distance") * json_field(walk, "least_ms") / json_field(walk, "ms") -
             1) < 1e-6);
    if (truth_of(counters, "granted"))
        assert_true(json_field(member(member(counters, "stages"), "walk"), "instructions") > 0);
    else
        assert_contains(text, text_of(counters, "reason"));
    json_decref(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(every_kind_of_alternative_is_tried_and_no_cache_is_left),
        scratch_test(render_takes_each_option_and_its_image_changes_as_was_said),
        scratch_test(culling_changes_the_image_only_where_a_back_shows),
        scratch_test(a_cache_is_advised_only_where_one_could_be_used),
        scratch_test(a_small_bin_budget_shows_as_passes_and_a_larger_one_is_tried),
        scratch_test(each_view_is_timed_and_the_worst_is_examined),
        scratch_test(each_stage_has_a_cost_and_the_counters_are_given_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
