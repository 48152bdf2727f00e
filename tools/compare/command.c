/* ztile compare: the five hidden-surface methods on one sheet, each held to the z-buffer. */
#include "commands.h"
#include "compare/sheet.h"
#include "shared/images.h"
#include "shared/messages.h"
#include "shared/models.h"
#include "shared/pixels.h"

#include <stdio.h>
#include <string.h>
#include <ztile/io.h>
#include <ztile/profile.h>

enum { PANEL_WIDTH = 400, PANEL_HEIGHT = 400 };
enum { COMPARED_IMAGES = ZT_IMAGE_DEPTH | ZT_IMAGE_IDS | ZT_IMAGE_INSTANCES };

typedef struct compare_job {
    view_options view;
    const char *output;
    char default_output[PATH_MAX];
    loaded_scene loaded;
    zt_frame_desc frame;
    zt_effects_desc effects;
    zt_images truth, drawn; /* by the z-buffer, and by the method in hand */
    uint8_t *wrong;         /* 1 for each pixel at which those two disagree */
    sheet sheet;
    FILE *table;
} compare_job;

#define AT(field) .offset = offsetof(compare_job, field)

static const option_spec output_options[] = {
    {"output", "IMAGE", "the sheet (default: MODEL-methods.png)", OPTION_PATH, AT(output)}, {0}};

static int read_options(compare_job *job, int argc, char **argv, operands *models) {
    job->view = default_view_options();
    const command_line line = {
        .usage = "ztile compare MODEL... [-o sheet.png] [options]",
        .about = "Draws with all five methods, side by side, marks in red where each differs from "
                 "the\nz-buffer, and prints each one's time, memory and wrong pixels. --size is "
                 "that of\none panel, and 400x400 by default.",
        .groups = (const option_group[]){{"Output", output_options, job},
                                         {"Models", placing_options, job},
                                         {"Camera", camera_options, &job->view},
                                         {"Colour", color_options, &job->view},
                                         {"Lighting", lighting_options, &job->view.look},
                                         {"Effects", effect_options, &job->view.look},
                                         {"Loading", loading_options, &job->view},
                                         {"Cache", cache_options, &job->view},
                                         {"Speed", renderer_options, &job->view},
                                         {"Tiles", tile_options, &job->view},
                                         {0}},
        .operand = "MODEL"};
    int status = parse_view_command(&line, argc, argv, &job->view, models);
    if (status)
        return status;
    if (!job->view.size[0])
        memcpy(job->view.size, (int[]){PANEL_WIDTH, PANEL_HEIGHT}, sizeof job->view.size);
    zt_error error;
    if (job->output && zt_image_check_path(job->output, ZT_PIXEL_COLOR, &error))
        return usage_error("%s", error.message);
    status = start_sheet(&job->sheet, ZT_METHOD_COUNT, job->view.size[0], job->view.size[1]);
    if (status || job->output)
        return status;
    name_after_model(models->words[0], "-methods.png", job->default_output);
    job->output = job->default_output;
    return check_default_name(job->output);
}

/* What each method draws besides the colour, which goes straight into its panel. */
static unsigned drawn_images(const compare_job *job) {
    const zt_frame_desc frame = describe_frame(&job->view, &(zt_camera){0});
    return COMPARED_IMAGES | (zt_effects_inputs(&frame, &job->effects) & ~(unsigned)ZT_IMAGE_COLOR);
}

/* A method that refuses the scene leaves its panel empty, and the others still have their turn. */
static int try_method(compare_job *job, zt_renderer *renderer, zt_method method) {
    const char *name = zt_method_name(method);
    job->frame.method = method;
    zt_images drawn = job->drawn;
    drawn.color = panel_image(&job->sheet, (int)method);
    zt_error error;
    const double start_ms = now_ms();
    const zt_status status = zt_render(renderer, job->loaded.scene, &job->frame, &drawn, &error);
    const double elapsed_ms = now_ms() - start_ms;
    if (status == ZT_ERROR_LIMIT || status == ZT_ERROR_UNSUPPORTED) {
        (void)fprintf(job->table, "%-10s refused: %s\n", name, error.message);
        label_panel(&job->sheet, (int)method, name, "refused");
        return 0;
    }
    if (status)
        return checked(status, &error);
    size_t wrong;
    if (zt_images_compare(job->loaded.scene, &job->frame.camera, &job->truth, &job->drawn,
                          job->wrong, &wrong, &error))
        return input_error("%s", error.message);
    const size_t method_bytes = zt_renderer_profile(renderer)->method_bytes;
    job->effects.scene = job->loaded.scene;
    if (zt_apply_effects(renderer, &job->frame, &job->effects, &drawn, &error))
        return input_error("%s", error.message);
    mark_pixels(&job->sheet, (int)method, job->wrong);
    (void)fprintf(job->table, "%-10s %10.2f %14zu %14zu\n", name, elapsed_ms, method_bytes, wrong);
    char remark[64] = "the reference";
    if (method != ZT_METHOD_ZBUFFER)
        (void)snprintf(remark, sizeof remark, "%zu wrong pixel%s", wrong, wrong == 1 ? "" : "s");
    label_panel(&job->sheet, (int)method, name, remark);
    return 0;
}

static int try_methods(compare_job *job) {
    const size_t count = pixel_count(&job->frame.camera);
    job->wrong = allocate_pixels(count, 1);
    if (!job->wrong)
        return out_of_memory();
    if (reserve_images(&job->truth, COMPARED_IMAGES, count, 1) ||
        reserve_images(&job->drawn, drawn_images(job), count, job->frame.samples))
        return EXIT_BAD_INPUT;
    job->table = stream_for_text(&job->output, 1);
    zt_error error;
    zt_renderer *renderer = NULL;
    int status = checked(zt_renderer_create(&job->view.renderer, &renderer, &error), &error);
    /* This untimed frame also starts the threads and touches the memory that all methods use. */
    if (!status)
        status = checked(zt_render(renderer, job->loaded.scene, &job->frame, &job->truth, &error),
                         &error);
    if (!status) {
        warn_if_empty(job->loaded.scene, &job->frame, &job->truth, &job->view);
        (void)fprintf(job->table, "%-10s %10s %14s %14s\n", "method", "time (ms)", "memory (bytes)",
                      "wrong pixels");
    }
    for (int method = 0; method < ZT_METHOD_COUNT && !status; method++)
        status = try_method(job, renderer, (zt_method)method);
    zt_renderer_destroy(renderer);
    return status ? status : flush_standard_output();
}

int compare_command(int argc, char **argv) {
    compare_job job = {0};
    operands models;
    int status = read_options(&job, argc, argv, &models);
    job.effects = describe_effects(&job.view.look, ZT_SHOW_COLOR);
    const scene_needs needs = needs_for(&job.view, ZT_IMAGE_COLOR | drawn_images(&job));
    if (!status)
        status = load_view(models, needs, &job.view, &job.output, 1, &job.loaded, &job.frame);
    if (!status)
        status = prepare_scene(&job.loaded, &job.view, &job.frame, 1);
    if (!status)
        status = try_methods(&job);
    if (!status)
        status = write_sheet(&job.sheet, job.output);
    release_images(&job.truth);
    release_images(&job.drawn);
    free(job.wrong);
    free(job.sheet.pixels);
    release_scene(&job.loaded);
    return status;
}
