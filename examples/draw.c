/* Draws a model that lies about the origin: draw MODEL IMAGE. */
#include <stdio.h>
#include <ztile/io.h>
#include <ztile/ztile.h>

enum { WIDTH = 640, HEIGHT = 480 };

int main(int argc, char **argv) {
    static uint8_t color[HEIGHT][WIDTH][4];
    static float depth[HEIGHT][WIDTH];
    const zt_images images = {.color = {.pixels = color}, .depth = {.pixels = depth}};
    const zt_view_desc view = {.width = WIDTH, .height = HEIGHT, .eye = {0, 1, 3}};
    const zt_image_file_desc file = {.image = images.color, .width = WIDTH, .height = HEIGHT};
    zt_frame_desc frame = {.samples = 4};
    zt_error error = {.message = "usage: draw MODEL IMAGE"};
    zt_model *model = NULL;
    zt_scene *scene = NULL;
    zt_renderer *renderer = NULL;

    const bool failed = argc != 3 || zt_model_load(argv[1], NULL, &model, &error) ||
                        zt_scene_create(&scene, &error) ||
                        zt_model_add_to_scene(model, scene, &error) ||
                        zt_camera_look_at(&view, &frame.camera, &error) ||
                        zt_renderer_create(NULL, &renderer, &error) ||
                        zt_render(renderer, scene, &frame, &images, &error) ||
                        zt_write_image(argv[2], &file, &error);
    if (failed)
        (void)fprintf(stderr, "%s\n", error.message);
    else
        printf("depth at the centre: %g\n", depth[HEIGHT / 2][WIDTH / 2]);

    zt_renderer_destroy(renderer);
    zt_scene_destroy(scene);
    zt_model_destroy(model);
    return failed;
}
