/* PLY files that are drawn where they lie, and work in bounded memory. */
#include "base/machine.h"
#include "scene/mesh.h"
#include "tests/cache/models.h"

#include <ztile/io.h>

static zt_model *load(const char *path, zt_load_desc desc) {
    zt_model *model;
    assert_int_equal(zt_model_load(path, &desc, &model, NULL), ZT_OK);
    return model;
}

static const zt_mesh_desc *mesh_of(const zt_model *model) {
    return zt_mesh_describe(zt_model_mesh(model, 0));
}

static void *refuse(void *context, size_t bytes) {
    (void)context;
    (void)bytes;
    return NULL;
}

static void ignore(void *context, void *memory) {
    (void)context;
    (void)memory;
}

static void a_mapped_ply_needs_no_array_of_its_own(void **state) {
    (void)state;
    static const ply_layout layouts[] = {{0},
                                         {.colors = true, .normals = true},
                                         {.short_indices = true, .long_counts = true},
                                         {.corner_uvs = true, .edges_last = true},
                                         {.faces_first = true}};
    static const zt_allocator nothing = {refuse, ignore, NULL};
    write_hills("general.ply", 40, (ply_layout){.big_endian = true});
    zt_model *general = load("general.ply", (zt_load_desc){0});
    for (size_t i = 0; i < 2 * sizeof layouts / sizeof *layouts; i++) {
        write_hills("m.ply", 40, layouts[i / 2]);
        zt_model *model = load("m.ply", (zt_load_desc){.no_appearance = true,
                                                       .map = i % 2,
                                                       .allocator = i % 2 ? &nothing : NULL});
        /* Unless the caller opts in, nothing is read from the file after the load. */
        if (i % 2 == 0)
            run(0, "truncate -s 0 m.ply");
        assert_int_equal(mesh_of(model)->triangle_count, mesh_of(general)->triangle_count);
        for (size_t corner = 0; corner < 3 * mesh_of(model)->triangle_count; corner++) {
            const zt_vector a = zt_corner_position(mesh_of(model), corner);
            const zt_vector b = zt_corner_position(mesh_of(general), corner);
            assert_memory_equal(&a, &b, sizeof a);
        }
        zt_model_destroy(model);
    }
    zt_model_destroy(general);
}

static void a_mapped_ply_is_checked_like_any_other(void **state) {
    (void)state;
    write_hills("m.ply", 40, (ply_layout){0});
    size_t size;
    char *bytes = read_bytes("m.ply", &size);
    write_bytes("cut.ply", bytes, size - 5);
    assert_contains(run(1, "ztile render cut.ply --depth d.npy"), "cut off");
    bytes[size - 13 * 100 - 2] = 1;
    write_bytes("index.ply", bytes, size);
    assert_contains(run(1, "ztile render index.ply --depth d.npy"), "out of range");
}

/* The model is 76 MB and its cache twice that. A frame's bins take 64 MiB. */
static void a_model_larger_than_memory_is_generated_streamed_prepared_and_drawn(void **state) {
    (void)state;
#define SMALL_RUN " --threads 2 --size 64x48 "
    run(0, WITHIN_MEBIBYTES(32) "ztile generate surface --triangles 4M --threads 2 -o m.ply");
    run(0, WITHIN_MEBIBYTES(88) "ztile render m.ply" SMALL_RUN "--depth streamed.npy");
    run(0, WITHIN_MEBIBYTES(32) "ztile prepare m.ply --threads 2 --memory 16M");
    run(0, WITHIN_MEBIBYTES(88) "ztile render m.ply" SMALL_RUN "--depth cached.npy -o cached.png");
    run(0, "ztile render m.ply --no-cache" SMALL_RUN "-o whole.png");
    assert_same_files("streamed.npy", "cached.npy");
    assert_same_files("whole.png", "cached.png");
    assert_true(measure_coverage(read_depth("cached.npy"), WIDTH, HEIGHT).count > 1000);
    if (!*WITHIN_MEBIBYTES(32))
        return;
    const char *said = run(1, WITHIN_MEBIBYTES(32) "ztile render m.ply --no-cache" SMALL_RUN);
    assert_contains(said, "out of memory: wanted another ");
    assert_contains(said, " MiB; 'ztile prepare MODEL'");
}

static void a_ply_that_must_be_converted_is_prepared_in_bounded_memory_too(void **state) {
    (void)state;
    write_hills("m.ply", 1000,
                (ply_layout){.big_endian = true, .doubles = true, .quads = true, .colors = true});
    run(0, WITHIN_MEBIBYTES(32) "ztile prepare m.ply --threads 2 --memory 8M");
    assert_cache_changes_nothing("m.ply");
}

static void a_control_group_s_limit_is_read_in_both_versions(void **state) {
    (void)state;
    write_text("memory.max", "max\n");
    assert_true(isinf(zt_read_memory_limit(".")));
    write_text("memory.max", "402653184\n");
    assert_true(zt_read_memory_limit(".") == 402653184);
    run(0, "rm memory.max; echo 1048576 > memory.limit_in_bytes");
    assert_true(zt_read_memory_limit(".") == 1048576);
}

/* The first view's file is a pipe, which holds the command until the model has been cut. */
static void a_model_that_is_shortened_in_use_ends_the_command_with_a_message(void **state) {
    (void)state;
    write_hills("m.ply", 200, (ply_layout){0});
    assert_contains(
        run(1, "mkfifo 0.npy; timeout 60 sh -c '{ head -c 1; truncate -s 0 m.ply; cat; } < 0.npy' "
               "> /dev/null & ztile render m.ply --orbit 2 --path stream --threads 1 --depth "
               "{name}.npy"),
        "was shortened");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_mapped_ply_needs_no_array_of_its_own),
        scratch_test(a_mapped_ply_is_checked_like_any_other),
        scratch_test(a_model_larger_than_memory_is_generated_streamed_prepared_and_drawn),
        scratch_test(a_ply_that_must_be_converted_is_prepared_in_bounded_memory_too),
        scratch_test(a_control_group_s_limit_is_read_in_both_versions),
        scratch_test(a_model_that_is_shortened_in_use_ends_the_command_with_a_message)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
