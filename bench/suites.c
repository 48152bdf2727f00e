/* The suites. A scene's benchmarks stand together, so that it is made only once. */
#include "suites.h"

#include "harness/failure.h"
#include "peers/picture.h"
#include "scenes/files.h"
#include "scenes/recipes.h"
#include "shared/messages.h"

#include <stdlib.h>

typedef struct scene_plan {
    frame_plan frames;
    bool loading, own_file, memory, preparing, normals, writing, drawings, effects;
    int turntable_views; /* 0 for no commands */
} scene_plan;

typedef struct suite {
    const suite_options *options;
    int status;
} suite;

static int save_picture(const recipe *scene, const char *folder) {
    zt_error error;
    fixture *setup;
    picture drawn = {0};
    char *path = format_text("%s/%s.png", folder, scene->name);
    zt_status status = fixture_enter(scene, &setup, &error);
    if (!status)
        status = draw_first_view(setup, true, &drawn, &error);
    const zt_image_file_desc desc = {
        .image.pixels = drawn.color, .width = drawn.width, .height = drawn.height};
    if (!status)
        status = zt_write_image(path, &desc, &error);
    if (!status)
        say("%s: %.0f triangles", path, fixture_triangles(setup));
    picture_destroy(&drawn);
    free(path);
    return checked(status, &error);
}

static void add_scene(suite *to, recipe scene, scene_plan plan) {
    if (to->options->picture_folder) {
        if (!to->status)
            to->status = save_picture(&scene, to->options->picture_folder);
        return;
    }
    if (plan.loading)
        add_loading(&scene);
    if (plan.own_file)
        add_loading_own_file(&scene);
    if (plan.memory)
        add_memory(&scene);
    if (plan.preparing)
        add_preparing(&scene);
    add_frames(&scene, plan.frames, &to->options->view);
    if (plan.drawings)
        add_drawings(&scene);
    if (plan.normals)
        add_normals(&scene);
    if (plan.effects)
        add_effects(&scene);
    if (plan.writing)
        add_writing(&scene);
    if (plan.turntable_views)
        add_commands(&scene, plan.turntable_views);
}

static const frame_plan thorough = {
    .isas = true, .threads = true, .raycast = true, .ordered = true, .color_samples = 4};

static void add_given(suite *to) {
    const suite_options *options = to->options;
    scene_plan plan = {.frames = thorough, .own_file = true, .preparing = true};
    plan.frames.color_samples = describe_frame(&options->view, &(zt_camera){0}).samples;
    const recipe scene = given_recipe(options->models, &options->view);
    /* A bad model should be reported once and at once, and not by every benchmark. */
    zt_error error;
    fixture *setup;
    if (fixture_enter(&scene, &setup, &error))
        to->status = *error.message ? checked(error.status, &error) : EXIT_BAD_INPUT;
    else
        plan.frames.no_stream = fixture_triangles(setup) > MOST_TRIANGLES_TO_STREAM;
    plan.frames.ordered = !plan.frames.no_stream;
    add_scene(to, scene, plan);
}

static void add_standard(suite *to) {
    frame_plan full = thorough;
    full.unculled = true;
    frame_plan with_priority = full;
    with_priority.priority = true;
    const scene_plan plans[STANDARD_COUNT] = {
        [BUNNY] = {.frames = with_priority, .drawings = true, .own_file = true, .preparing = true},
        [DRAGON] = {.frames = full,
                    .drawings = true,
                    .loading = true,
                    .memory = true,
                    .preparing = true,
                    .normals = true,
                    .effects = true,
                    .writing = true,
                    .turntable_views = 100},
        [SPONZA] = {.frames = with_priority,
                    .drawings = true,
                    .effects = true,
                    .own_file = true,
                    .preparing = true},
        [DRAGON_14M] =
            {.frames = {.isas = true, .threads = true, .raycast = true, .unculled = true},
             .memory = true,
             .preparing = true},
        [HERD] = {.frames = {.no_stream = true, .isas = true, .threads = true, .raycast = true}}};
    for (standard_scene which = 0; which < STANDARD_COUNT && !to->status; which++) {
        const recipe scene = standard_recipe(which, to->options->standard_folder);
        char *path = format_text("%s/%s", scene.folder, scene.file);
        if (file_bytes(path) == 0)
            to->status = input_error("--standard: %s is missing or empty", path);
        else
            add_scene(to, scene, plans[which]);
        free(path);
    }
}

static void add_workloads(suite *to) {
    for (const recipe *scene = workload_recipes; *scene->name; scene++)
        add_scene(to, *scene,
                  (scene_plan){.frames = {.threads = true, .raycast = true}, .preparing = true});
}

static void add_counted(suite *to, const char *prefix, size_t triangles, scene_plan plan) {
    char *name = triangles % 1000000 ? format_text("%s:%zuk", prefix, triangles / 1000)
                                     : format_text("%s:%zum", prefix, triangles / 1000000);
    add_scene(to, surface_recipe(name, triangles), plan);
    free(name);
}

static void add_sweeps(suite *to) {
    const scene_plan plain = {0};
    static const double sizes[] = {0.01, 0.1, 1, 10, 100, 1e3, 1e4, 1e5, 1920 * 1080};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        add_scene(to, size_recipe(sizes[i]), plain);

    /* Two of these show how the object-space methods grow at ten times the size. */
    for (size_t triangles = 1000; triangles <= 1000000; triangles *= 10) {
        const bool object_space = triangles == 10000 || triangles == 100000;
        add_counted(to, "count", triangles,
                    (scene_plan){.frames.priority = object_space, .drawings = object_space});
    }

    static const int resolutions[][2] = {{256, 144}, {640, 360}, {1280, 720}, {3840, 2160}};
    for (size_t i = 0; i < sizeof resolutions / sizeof *resolutions; i++) {
        recipe scene = surface_recipe("", 100000);
        scene.width = resolutions[i][0];
        scene.height = resolutions[i][1];
        snprintf(scene.name, sizeof scene.name, "resolution:%dx%d", scene.width, scene.height);
        add_scene(to, scene, plain);
    }

    for (int layers = 1; layers <= 16; layers *= 4) {
        add_scene(to, layers_recipe(layers, true), plain);
        if (layers > 1)
            add_scene(to, layers_recipe(layers, false), plain);
    }
}

static void add_generated(suite *to) {
    add_scene(to, surface_recipe("surface", 250000),
              (scene_plan){.frames = thorough,
                           .loading = true,
                           .preparing = true,
                           .normals = true,
                           .effects = true,
                           .writing = true,
                           .turntable_views = 10});
    add_sweeps(to);
    if (!to->options->picture_folder)
        add_kernel_benchmarks();
}

static void add_scale(suite *to) {
    static const int millions[] = {1, 4, 16, 50, 100, 200};
    for (size_t i = 0; i < sizeof millions / sizeof *millions; i++)
        if (millions[i] <= to->options->scale_millions)
            add_counted(to, "scale", (size_t)millions[i] * 1000000,
                        (scene_plan){.own_file = true, .memory = true, .preparing = true});
}

int add_suites(const suite_options *options) {
    suite all = {options, 0};
    if (options->models.count)
        add_given(&all);
    if (options->standard_folder)
        add_standard(&all);
    if (options->generated)
        add_generated(&all);
    if (options->generated || options->standard_folder)
        add_scene(&all, textured_recipe, (scene_plan){.frames.color_samples = 4});
    if (options->workloads)
        add_workloads(&all);
    add_scale(&all);
    return all.status;
}
