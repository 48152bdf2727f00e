/* The report of ztile profile, as a file and as Chromium shows it. */
#include "tests/profile/document.h"

#include <unistd.h>

#define PROFILE "ztile profile --frames 1 --threads 2 -o report.html "

/* Markup, a slot of the template, good UTF-8, a byte that is none, and an escape. */
#define ODD_NAME "<b id=\"odd\">&amp;{{data}}\xc3\xa9\xff\x1b.obj"
#define ODD_NAME_AS_TEXT "&lt;b id=\"odd\"&gt;&amp;amp;{{data}}\xc3\xa9\?\?.obj"

/* The document once its script has run. */
static const char *open_in_chromium(void) {
    if (!*run(0, "command -v chromium || true"))
        skip();
    run(0,
        "timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run "
        "--disable-background-networking --disable-component-update --disable-sync %s "
        "--user-data-dir=\"$PWD/browser\" --dump-dom \"file://$PWD/report.html\" >shown.html",
        geteuid() == 0 ? "--no-sandbox" : "");
    return read_bytes("shown.html", NULL);
}

static void assert_section_has(const char *page, const char *id, const char *part) {
    assert_contains(page, id);
    const char *start = strstr(page, id), *found = strstr(start, part);
    if (!found || found > strstr(start, "</section>"))
        fail_msg("the section with %s lacks %s", id, part);
}

static void assert_no_broken_number(const char *page) {
    const size_t length = (size_t)(strstr(page, "</main>") - page);
    const char *shown = until_test_ends(strndup(page, length));
    shown = strstr(shown, "id=\"advice\"");
    assert_null(strstr(shown, "undefined"));
    assert_null(strstr(shown, "\"NaN"));
    assert_null(strstr(shown, ">NaN"));
    assert_null(strstr(shown, " NaN"));
}

static void the_file_needs_nothing_else_and_names_stay_text(void **state) {
    (void)state;
    write_cube(ODD_NAME, 0, 0, 0, 1, 0);
    assert_null(strchr(run(0, PROFILE "./*.obj --trace trace.json" SMALL), '\x1b'));
    json_decref(read_json("trace.json"));
    const char *page = read_bytes("report.html", NULL);
    assert_contains(page, "<h1>" ODD_NAME_AS_TEXT "</h1>");
    assert_null(strstr(page, "<b id"));
    assert_null(strstr(page, "href="));
    assert_null(strstr(page, "url("));
    assert_null(strstr(strstr(page, "src=\"data:image/png;base64,") + 1, "src="));

    run(0, "sed -n 's/.*base64,\\([^\"]*\\)\".*/\\1/p' report.html | base64 -d >page.png && "
           "ztile render ./*.obj -o render.png" SMALL);
    const picture embedded = read_picture("page.png");
    assert_int_equal(embedded.width * embedded.height, PIXELS);
    assert_memory_equal(embedded.pixels, read_picture("render.png").pixels, 4 * PIXELS);
}

static void chromium_draws_every_chart(void **state) {
    (void)state;
    /* Each of its two triangles is half of 20 by 20 pixels. */
    write_square(ODD_NAME, 0, 4, 2);
    run(0, PROFILE "./*.obj" OPENCV_CAMERA);
    const char *page = open_in_chromium();
    assert_contains(page, "<h1>" ODD_NAME_AS_TEXT "</h1>");
    assert_section_has(page, "id=\"findings\"", "of the work");
    assert_section_has(page, "id=\"advice\"", "--cull back");
    assert_section_has(page, "id=\"limits\"", "ns/triangle");
    assert_null(strstr(page, "id=\"views\""));
    assert_section_has(page, "id=\"tile-time\"", "<rect");
    assert_section_has(page, "id=\"tile-triangles\"", "<rect");
    assert_section_has(page, "id=\"overdraw\"", "data-tip=\"1.00");
    assert_section_has(page, "id=\"stages\"", ">scalar<");
    assert_section_has(page, "id=\"timeline\"", ">thread 1<");
    assert_section_has(page, "id=\"funnel\"", "<td>triangles submitted</td><td>2</td>");
    assert_section_has(page, "id=\"sizes\"", "128 to 256 pixels\n2 triangles");
    assert_section_has(page, "id=\"scaling\"", "2 threads:");
    assert_no_broken_number(page);
}

static void chromium_shows_an_empty_view_cast_by_rays(void **state) {
    (void)state;
    write_square("behind.obj", 0, -4, 2);
    run(0, PROFILE "behind.obj --method raycast" OPENCV_CAMERA);
    const char *page = open_in_chromium();
    assert_section_has(page, "id=\"funnel\"", "Ray casting");
    assert_section_has(page, "id=\"scaling\"", "<circle");
    assert_no_broken_number(page);
}

static void chromium_charts_the_views_and_their_names_stay_text(void **state) {
    (void)state;
    write_cube("cube.obj", 0, 0, 0, 1, 0);
    write_cameras("t.json", "</pre><b id=odd>{{text}}");
    run(0, "ln -s \"$(command -v ztile)\" '<b id=odd>' && " PROFILE
           "cube.obj --cameras t.json --runs 11 --against './<b id=odd>'");
    assert_null(strstr(read_bytes("report.html", NULL), "<b id"));
    const char *page = open_in_chromium();
    assert_section_has(page, "id=\"views\"", "{{text}}): ");
    assert_section_has(page, "id=\"views\"", "data-tip=\"view 1 (b): ");
    assert_section_has(page, "id=\"against\"", "./&lt;b id=odd&gt;, in 11 runs");
    assert_no_broken_number(page);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_file_needs_nothing_else_and_names_stay_text),
        scratch_test(chromium_draws_every_chart),
        scratch_test(chromium_charts_the_views_and_their_names_stay_text),
        scratch_test(chromium_shows_an_empty_view_cast_by_rays)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
