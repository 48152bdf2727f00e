/* ztile-mpi gives the bytes of ztile, and ends when a rank fails. */
#include "tests/command/shell.h"

#include <unistd.h>

#define EVERY_OUTPUT                                                                               \
    " -o {name}.png --depth {name}-d.npy --ids {name}-i.npy --instances {name}-n.npy "             \
    "--normals {name}-v.npy --barycentrics {name}-b.npy "                                          \
    "--base-colors {name}-c.png --uvs {name}-u.npy --positions {name}-p.npy "

/* Open MPI keeps memory to the end, and by default lingers over a failed job. */
static const char *run_ranks(int status, const char *folder, int ranks, const char *arguments) {
    return run(status,
               "mkdir -p %s && cd %s && ASAN_OPTIONS=detect_leaks=0 OMP_NUM_THREADS=1 '%s' "
               "--oversubscribe %s --mca odls_base_sigkill_timeout 0 --mca pml ob1 "
               "--mca btl self,vader -n %d ztile-mpi render %s < /dev/null",
               folder, folder, ZTILE_MPIEXEC, geteuid() ? "" : "--allow-run-as-root", ranks,
               arguments);
}

static void assert_same_as_one_process(int ranks, const char *arguments) {
    run(0, "rm -rf one many && mkdir one && cd one && ztile render %s", arguments);
    run_ranks(0, "many", ranks, arguments);
    assert_string_not_equal(folder_listing("many"), "");
    run(0, "diff -r one many");
}

/* Parts that cross, and two that coincide, so that every sample of those is a tie. */
static void write_parts(void) {
    run(0, "ztile generate surface --triangles 900 -o 1.ply && cp 1.ply 4.ply && "
           "ztile generate random --triangles 300 --size 0.5 -o 3.ply");
    write_cube("2.obj", 0.7, 0, 0.3, 1, 0);
    write_square("5.obj", -1, 0, 2);
}

static void every_output_is_the_same_on_one_to_four_ranks(void **state) {
    (void)state;
    write_parts();
    for (int ranks = 1; ranks <= 4; ranks++)
        assert_same_as_one_process(ranks, "../?.* --size 301x250 --orbit 2" EVERY_OUTPUT);
}

static void each_part_comes_from_its_cache_if_it_has_one(void **state) {
    (void)state;
    write_parts();
    run(0, "mkdir one && cd one && ztile render ../?.* --size 99x80" EVERY_OUTPUT);
    /* The fourth part is ruined but keeps its size and time, so only its cache can serve. */
    run(0, "ztile prepare 1.ply 3.ply 4.ply 5.obj --cache caches && touch -r 4.ply time && "
           "printf junk | dd of=4.ply conv=notrunc && touch -r time 4.ply");
    run_ranks(0, "many", 3, "../?.* --size 99x80 --cache ../caches" EVERY_OUTPUT);
    run(0, "diff -r one many");
    run_ranks(0, "many", 3, "../?.* --size 99x80 --cache ../caches --stats s.json");
    assert_contains(read_bytes("many/s.json", NULL), "\"cached\"");
}

static void so_it_is_under_other_options_and_with_idle_ranks(void **state) {
    (void)state;
    write_parts();
    assert_same_as_one_process(3, "../?.* --samples 8 --background transparent --ortho 3 "
                                  "--path prepared --cull back" SMALL);
    assert_same_as_one_process(2, "../?.* --samples 1 --method raycast" SMALL EVERY_OUTPUT);
    assert_same_as_one_process(4, "../1.ply ../2.obj --show wireframe --shading flat" SMALL);
}

static void so_it_is_with_placed_parts_and_another_look(void **state) {
    (void)state;
    write_parts();
    assert_same_as_one_process(3, "../1.ply ../2.obj --transform 0,-1,0,1,1,0,0,0,0,0,2,0 ../2.obj "
                                  "--view iso --ortho fit --edges --color 200,90,40 --size 150x99");
    /* The STL has +Z up and the other part +Y, and each rank knows only its own. */
    write_text("z.stl", "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 2\nvertex 2 0 1\nvertex "
                        "0 2 1\nendloop\nendfacet\nendsolid\n");
    assert_same_as_one_process(2, "../z.stl ../2.obj --lighting world" SMALL);
    assert_same_as_one_process(2, "../z.stl --lighting world" SMALL);
}

static void with_each_the_ranks_share_the_models(void **state) {
    (void)state;
    write_parts();
    assert_same_as_one_process(3, "--each ../1.ply ../2.obj --sun 1,2,3" SMALL);
    assert_contains(run_ranks(1, "out", 2, "--each ../1.ply ../2.obj absent.obj ../5.obj" SMALL),
                    "1 of 4 models failed");
    assert_string_equal(folder_listing("out"), "1.png 2.png 5.png");
}

static void what_cannot_be_composited_is_refused_by_name(void **state) {
    (void)state;
    write_cube("solid.obj", 0, 0, 0, 1, 0);
    write_text("glass.obj", "mtllib glass.mtl\nv 0 0 1\nv 1 0 1\nv 0 1 1\nusemtl a\nf 1 2 3\n");
    write_text("glass.mtl", "newmtl a\nd 0.5\n");
    assert_contains(run_ranks(2, "out", 2, "../solid.obj --method painter"), "--method painter");
    assert_contains(run_ranks(2, "out", 2, "../solid.obj --sun 1,1,1"), "--sun");
    assert_contains(run_ranks(1, "out", 2, "../solid.obj ../glass.obj"), "glass.obj: blended");
    assert_string_equal(folder_listing("out"), "");
    assert_same_as_one_process(2, "../solid.obj ../glass.obj --depth d.npy" SMALL);
}

static void a_rank_that_fails_ends_the_job_with_its_message(void **state) {
    (void)state;
    write_cube("a.obj", 0, 0, 0, 1000, 0);
    assert_contains(run_ranks(1, "out", 3, "../a.obj ../a.obj absent.obj"), "absent.obj");
    assert_contains(run_ranks(1, "out", 2, "../a.obj ../a.obj --orbit 3 --depth {name}.png" SMALL),
                    "does not fit");
    assert_string_equal(folder_listing("out"), "");
}

static void a_view_is_empty_only_if_no_rank_sees_anything(void **state) {
    (void)state;
    write_square("behind.obj", 0, -2, 1);
    write_square("ahead.obj", 0, 2, 1);
    assert_null(
        strstr(run_ranks(0, "out", 2, "../behind.obj ../ahead.obj" OPENCV_CAMERA), "warning"));
    assert_contains(run_ranks(0, "out", 2, "../behind.obj ../ahead.obj --far 1" OPENCV_CAMERA),
                    "beyond the far");
}

static void a_default_name_spares_the_users_file(void **state) {
    (void)state;
    write_cube("m.obj", 0, 0, 0, 1, 0);
    write_text("m.png", "kept");
    assert_contains(run_ranks(1, ".", 2, "m.obj m.obj"), "with -o");
    assert_string_equal(read_bytes("m.png", NULL), "kept");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(every_output_is_the_same_on_one_to_four_ranks),
        scratch_test(each_part_comes_from_its_cache_if_it_has_one),
        scratch_test(so_it_is_under_other_options_and_with_idle_ranks),
        scratch_test(so_it_is_with_placed_parts_and_another_look),
        scratch_test(with_each_the_ranks_share_the_models),
        scratch_test(what_cannot_be_composited_is_refused_by_name),
        scratch_test(a_view_is_empty_only_if_no_rank_sees_anything),
        scratch_test(a_default_name_spares_the_users_file),
        scratch_test(a_rank_that_fails_ends_the_job_with_its_message)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
