/* Two frames drawn for the documents alone: a picture, and a fine map of overdraw. */
#include "page/measures.h"
#include "profile/documents.h"
#include "shared/pixels.h"

#include <math.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_image_write.h>

enum { LONGEST_PICTURE_SIDE = 1280 };

static void encode_base64(void *result, void *data, int size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *bytes = data;
    char *text = malloc((size_t)size / 3 * 4 + 4), *to = text;
    if (!text)
        return;
    for (int at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (int i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0);
        for (int i = 0; i < 4; i++)
            *to++ = (char)(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
    *(json_t **)result = json_stringn(text, (size_t)(to - text));
    free(text);
}

/* Destroy the renderer whatever the result. */
static int draw_once(const profile_setup *setup, const zt_renderer_desc *desc,
                     const zt_frame_desc *frame, const zt_images *images, zt_renderer **renderer) {
    const int status = create_renderer(desc, renderer);
    return status ? status : time_frame(setup, *renderer, frame, images, &(double){0});
}

static void shrink_to_fit(zt_camera *camera) {
    const double scale = fmin(1, LONGEST_PICTURE_SIDE / fmax(camera->width, camera->height));
    camera->width = (int)ceil(camera->width * scale);
    camera->height = (int)ceil(camera->height * scale);
    camera->fx *= scale;
    camera->fy *= scale;
    camera->cx *= scale;
    camera->cy *= scale;
}

int draw_picture(const profile_setup *setup, json_t **picture) {
    zt_error error;
    const zt_prepare_desc desc = {.threads = setup->view.renderer.threads};
    if (needs_for(&setup->view, ZT_IMAGE_COLOR).normals &&
        zt_scene_add_missing_normals(setup->loaded.scene, &desc, &error))
        return input_error("%s", error.message);
    zt_frame_desc frame = setup->frame;
    shrink_to_fit(&frame.camera);
    zt_effects_desc effects = describe_effects(&setup->view.look, ZT_SHOW_COLOR);
    effects.scene = setup->loaded.scene;
    zt_images images = {0};
    zt_renderer *renderer = NULL;
    int status = reserve_images(&images, ZT_IMAGE_COLOR | zt_effects_inputs(&frame, &effects),
                                pixel_count(&frame.camera), frame.samples);
    if (!status)
        status = draw_once(setup, &setup->view.renderer, &frame, &images, &renderer);
    if (!status)
        status = checked(zt_apply_effects(renderer, &frame, &effects, &images, &error), &error);
    zt_renderer_destroy(renderer);
    if (!status)
        (void)stbi_write_png_to_func(encode_base64, picture, frame.camera.width,
                                     frame.camera.height, 4, images.color.pixels, 0);
    release_images(&images);
    return status || *picture ? status : out_of_memory();
}

int measure_overdraw(const profile_setup *setup, json_t **overdraw) {
    if (casts_rays(setup)) {
        *overdraw = json_null();
        return 0;
    }
    zt_frame_desc frame = setup->frame;
    frame.measure = ZT_MEASURE_ALL;
    const size_t pixels = pixel_count(&frame.camera);
    zt_renderer_desc desc = setup->view.renderer;
    desc.tile_size = overdraw_tile_size(&frame.camera);
    const zt_images images = {.ids.pixels = allocate_pixels(pixels, sizeof(int32_t))};
    if (!images.ids.pixels)
        return out_of_memory();
    zt_renderer *renderer = NULL;
    const int status = draw_once(setup, &desc, &frame, &images, &renderer);
    if (!status)
        *overdraw =
            describe_overdraw(&frame.camera, zt_renderer_profile(renderer), images.ids.pixels);
    zt_renderer_destroy(renderer);
    free(images.ids.pixels);
    return status || *overdraw ? status : out_of_memory();
}
