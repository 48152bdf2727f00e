/* A cache changes no byte of any output. */
#include "tests/cache/models.h"

#include <unistd.h>

static void every_layout_of_ply_is_the_same_from_a_cache_made_out_of_core(void **state) {
    (void)state;
    static const ply_layout layouts[] = {{0},
                                         {.colors = true},
                                         {.normals = true, .short_indices = true},
                                         {.big_endian = true, .quads = true, .colors = true},
                                         {.doubles = true, .corner_uvs = true}};
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        write_hills("m.ply", 150, layouts[i]);
        run(0, "ztile prepare m.ply --memory 1");
        assert_cache_changes_nothing("m.ply");
    }
    run(0, "ztile generate random --triangles 30k --size 0.1 --shuffle -o m.ply && "
           "ztile prepare m.ply --memory 1");
    assert_cache_changes_nothing("m.ply --orbit 3");
}

/* The third vertex is far out, and only a triangle that is never drawn uses it. */
static void write_models(void) {
    copy_lantern(".");
    write_cube("cube.obj", 1, 0, 0, 1, 2);
    write_text("holes.obj", "v nan 0 0\nv 0 0 0\nv -3 2 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 2 4 5\n");
    write_text("part.stl", "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\n"
                           "vertex 0 1 1\nendloop\nendfacet\nendsolid\n");
    run(0, "ztile prepare lantern.obj cube.obj holes.obj part.stl");
}

static void so_is_every_view_method_and_mix_of_models(void **state) {
    (void)state;
    write_models();
    write_square("uncached.obj", 0, -1, 3);
    static const char *const lines[] = {"lantern.obj",
                                        "holes.obj",
                                        "part.stl --ortho 3",
                                        "lantern.obj cube.obj --orbit 3 --shading flat",
                                        "uncached.obj lantern.obj --samples 8",
                                        "lantern.obj --method raycast",
                                        "lantern.obj --method painter",
                                        "cube.obj holes.obj --method priority"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        assert_cache_changes_nothing(lines[i]);
}

static void so_are_the_other_commands(void **state) {
    (void)state;
    write_models();
    static const char *const lines[] = {"ztile info lantern.obj",
                                        "ztile info holes.obj",
                                        "ztile info part.stl",
                                        "ztile render lantern.obj --depth -",
                                        "ztile draw lantern.obj cube.obj -o -",
                                        "ztile draw lantern.obj --style facets -o -"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        run(0, "%s > with && %s --no-cache > without", lines[i], lines[i]);
        assert_same_files("with", "without");
    }
    assert_contains(run(0, "ztile profile cube.obj --frames 1" SMALL), "prepared");
}

/* The model keeps its size and time, so the cache still passes for fresh. */
static void a_picture_from_a_cache_reads_nothing_of_the_model(void **state) {
    (void)state;
    for (int colors = 0; colors < 2; colors++) {
        write_hills("m.ply", 50, (ply_layout){.colors = colors});
        run(0, "ztile prepare m.ply && ztile render m.ply -o before.png && touch -r m.ply time && "
               "head -c $(wc -c < m.ply) /dev/zero > zeros && cp zeros m.ply && touch -r time "
               "m.ply && "
               "ztile render m.ply -o after.png");
        assert_same_files("before.png", "after.png");
        run(1, "ztile render m.ply --no-cache");
    }
}

static void real_files_are_the_same_from_their_caches(void **state) {
    (void)state;
    if (access(ZTILE_SHARED_DIR "/formats", R_OK))
        skip();
    run(0, "same() { ztile render \"$@\" --size 96x96 -o a.png --normals a.npy --cache caches && "
           "ztile render \"$@\" --size 96x96 -o b.png --normals b.npy && cmp a.png b.png && cmp "
           "a.npy b.npy; }; "
           "count=0; for file in $(find '" ZTILE_SHARED_DIR "/formats/' -size -300k -type f); do "
           "ztile prepare \"$file\" --cache caches 2>/dev/null || continue; count=$((count + 1)); "
           "same \"$file\" 2> said && grep -q cached said || { echo \"$file\"; exit 1; }; done; "
           "test $count -gt 40");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(every_layout_of_ply_is_the_same_from_a_cache_made_out_of_core),
        scratch_test(so_is_every_view_method_and_mix_of_models),
        scratch_test(so_are_the_other_commands),
        scratch_test(a_picture_from_a_cache_reads_nothing_of_the_model),
        scratch_test(real_files_are_the_same_from_their_caches)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
