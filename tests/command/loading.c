/* What the commands let a model read, and the files that it names. */
#include "tests/command/shell.h"

#include <math.h>

static const char *const commands[] = {"render" SMALL, "compare" SMALL, "draw --style facets",
                                       "profile --frames 1 --isa scalar" SMALL};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

/* upload/m.obj, with this statement in its material, and an opaque picture at `texture`. */
static void write_model(const char *statement, const char *texture) {
    write_cube("cube.obj", 0, 0, 0, 1, 0);
    run(0, "mkdir -p upload maps other && ztile render cube.obj --size 256x256 -o %s", texture);
    write_text("upload/m.obj",
               "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n");
    write_text("upload/m.mtl", "newmtl a\n%s\n", statement);
}

static void assets_widen_a_models_reach(void **state) {
    (void)state;
    write_model("map_Kd ../maps/t.png", "maps/t.png");
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        assert_contains(run(0, "ztile %s upload/m.obj --assets other", commands[i]), "--assets");
        assert_null(strstr(
            run(0, "ztile %s upload/m.obj --assets maps --assets other", commands[i]), "warning"));
    }
    run(0, "mv upload/m.mtl maps && sed -i 's|m.mtl|../maps/m.mtl|' upload/m.obj");
    assert_contains(run(0, "ztile info upload/m.obj"), "--assets");
    assert_null(strstr(run(0, "ztile info upload/m.obj --assets maps"), "warning"));
    assert_contains(run(1, "ztile info upload/m.obj --assets cube.obj"), "takes a folder");
}

static void texture_memory_limits_only_the_textures_in_use(void **state) {
    (void)state;
    /* The texture takes more than 256K and less than 512K. */
    write_model("map_Kd t.png", "upload/t.png");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        run(1, "ztile %s upload/m.obj --texture-memory 200K", commands[i]);
    static const char *const enough[] = {"600000", "600k", "0.6M", "1MB", "1GiB"};
    for (size_t i = 0; i < sizeof enough / sizeof *enough; i++)
        run(0, "ztile render upload/m.obj --texture-memory %s" SMALL, enough[i]);
    static const char *const no_size[] = {"0", "-1G", "G", "4X", "4Gi", "1e30", "''"};
    for (size_t i = 0; i < sizeof no_size / sizeof *no_size; i++)
        assert_contains(run(2, "ztile info upload/m.obj --texture-memory %s", no_size[i]), "384M");

    write_text("old.png", "replaced");
    static const char *const without_color[] = {"render --depth old.png", "render --show ids",
                                                "render --normals n.npy",
                                                "profile --images depth --frames 1", "draw"};
    for (size_t i = 0; i < sizeof without_color / sizeof *without_color; i++)
        run(0, "ztile %s upload/m.obj --texture-memory 1" SMALL, without_color[i]);
}

static void uvs_are_drawn_without_the_textures(void **state) {
    (void)state;
    write_model("map_Kd -s 2 3 t.png", "upload/t.png");
    run(0, "ztile render upload/m.obj --uvs alone.npy --texture-memory 1" SMALL);
    run(0, "ztile render upload/m.obj --uvs with.npy -o a.png" SMALL);
    run(0, "ztile render cube.obj --uvs none.npy" SMALL);
    run(0, "cmp alone.npy with.npy && ! cmp alone.npy none.npy");
}

static void texture_memory_is_shared_by_all_the_models(void **state) {
    (void)state;
    write_model("map_Kd t.png", "upload/t.png");
    run(0, "ztile render upload/m.obj cube.obj upload/m.obj --texture-memory 1M" SMALL);
    assert_contains(run(1, "ztile render upload/m.obj upload/m.obj --texture-memory 600K" SMALL),
                    "earlier models");
}

static void a_normal_image_has_the_files_normals_without_colour_too(void **state) {
    (void)state;
    /* Each is a triangle that faces +z, with normals along (0.6, 0, 0.8). */
    write_text("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn .6 0 .8\nf 1//1 2//1 3//1\n");
    static const char body[] = "0 0 0 .6 0 .8\n1 0 0 .6 0 .8\n0 1 0 .6 0 .8\n3 0 1 2\n";
    write_text("m.off", "NOFF\n3 1 0\n%s", body);
    write_text("m.ply",
               "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\n"
               "property float y\nproperty float z\nproperty float nx\nproperty float ny\n"
               "property float nz\nelement face 1\nproperty list uchar int vertex_indices\n"
               "end_header\n%s",
               body);
    write_text("m.x", "xof 0303txt 0032\nMesh {3;0;0;0;,1;0;0;,0;1;0;;1;3;0,1,2;;\n"
                      "MeshNormals {1;0.6;0;-0.8;;1;3;0,0,0;;}}\n");
    static const char *const models[] = {"m.obj", "m.off", "m.ply", "m.x"};
    for (size_t i = 0; i < sizeof models / sizeof *models; i++) {
        run(0, "ztile render %s --normals n.npy --eye .3,.3,3 --target .3,.3,0" SMALL, models[i]);
        const float(*normals)[WIDTH][3] = read_npy("n.npy", "f4", "48, 64, 3");
        assert_float_equal(fabsf(normals[HEIGHT / 2][WIDTH / 2][0]), 0.6F, 1e-3F);
    }
}

static void a_file_that_a_model_names_is_spared_though_never_opened(void **state) {
    (void)state;
    write_model("map_Bump b.png", "upload/b.png");
    run(0, "ztile render upload/m.obj -o upload/b.png" SMALL);
    write_text("upload/b.png", "kept");
    run(0, "ln upload/b.png hard.svg && ln -s upload/b.png soft.html");
    static const char *const lines[] = {"render -o upload/b.png", "render --depth upload/b.png",
                                        "compare -o upload/b.png", "draw -o hard.svg",
                                        "profile -o soft.html"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        assert_contains(run(1, "ztile %s upload/m.obj" SMALL, lines[i]), "would replace");
    assert_string_equal(read_bytes("upload/b.png", NULL), "kept");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(assets_widen_a_models_reach),
        scratch_test(texture_memory_limits_only_the_textures_in_use),
        scratch_test(uvs_are_drawn_without_the_textures),
        scratch_test(texture_memory_is_shared_by_all_the_models),
        scratch_test(a_normal_image_has_the_files_normals_without_colour_too),
        scratch_test(a_file_that_a_model_names_is_spared_though_never_opened)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
