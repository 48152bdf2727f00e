/* Draws a model that lies about the origin with a shader of its own: toon MODEL IMAGE. */
#include <stdio.h>
#include <ztile/io.h>
#include <ztile/ztile.h>

enum { WIDTH = 960, HEIGHT = 720 };

/* Three flat bands of light, and ink where the surface turns away from the eye. */
static void toon(void *context, const zt_fragments *f) {
    const double *eye = context;
    for (int i = 0; i < f->count; i++) {
        double facing = 0, squared_distance = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double to_eye = eye[axis] - f->positions[axis][i];
            facing += to_eye * f->normals[axis][i];
            squared_distance += to_eye * to_eye;
        }
        const float light = 0.8f * f->normals[1][i] + 0.6f * f->normals[2][i];
        const float band = light > 0.7f ? 1.5f : light > 0.2f ? 0.9f : 0.4f;
        for (int channel = 0; channel < 3; channel++)
            f->colors[channel][i] *= facing * facing < 0.1 * squared_distance ? 0.02f : band;
    }
}

int main(int argc, char **argv) {
    static uint8_t color[HEIGHT][WIDTH][4];
    zt_view_desc view = {.width = WIDTH, .height = HEIGHT, .eye = {0, 1, 3}};
    zt_frame_desc frame = {.samples = 4, .shader = {toon, view.eye}};
    const zt_image_file_desc file = {.image.pixels = color, .width = WIDTH, .height = HEIGHT};
    zt_error error = {.message = "usage: toon MODEL IMAGE"};
    zt_model *model = NULL;
    zt_scene *scene = NULL;
    zt_renderer *renderer = NULL;
    const bool failed =
        argc != 3 || zt_model_load(argv[1], NULL, &model, &error) ||
        zt_scene_create(&scene, &error) || zt_model_add_to_scene(model, scene, &error) ||
        zt_scene_add_missing_normals(scene, NULL, &error) ||
        zt_camera_look_at(&view, &frame.camera, &error) ||
        zt_renderer_create(NULL, &renderer, &error) ||
        zt_render(renderer, scene, &frame, &(zt_images){.color = file.image}, &error) ||
        zt_write_image(argv[2], &file, &error);
    if (failed)
        (void)fprintf(stderr, "%s\n", error.message);
    zt_renderer_destroy(renderer);
    zt_scene_destroy(scene);
    zt_model_destroy(model);
    return failed;
}
