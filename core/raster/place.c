/* Composes the camera with each instance in double precision, and narrows the result. */
#include "raster/place.h"

#include "simd/tile.h"

_Static_assert((ZT_MAX_IMAGE_SIZE / 2 + ZT_ORIGIN_REACH + 1) * ZT_SUBPIXELS < ZT_GUARD_BAND,
               "the guard band lies outside every image");

static int32_t choose_origin(double principal_point, int size) {
    const double centre = 0.5 * size;
    const double held =
        fmin(fmax(principal_point, centre - ZT_ORIGIN_REACH), centre + ZT_ORIGIN_REACH);
    return (int32_t)lrint(held * ZT_SUBPIXELS);
}

void zt_viewing_init(zt_viewing *viewing, const zt_scene *scene, const zt_frame_desc *frame) {
    const zt_camera *camera = &frame->camera;
    const bool perspective = camera->projection == ZT_PERSPECTIVE;
    const zt_view view = {.width = camera->width,
                          .height = camera->height,
                          .origin_x = choose_origin(camera->cx, camera->width),
                          .origin_y = choose_origin(camera->cy, camera->height),
                          .near = (float)camera->near_distance,
                          .far = (float)camera->far_distance,
                          .perspective = perspective,
                          .key_flip = perspective ? 0 : INT32_MAX};
    *viewing = (zt_viewing){.scene = scene, .frame = *frame, .view = view};
    const int column = perspective ? 2 : 3;
    viewing->lens[0] = camera->fx * ZT_SUBPIXELS;
    viewing->lens[column] = camera->cx * ZT_SUBPIXELS - view.origin_x;
    viewing->lens[5] = camera->fy * ZT_SUBPIXELS;
    viewing->lens[4 + column] = camera->cy * ZT_SUBPIXELS - view.origin_y;
    viewing->lens[10] = 1;
}

zt_span zt_span_from(const zt_scene *scene, size_t first) {
    /* Tags run down from ZT_FIRST_TAG and stay above 0, as unsigned numbers. */
    size_t last = first;
    for (size_t count = scene->count - first; count > 1; count -= count / 2) {
        const zt_scene_entry *entry = &scene->entries[last + count / 2];
        const uint64_t end_slot = entry->first_slot + entry->instance.mesh->desc.triangle_count;
        if (end_slot - scene->entries[first].first_slot < (uint32_t)ZT_FIRST_TAG)
            last += count / 2;
    }
    return (zt_span){first, first < scene->count ? last + 1 : first};
}

static void apply_lens(const zt_viewing *viewing, const double camera_map[12], double map[12]) {
    const double *lens = viewing->lens;
    for (int column = 0; column < 4; column++) {
        const double depth = camera_map[8 + column];
        map[column] = lens[0] * camera_map[column] + lens[2] * depth;
        map[4 + column] = lens[5] * camera_map[4 + column] + lens[6] * depth;
        map[8 + column] = depth;
    }
    map[3] += lens[3];
    map[7] += lens[7];
}

void zt_instance_map(const zt_viewing *viewing, size_t instance, double map[12]) {
    double camera_map[12];
    zt_map_compose(viewing->frame.camera.pose, viewing->scene->entries[instance].instance.transform,
                   camera_map);
    apply_lens(viewing, camera_map, map);
}

/* Rounding a position relative to the eye moves it by about focal length / 2^23 pixels, which past
 * this is more than snapping does. An orthographic eye may be any distance away. */
static bool is_remote(const zt_camera *camera) {
    const double focal = camera->fx > camera->fy ? camera->fx : camera->fy;
    return camera->projection == ZT_ORTHOGRAPHIC ||
           (focal > 1 << 14 && focal > 4 * (camera->width + camera->height));
}

/* The eye, in the mesh's space, or for a remote eye the point of its axis abreast of the mesh's
 * origin. The pivot depends on the camera and the transform alone, so that meshes which share a
 * transform and some vertices still meet. */
static zt_vector choose_pivot(const double camera_map[12], bool remote) {
    double inverse[12];
    zt_map_invert(camera_map, inverse);
    const zt_vector pivot = zt_map_point(inverse, (zt_vector){0, 0, remote ? camera_map[11] : 0});
    /* A transform that all but flattens the mesh has no use for one. */
    const zt_vector reach = {fabs(pivot.x), fabs(pivot.y), fabs(pivot.z)};
    double terms = 0, distance = 0;
    for (int row = 0; row < 12; row += 4) {
        const double *m = camera_map + row;
        terms += zt_dot((zt_vector){fabs(m[0]), fabs(m[1]), fabs(m[2])}, reach);
        distance += fabs(m[3]);
    }
    const bool sound = terms <= 16 * distance && reach.x + reach.y + reach.z < 1e30;
    return sound ? pivot : (zt_vector){0, 0, 0};
}

void zt_place_transform(const zt_viewing *viewing, const double transform[12],
                        zt_placement *placement) {
    double camera_map[12], map[12];
    zt_map_compose(viewing->frame.camera.pose, transform, camera_map);
    apply_lens(viewing, camera_map, map);
    const zt_vector pivot = choose_pivot(camera_map, is_remote(&viewing->frame.camera));
    *placement = (zt_placement){.pivot = {(float)pivot.x, (float)pivot.y, (float)pivot.z}};
    const float *narrowed = placement->pivot;
    const zt_vector shift = zt_map_point(map, (zt_vector){narrowed[0], narrowed[1], narrowed[2]});
    map[3] = shift.x;
    map[7] = shift.y;
    map[11] = shift.z;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            placement->rows[row][column] = (float)map[4 * row + column];
}

void zt_place(const zt_viewing *viewing, zt_span span, size_t instance,
              const zt_hierarchy *hierarchy, zt_placement *placement) {
    const zt_scene_entry *entry = &viewing->scene->entries[instance];
    const zt_frame_desc *frame = &viewing->frame;
    const bool clockwise_is_front = (frame->front_face == ZT_CLOCKWISE) != entry->mirrored;
    const uint64_t slot = entry->first_slot - viewing->scene->entries[span.first].first_slot;
    zt_place_transform(viewing, entry->instance.transform, placement);
    placement->first_tag = (int32_t)((uint32_t)ZT_FIRST_TAG - (uint32_t)slot);
    placement->instance = (uint32_t)instance;
    placement->keeps_clockwise = frame->cull != (clockwise_is_front ? ZT_CULL_FRONT : ZT_CULL_BACK);
    placement->keeps_counter_clockwise =
        frame->cull != (clockwise_is_front ? ZT_CULL_BACK : ZT_CULL_FRONT);
    placement->has_cutouts = entry->instance.mesh->has_cutouts;
    if (hierarchy)
        zt_bound_errors(hierarchy->centre, hierarchy->extent, placement);
}

zt_numbering zt_span_numbering(const zt_scene *scene, zt_span span) {
    if (!scene->page_count)
        return (zt_numbering){.one_instance = true};
    return (zt_numbering){scene->pages +
                              (scene->entries[span.first].first_slot >> scene->page_bits),
                          scene->page_bits, scene->count == 1};
}
