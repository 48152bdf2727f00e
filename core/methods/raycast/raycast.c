/* Ray casting: cuts each tile into beams, and sends those down the scene's instance tree. Meshes
 * that are not prepared get hierarchies, and their instances a second tree, for the frame alone. */
#include "methods/raycast/raycast.h"

#include "base/error.h"
#include "base/parallel.h"
#include "scene/lens.h"
#include "scene/prepare.h"

struct zt_raycaster {
    const zt_ray_kernels *kernels;
    int threads;
    zt_ray_camera camera;
    const zt_instance_tree *prepared; /* NULL if the frame streams all */

    /* These hold for this frame alone, since their meshes may change before the next. */
    zt_preparation *built; /* from malloc, since they may outlive a mesh and its allocator */
    size_t built_count, built_capacity;
    zt_tree_builder streamed;
};

zt_raycaster *zt_raycaster_create(const zt_kernels *kernels, int threads) {
    zt_raycaster *raycaster = zt_allocate(1, sizeof *raycaster);
    if (raycaster)
        *raycaster = (zt_raycaster){.kernels = kernels->rays, .threads = zt_thread_count(threads)};
    return raycaster;
}

static void drop_built(zt_raycaster *raycaster) {
    while (raycaster->built_count)
        free(raycaster->built[--raycaster->built_count].hierarchy);
}

void zt_raycaster_destroy(zt_raycaster *raycaster) {
    if (!raycaster)
        return;
    drop_built(raycaster);
    free(raycaster->built);
    zt_tree_release(&raycaster->streamed);
    free(raycaster);
}

size_t zt_raycaster_bytes(const zt_raycaster *raycaster) {
    size_t bytes = zt_tree_bytes(&raycaster->streamed);
    for (size_t i = 0; i < raycaster->built_count; i++)
        bytes += raycaster->built[i].hierarchy->bytes;
    return bytes;
}

/* The instances that have no place in the scene's tree. */
typedef struct streamed_list {
    const uint32_t *numbers; /* NULL for all from `first` on */
    size_t first, count;
} streamed_list;

static size_t streamed_instance(const streamed_list *list, size_t i) {
    return list->numbers ? list->numbers[i] : list->first + i;
}

static zt_status build_hierarchies(zt_raycaster *raycaster, const zt_scene *scene,
                                   const streamed_list *list, zt_cancellation cancellation,
                                   zt_error *error) {
    if (!zt_grow(&raycaster->built, &raycaster->built_capacity, list->count,
                 sizeof *raycaster->built))
        return zt_out_of_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        const zt_instance *instance = &scene->entries[streamed_instance(list, i)].instance;
        if (!instance->hidden)
            raycaster->built[count++] = (zt_preparation){.mesh = instance->mesh};
    }
    const zt_prepare_desc desc = {.threads = raycaster->threads, .cancellation = cancellation};
    const zt_status status = zt_prepare_all(raycaster->built, &count, &desc, error);
    raycaster->built_count = status ? 0 : count;
    return status;
}

static bool build_tree(zt_raycaster *raycaster, const zt_scene *scene, const streamed_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        const size_t instance = streamed_instance(list, i);
        if (scene->entries[instance].instance.hidden)
            continue;
        const zt_preparation *built = bsearch(
            &(zt_preparation){.mesh = scene->entries[instance].instance.mesh}, raycaster->built,
            raycaster->built_count, sizeof *built, zt_compare_preparations);
        if (!zt_tree_append(&raycaster->streamed,
                            (zt_tree_item){built->hierarchy, (uint32_t)instance}))
            return false;
    }
    return zt_tree_update(&raycaster->streamed, scene->kernel_instances, NULL, raycaster->threads);
}

static zt_ray_camera ray_camera(const zt_camera *camera, const zt_frame_constants *constants) {
    const zt_view *view = &constants->view;
    return (zt_ray_camera){
        .constants = constants,
        .view = *view,
        .lens = zt_lens_of(camera),
        .scale = {(float)constants->intrinsics[0], (float)constants->intrinsics[5]},
        .shift = {(float)constants->intrinsics[2], (float)constants->intrinsics[6]},
        .least_z = view->perspective ? 1 / view->far : view->near,
        .greatest_z = view->perspective ? 1 / view->near : view->far};
}

/* Bounds the rays of some pixels of the image, wherever in a pixel they are cast. For a distorting
 * lens, it bounds all the rays that the lens has. */
static zt_ray_bounds rays_around(const zt_ray_camera *camera, zt_rectangle pixels) {
    if (camera->lens.distorts) {
        const float reach = 1.01f * camera->lens.widest_tangent;
        const float *scale = camera->scale, *shift = camera->shift;
        return (zt_ray_bounds){{shift[0] - reach * scale[0], shift[1] - reach * scale[1]},
                               {shift[0] + reach * scale[0], shift[1] + reach * scale[1]}};
    }
    const int32_t x = camera->view.origin_x, y = camera->view.origin_y;
    return (zt_ray_bounds){
        {(float)(pixels.left * ZT_SUBPIXELS - x), (float)(pixels.top * ZT_SUBPIXELS - y)},
        {(float)(pixels.right * ZT_SUBPIXELS - x), (float)(pixels.bottom * ZT_SUBPIXELS - y)}};
}

zt_status zt_raycaster_begin(zt_raycaster *raycaster, const zt_scene *scene,
                             const zt_frame_desc *frame, const zt_frame_constants *constants,
                             zt_instance_range range, const zt_range_index *index,
                             zt_error *error) {
    raycaster->camera = ray_camera(&frame->camera, constants);
    raycaster->prepared = index ? &index->prepared.tree : NULL;
    drop_built(raycaster);
    zt_tree_clear(&raycaster->streamed);
    const streamed_list list =
        index ? (streamed_list){.numbers = index->streamed, .count = index->streamed_count}
              : (streamed_list){.first = range.first, .count = range.end - range.first};
    const zt_status status = build_hierarchies(raycaster, scene, &list, frame->cancellation, error);
    return status || build_tree(raycaster, scene, &list) ? status : zt_out_of_memory(error);
}

size_t zt_raycaster_instance_count(const zt_raycaster *raycaster) {
    return (raycaster->prepared ? raycaster->prepared->count : 0) + raycaster->streamed.tree.count;
}

bool zt_raycaster_may_hit(const zt_raycaster *raycaster, zt_rectangle pixels) {
    const zt_ray_camera *camera = &raycaster->camera;
    const zt_ray_bounds rays = rays_around(camera, pixels);
    return (raycaster->prepared &&
            raycaster->kernels->may_hit(camera, &rays, raycaster->prepared)) ||
           raycaster->kernels->may_hit(camera, &rays, &raycaster->streamed.tree);
}

static void cast_beam(const zt_raycaster *raycaster, zt_beam *beam) {
    if (!raycaster->kernels->generate_rays(beam))
        return;
    if (raycaster->prepared)
        raycaster->kernels->cast(beam, raycaster->prepared);
    raycaster->kernels->cast(beam, &raycaster->streamed.tree);
}

/* The end of a run of pixels that begins at `start` and stays within an aligned one of `size`. */
static int32_t run_end(int32_t start, int32_t size, int32_t limit) {
    const int32_t end = start - start % size + size;
    return end < limit ? end : limit;
}

void zt_raycaster_draw(const zt_raycaster *raycaster, const zt_tile *tile) {
    const int32_t size = raycaster->camera.lens.distorts ? ZT_DISTORTED_BEAM_SIZE : ZT_TILE_SIZE;
    const zt_rectangle region = tile->region;
    zt_fragment_list alpha_fragments;
    alpha_fragments.count = 0;
    zt_beam beam = {
        .camera = &raycaster->camera, .tile = tile, .alpha_fragments = &alpha_fragments};
    for (int32_t top = region.top; top < region.bottom; top = run_end(top, size, region.bottom))
        for (int32_t left = region.left; left < region.right;
             left = run_end(left, size, region.right)) {
            beam.pixels = (zt_rectangle){left, top, run_end(left, size, region.right),
                                         run_end(top, size, region.bottom)};
            cast_beam(raycaster, &beam);
        }
}
