/* The damaged bytes lie in a block of their exact size, so that AddressSanitizer sees any read past
 * them. They are a whole cache, or one mesh's shape by itself. */
#include "tests/cache/damaged_frame.h"

#include "io/cache/cache.h"
#include "simd/clusters.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <ztile/framing.h>
#include <ztile/io.h>

enum { MODELS = 2, WIDTH = 72, HEIGHT = 40, PIXELS = WIDTH * HEIGHT };

typedef struct sample_model {
    char path[PATH_MAX], cache_path[PATH_MAX];
    zt_file cache;
    zt_model *whole;
} sample_model;

static char folder[] = "/tmp/ztile-damage-XXXXXX";
static sample_model models[MODELS];
static zt_renderer *renderers[ZT_ISA_COUNT];
static zt_text in_place_of_cache;

static void require(bool condition) {
    if (!condition)
        abort();
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap dictates the names. */
zt_status __real_zt_file_open_as(const char *location, const char *path, zt_file *file,
                                 zt_error *error);
zt_status __wrap_zt_file_open_as(const char *location, const char *path, zt_file *file,
                                 zt_error *error);

zt_status __wrap_zt_file_open_as(const char *location, const char *path, zt_file *file,
                                 zt_error *error) {
    if (!in_place_of_cache.at || !strstr(location, ".ztile"))
        return __real_zt_file_open_as(location, path, file, error);
    *file = (zt_file){.path = path, .bytes = in_place_of_cache};
    return ZT_OK;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* ---- The models: a dense surface that is used in place, and one with cut-out textures ---- */

static zt_status load(const sample_model *sample, zt_model **model) {
    const zt_load_desc desc = {.threads = 1, .use_cache = true, .cache_folder = folder};
    return zt_model_load(sample->path, &desc, model, NULL);
}

static void remove_files(void) {
    for (int i = 0; i < MODELS; i++)
        (void)unlink(models[i].cache_path);
    (void)unlink(models[0].path);
    (void)rmdir(folder);
}

static void make_models(void) {
    require(mkdtemp(folder) && !atexit(remove_files));
    (void)snprintf(models[0].path, PATH_MAX, "%s/surface.ply", folder);
    (void)snprintf(models[1].path, PATH_MAX, "%s/lantern.obj", ZTILE_DATA_DIR);
    zt_output *output = NULL;
    require(!zt_output_open(models[0].path, &output, NULL) &&
            !zt_ply_generate(output, &(zt_generate_desc){.triangles = 12000}, NULL, NULL, NULL) &&
            !zt_output_commit(output, NULL));
    for (sample_model *sample = models; sample < models + MODELS; sample++) {
        const zt_cache_desc desc = {.load = {.threads = 1, .cache_folder = folder}};
        require(!zt_cache_encode(sample->path, &desc, &output, NULL, NULL));
        (void)snprintf(sample->cache_path, PATH_MAX, "%s", zt_output_path(output));
        require(!zt_output_commit(output, NULL) &&
                !zt_file_open(sample->cache_path, &sample->cache, NULL) &&
                !load(sample, &sample->whole) && zt_model_is_cached(sample->whole));
    }
}

/* ---- The damage ---- */

typedef struct directions {
    const uint8_t *next, *end;
} directions;

/* Zeros follow the end. */
static uint32_t take(directions *in, int bytes) {
    uint32_t value = 0;
    while (bytes--)
        value = value << 8 | (in->next < in->end ? *in->next++ : 0);
    return value;
}

/* Half of the edits fall in the first `head` bytes, where the references are. */
static char *damaged_copy(directions *in, const void *bytes, size_t size, size_t head) {
    static const uint32_t awkward[] = {0,          1,          17,         UINT32_MAX, INT32_MAX,
                                       0x7F800000, 0xFF800000, 0x80000000, 0x7F7FFFFF, 0x3F800000};
    void *memory;
    require(!posix_memalign(&memory, 64, size));
    char *copy = memcpy(memory, bytes, size);
    while (in->next < in->end) {
        const uint32_t how = take(in, 1), kind = how >> 1 & 7;
        const size_t at = take(in, 3) % ((how & 1 ? head : size) / 4) * 4;
        const size_t words = kind < 5 ? 1 : 1 + (size_t)take(in, 1) * (how >> 4);
        uint32_t word = kind == 1 || kind == 5 ? awkward[take(in, 1) % 10] : take(in, 4);
        const size_t source = word % (size / 4) * 4;
        for (size_t i = 0; i < words && at + 4 * i + 4 <= size; i++) {
            uint32_t old;
            memcpy(&old, copy + at + 4 * i, 4);
            if (kind == 2)
                word = old ^ 1U << word % 32;
            else if (kind == 3)
                word = old + word % 9 - 4;
            else if (kind == 4 || kind == 6)
                memcpy(&word, (const char *)bytes + (source + 4 * i) % (size / 4 * 4), 4);
            else if (kind == 7)
                word = word * 747796405U + 2891336453U;
            memcpy(copy + at + 4 * i, &word, 4);
        }
    }
    return copy;
}

/* ---- The frame ---- */

typedef struct view {
    zt_isa isa;
    zt_frame_desc frame;
} view;

/* From inside the model to so far off that it is a few pixels. */
static view choose_view(directions *in) {
    static const zt_method methods[] = {ZT_METHOD_ZBUFFER, ZT_METHOD_ZBUFFER, ZT_METHOD_RAYCAST,
                                        ZT_METHOD_ZBUFFER, ZT_METHOD_ZBUFFER, ZT_METHOD_PAINTER};
    const uint32_t flags = take(in, 1);
    const double distance = 0.1 * (1 << take(in, 1) % 10);
    view chosen = {.isa = (zt_isa)(take(in, 1) % ZT_ISA_COUNT),
                   .frame = {.method = methods[take(in, 1) % 6],
                             .cull = flags & 1 ? ZT_CULL_BACK : ZT_CULL_NONE,
                             .samples = flags & 2 ? 4 : 1,
                             .measure = flags & 4 ? ZT_MEASURE_COUNTERS : ZT_MEASURE_NOTHING}};
    chosen.isa = zt_isa_available(chosen.isa) ? chosen.isa : ZT_ISA_AUTO;
    const zt_view_desc desc = {.width = WIDTH,
                               .height = HEIGHT,
                               .eye = {0.3 * distance, 0.2 * distance, distance},
                               .fov_degrees = flags & 8 ? 3 : 45,
                               .ortho_height = (flags & 48) == 48 ? distance : 0};
    require(!zt_camera_look_at(&desc, &chosen.frame.camera, NULL));
    return chosen;
}

static damage_outcome draw(const zt_scene *scene, const view *chosen) {
    static int32_t ids[PIXELS], instances[PIXELS];
    static float depth[PIXELS], color[PIXELS], barycentrics[PIXELS][3];
    const zt_images images = {.color.pixels = color,
                              .depth.pixels = depth,
                              .ids.pixels = ids,
                              .instances.pixels = instances,
                              .barycentrics.pixels = barycentrics};
    zt_renderer **renderer = &renderers[chosen->isa];
    require(*renderer || !zt_renderer_create(&(zt_renderer_desc){.isa = chosen->isa, .threads = 1},
                                             renderer, NULL));
    (void)zt_scene_bounds(scene, 1);
    (void)zt_camera_fit(scene, &(zt_framing_desc){.threads = 1}, (zt_camera[2]){{0}},
                        chosen->frame.samples == 1 ? 1 : 2, NULL);
    if (zt_render(*renderer, scene, &chosen->frame, &images, NULL))
        return DAMAGE_REFUSED;
    for (int i = 0; i < PIXELS; i++) {
        const zt_instance *seen = zt_scene_instance(scene, (size_t)instances[i]);
        if (instances[i] != -1 &&
            (!seen || (size_t)ids[i] >= zt_mesh_describe(seen->mesh)->triangle_count))
            return DAMAGE_ESCAPED;
    }
    return DAMAGE_DRAWN;
}

static damage_outcome damage_shape(directions *in, const sample_model *sample, const view *chosen) {
    const zt_mesh *whole = zt_model_mesh(sample->whole, 0);
    const zt_block shape = zt_mesh_shape(whole);
    const size_t nodes = ((const zt_hierarchy *)shape.bytes)->node_count;
    char *copy =
        damaged_copy(in, shape.bytes, shape.size, sizeof(zt_hierarchy) + nodes * sizeof(zt_node));
    zt_mesh *mesh;
    zt_scene *scene = NULL;
    require(!zt_scene_create(&scene, NULL));
    damage_outcome outcome = DAMAGE_REFUSED;
    if (!zt_mesh_assemble(zt_mesh_describe(whole), (zt_block){copy, shape.size}, &mesh, NULL)) {
        const double beside[12] = {0, 0, 1, 0.5, 0, 1, 0, 0, 1, 0, 0, 0};
        require(!zt_scene_add(scene, mesh, NULL, NULL) && !zt_scene_add(scene, mesh, beside, NULL));
        outcome = draw(scene, chosen);
    }
    zt_scene_destroy(scene);
    zt_mesh_destroy(mesh);
    free(copy);
    return outcome;
}

/* The checksum is made right again, so that the checks behind it are tried too. */
static damage_outcome damage_cache(directions *in, const sample_model *sample, const view *chosen) {
    const zt_text whole = sample->cache.bytes;
    zt_cache_directory directory;
    require(!zt_read_cache_directory(whole, &directory));
    const size_t head = (size_t)((const char *)directory.tables[ZT_CACHE_TEXT] - whole.at) +
                        directory.header->counts[ZT_CACHE_TEXT];
    char *copy = damaged_copy(in, whole.at, zt_text_size(whole), head);
    ((zt_cache_header *)copy)->checksum = zt_cache_checksum((zt_cache_header *)copy, head);
    in_place_of_cache = (zt_text){copy, copy + zt_text_size(whole)};
    zt_model *model = NULL;
    zt_scene *scene = NULL;
    require(!load(sample, &model) && !zt_scene_create(&scene, NULL));
    in_place_of_cache = (zt_text){0};
    const damage_outcome outcome =
        zt_model_is_cached(model) && !zt_model_add_to_scene(model, scene, NULL)
            ? draw(scene, chosen)
            : DAMAGE_REFUSED;
    zt_scene_destroy(scene);
    zt_model_destroy(model);
    free(copy);
    return outcome;
}

damage_outcome draw_damaged_frame(const uint8_t *bytes, size_t size) {
    if (!models->whole)
        make_models();
    directions in = {bytes, bytes + size};
    const uint32_t what = take(&in, 1);
    const view chosen = choose_view(&in);
    return (what & 6 ? damage_shape : damage_cache)(&in, &models[what & 1], &chosen);
}
