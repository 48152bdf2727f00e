/* libFuzzer's target for the renderer's API: any floats, cameras, sizes and methods. Whatever the
 * scalar path draws from the stream, the widest one must draw too, streamed and prepared. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <ztile/ztile.h>

enum { MOST_VERTICES = 32, MOST_TRIANGLES = 160, MOST_SIDE = 80, PLANES = 10 };

typedef struct reader {
    const uint8_t *next, *end;
} reader;

/* Zeros follow the input's end. */
static uint8_t read_byte(reader *in) { return in->next < in->end ? *in->next++ : 0; }

static void read_bytes(reader *in, void *to, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)to)[i] = read_byte(in);
}

/* Mostly `usual` or near it, so that there is something to see, and otherwise anything at all. */
static double read_number(reader *in, double usual) {
    const uint8_t kind = read_byte(in);
    float single;
    double wide;
    switch (kind) {
    case 0:
        return usual;
    case 253:
        wide = (read_byte(in) - 128) / 64.0;
        return ldexp(wide, read_byte(in) - 128);
    case 254:
        read_bytes(in, &single, sizeof single);
        return single;
    case 255:
        read_bytes(in, &wide, sizeof wide);
        return wide;
    default:
        return usual + (kind - 128) / (kind % 2 ? 64.0 : 1024.0);
    }
}

static void read_transform(reader *in, double distance, double transform[12]) {
    for (int i = 0; i < 12; i++)
        transform[i] = read_number(in, i == 11 ? distance : i % 5 == 0);
}

static zt_frame_desc read_frame(reader *in) {
    zt_frame_desc frame = {0};
    zt_camera *camera = &frame.camera;
    camera->width = MOST_SIDE - read_byte(in) % MOST_SIDE;
    camera->height = MOST_SIDE - read_byte(in) % MOST_SIDE;
    const unsigned flags = read_byte(in);
    camera->projection = flags & 1;
    frame.front_face = flags >> 1 & 1;
    frame.shading = flags >> 2 & 1;
    frame.occlusion_queries = flags >> 3 & 1;
    frame.samples = (flags >> 4 & 3) == 3 ? 4 << (flags >> 6 & 1) : 1;
    frame.method = read_byte(in) % ZT_METHOD_COUNT;
    const unsigned look = read_byte(in);
    frame.cull = look % 4;
    frame.lighting = look / 4 % 3;
    frame.sun[look % 3] = look >= 224 ? -1 : 0;
    frame.measure = read_byte(in) % 3;
    camera->fx = 40 * read_number(in, 1);
    camera->fy = 40 * read_number(in, 1);
    camera->cx = camera->width * read_number(in, 0.5);
    camera->cy = camera->height * read_number(in, 0.5);
    camera->near_distance = read_number(in, 0);
    camera->far_distance = read_number(in, 0);
    if (flags >> 7) {
        camera->distortion.k1 = read_number(in, 0);
        camera->distortion.p1 = read_number(in, 0);
        camera->distortion.k4 = read_number(in, 0);
    }
    read_transform(in, 2, camera->pose);
    return frame;
}

typedef struct outcome {
    zt_status status;
    uint32_t words[PLANES * MOST_SIDE * MOST_SIDE];
} outcome;

static void draw(zt_renderer *renderer, const zt_scene *scene, const zt_frame_desc *frame,
                 outcome *out) {
    memset(out, 0, sizeof *out);
    const int pixels = frame->camera.width * frame->camera.height;
    const zt_images images = {.ids.pixels = out->words,
                              .instances.pixels = out->words + pixels,
                              .depth.pixels = out->words + 2 * pixels,
                              .color.pixels = out->words + 3 * pixels,
                              .normals.pixels = out->words + 4 * pixels,
                              .barycentrics.pixels = out->words + 7 * pixels};
    out->status = zt_render(renderer, scene, frame, &images, NULL);
}

static void draw_every_way(zt_scene *scene, const zt_frame_desc *frame, const zt_bounds *box) {
    static zt_renderer *scalar, *widest;
    static outcome expected, got;
    const zt_renderer_desc plain = {.isa = ZT_ISA_SCALAR, .threads = 1, .no_hiz = true};
    const zt_renderer_desc cramped = {.threads = 1, .tile_size = 32, .bin_bytes = 1};
    if (!scalar &&
        (zt_renderer_create(&plain, &scalar, NULL) || zt_renderer_create(&cramped, &widest, NULL)))
        abort();
    draw(scalar, scene, frame, &expected);
    for (int prepared = 0; prepared < 2; prepared++) {
        if (prepared && zt_scene_prepare(scene, &(zt_prepare_desc){.threads = 1}, NULL))
            abort();
        draw(widest, scene, frame, &got);
        if (memcmp(&expected, &got, sizeof got) != 0)
            abort();
    }
    bool answer;
    if (!got.status && frame->occlusion_queries && zt_query_boxes(widest, box, 1, &answer, NULL))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    reader in = {data, data + size};
    const zt_frame_desc frame = read_frame(&in);
    const unsigned look = read_byte(&in);
    zt_material material = {{1, 1, 1, 0.5F}, .alpha_mode = look % 3, .unlit = look % 7 == 6};
    zt_material_term *terms[] = {&material.emission, &material.specular, &material.sheen,
                                 &material.transmission};
    for (int k = 0; k < 4 && look >> 7; k++)
        terms[k]->factor[k % 3] = (float)read_number(&in, 0.5);
    const size_t vertices = 3 + read_byte(&in) % (MOST_VERTICES - 2);
    /* Ordering triangles that all cross each other is slow by nature. */
    const size_t triangles =
        1 + read_byte(&in) % (frame.method == ZT_METHOD_PRIORITY ? 24 : MOST_TRIANGLES);
    float positions[3 * MOST_VERTICES];
    uint16_t indices[3 * MOST_TRIANGLES];
    for (size_t i = 0; i < 3 * vertices; i++)
        positions[i] = (float)read_number(&in, i % 4 == 0);
    double transform[12];
    read_transform(&in, 0, transform);
    for (size_t i = 0; i < 3 * triangles; i++)
        indices[i] = (uint16_t)((read_byte(&in) + i) % vertices);

    const zt_mesh_desc desc = {.positions = positions,
                               .vertex_count = vertices,
                               .indices = indices,
                               .index_type = ZT_INDEX_UINT16,
                               .triangle_count = triangles,
                               .materials = &material,
                               .material_count = 1,
                               .one_sided = look % 2};
    zt_mesh *mesh;
    zt_scene *scene;
    if (zt_mesh_create(&desc, &mesh, NULL) || zt_scene_create(&scene, NULL) ||
        zt_scene_add(scene, mesh, NULL, NULL))
        abort();
    (void)zt_scene_add(scene, mesh, transform, NULL); /* refused if it is not finite */
    if (read_byte(&in) % 2 && zt_mesh_compute_normals(mesh, 0, 1, NULL))
        abort();
    const zt_bounds box = zt_scene_bounds(scene, 1);
    draw_every_way(scene, &frame, &box);
    zt_scene_destroy(scene);
    zt_mesh_destroy(mesh);
    return 0;
}
