/* Models that come from a pipe or are gzipped. */
#include "tests/command/shell.h"

static void a_pipe_gives_the_same_image_as_the_file(void **state) {
    (void)state;
    run(0, "ztile generate surface --triangles 20000 -o m.ply && gzip -k m.ply && mkfifo fifo");
    run(0, "ztile render m.ply -o file.png" SMALL);
    static const char *const lines[] = {
        "cat m.ply | ztile render -", "cat m.ply.gz | ztile render /dev/stdin",
        "ztile render - < m.ply", "cat m.ply | ztile render /dev/fd/3 3<&0",
        "cat m.ply > fifo & ztile render fifo"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        run(0, "rm -f pipe.png; %s -o pipe.png" SMALL, lines[i]);
        assert_same_files("file.png", "pipe.png");
    }
    assert_contains(run(1, "true | ztile info -"), "is empty");
    assert_contains(run(1, "cat m.ply | ztile prepare -"), "only a regular file");
    assert_contains(run(1, "ztile prepare - --cache . < m.ply"), "only a regular file");
    assert_contains(run(1, "ztile info /dev/zero"), "not a regular file");
}

static void a_gzipped_model_names_its_picture_and_has_a_cache(void **state) {
    (void)state;
    run(0, "ztile generate surface --triangles 20000 -o scan.ply");
    run(0, "ztile render scan.ply -o file.png" SMALL "&& gzip scan.ply");
    run(0, "ztile render scan.ply.gz" SMALL);
    assert_same_files("file.png", "scan.png");
    run(0, "ztile prepare scan.ply.gz");
    /* With its size and time kept, only the cache can still give the model. */
    run(0, "cp -p scan.ply.gz old && tr '\\0' x < old > scan.ply.gz && touch -r old scan.ply.gz");
    run(0, "rm scan.png && ztile render scan.ply.gz" SMALL);
    assert_same_files("file.png", "scan.png");
    /* A pipe in its place is read, and nothing is said of the cache. */
    assert_null(strstr(run(0, "rm scan.ply.gz && mkfifo scan.ply.gz; cat old > scan.ply.gz & "
                              "ztile render scan.ply.gz" SMALL),
                       "warning"));
}

static void a_piped_model_reaches_only_the_asset_folders(void **state) {
    (void)state;
    write_text("m.obj", "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\n");
    write_text("m.mtl", "newmtl a\n");
    assert_contains(run(0, "cat m.obj | ztile info -"), "--assets");
    assert_contains(run(0, "ztile info - < m.obj"), "--assets");
    assert_contains(run(0, "sed s,m.mtl,/dev/null, m.obj | ztile info -"), "--assets");
    assert_null(strstr(run(0, "cat m.obj | ztile info - --assets ."), "warning"));
    run(0, "mkdir maps && mv m.mtl maps");
    assert_null(strstr(run(0, "cat m.obj | ztile info - --assets maps"), "warning"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_pipe_gives_the_same_image_as_the_file),
        scratch_test(a_gzipped_model_names_its_picture_and_has_a_cache),
        scratch_test(a_piped_model_reaches_only_the_asset_folders)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
