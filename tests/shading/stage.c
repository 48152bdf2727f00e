/* Small scenes for the shading tests, and the pictures of them. */
#include "stage.h"

zt_mesh *stage_add(stage *s, zt_mesh_desc desc, const double transform[12]) {
    assert_true(s->count < STAGE_MESHES);
    if (!s->scene)
        assert_int_equal(zt_scene_create(&s->scene, NULL), ZT_OK);
    assert_int_equal(zt_mesh_create(&desc, &s->meshes[s->count], NULL), ZT_OK);
    assert_int_equal(zt_scene_add(s->scene, s->meshes[s->count], transform, NULL), ZT_OK);
    return s->meshes[s->count++];
}

void stage_clear(stage *s) {
    zt_scene_destroy(s->scene);
    while (s->count)
        zt_mesh_destroy(s->meshes[--s->count]);
    s->scene = NULL;
}

void stage_add_card(stage *s, const zt_material *material, double left, double top, double right,
                    double bottom, double depth) {
    static const float corners[4][3] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}};
    static const uint16_t indices[6] = {0, 1, 2, 0, 2, 3};
    const double transform[12] = {right - left, 0, 0, left, 0,    bottom - top, 0,
                                  top,          0, 0, 1,    depth};
    stage_add(s,
              (zt_mesh_desc){.positions = corners,
                             .vertex_count = 4,
                             .indices = indices,
                             .index_type = ZT_INDEX_UINT16,
                             .triangle_count = 2,
                             .uvs = {.values = corners, .stride = sizeof *corners},
                             .materials = material,
                             .material_count = 1},
              transform);
}

zt_frame_desc flat_frame(int width, int height) {
    return (zt_frame_desc){.camera = {.width = width,
                                      .height = height,
                                      .projection = ZT_ORTHOGRAPHIC,
                                      .pose = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0},
                                      .fx = 1,
                                      .fy = 1},
                           .samples = 1};
}

static void *unwritten(size_t bytes) {
    void *memory = malloc(bytes);
    if (!memory)
        abort();
    return memset(memory, 0xA5, bytes);
}

picture take_picture(const stage *s, zt_frame_desc frame, const zt_renderer_desc *renderer) {
    const size_t pixels = (size_t)frame.camera.width * (size_t)frame.camera.height;
    const size_t samples = pixels * (size_t)frame.samples;
    const picture p = {.width = frame.camera.width,
                       .height = frame.camera.height,
                       .samples = frame.samples,
                       .color = unwritten(4 * pixels),
                       .sample_colors = unwritten(8 * samples),
                       .sample_keys = unwritten(4 * samples),
                       .ids = unwritten(4 * pixels),
                       .instances = unwritten(4 * pixels),
                       .normals = unwritten(12 * pixels),
                       .barycentrics = unwritten(12 * pixels)};
    const zt_images alone = {.color.pixels = p.color};
    const zt_images together = {.color.pixels = unwritten(4 * pixels),
                                .sample_colors.pixels = p.sample_colors,
                                .sample_keys.pixels = p.sample_keys,
                                .ids.pixels = p.ids,
                                .instances.pixels = p.instances,
                                .normals.pixels = p.normals,
                                .barycentrics.pixels = p.barycentrics};
    zt_renderer *drawing;
    assert_int_equal(zt_renderer_create(renderer, &drawing, NULL), ZT_OK);
    assert_int_equal(zt_render(drawing, s->scene, &frame, &alone, NULL), ZT_OK);
    assert_int_equal(zt_render(drawing, s->scene, &frame, &together, NULL), ZT_OK);
    assert_memory_equal(together.color.pixels, p.color, 4 * pixels);
    memset(together.color.pixels, 0, 4 * pixels);
    assert_int_equal(
        zt_resolve_samples(drawing, &frame, together.sample_colors, together.color, NULL), ZT_OK);
    assert_memory_equal(together.color.pixels, p.color, 4 * pixels);
    zt_renderer_destroy(drawing);
    free(together.color.pixels);
    return p;
}

void picture_free(picture *p) {
    void *const images[] = {p->color,     p->sample_colors, p->sample_keys, p->ids,
                            p->instances, p->normals,       p->barycentrics};
    for (size_t i = 0; i < COUNT(images); i++)
        free(images[i]);
    *p = (picture){0};
}

double albedo_of(uint16_t value, int channel) {
    static uint16_t lit[2][4];
    if (!lit[1][0]) {
        const zt_material shades[2] = {{.base_color = {0, 0, 0, 1}}, {.base_color = {1, 1, 1, 1}}};
        stage s = {0};
        stage_add_card(&s, &shades[0], 0, 0, 1, 1, 1);
        stage_add_card(&s, &shades[1], 1, 0, 2, 1, 1);
        picture p = take_picture(&s, flat_frame(2, 1), NULL);
        memcpy(lit, p.sample_colors, sizeof lit);
        picture_free(&p);
        stage_clear(&s);
    }
    assert_in_range(lit[1][channel], 30000, 65534);
    return (double)(value - lit[0][channel]) / (lit[1][channel] - lit[0][channel]);
}

void check_near(double value, double expected, double tolerance, const char *what, int line) {
    if (!(fabs(value - expected) <= tolerance))
        fail_msg("line %d: %s is %.9g, and not within %g of %.9g", line, what, value, tolerance,
                 expected);
}

double random_between(uint64_t *state, double low, double high) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)(*state >> 11) * 0x1p-53;
}

double srgb_to_linear(double code) {
    return code <= 0.04045 * 255 ? code / 255 / 12.92 : pow((code / 255 + 0.055) / 1.055, 2.4);
}

double linear_to_srgb(double linear) {
    return 255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055);
}
