/* Chooses sun space, and the rectangle of each shadow level that a frame needs.
 *
 * Sun space depends on the scene and on the camera's pose and focal length, but not on the image's
 * size or principal point. Those decide only which texels are drawn, and never what a texel holds.
 * So an image that is drawn in bands has the shadows of the whole. */
#include "render/sun.h"

#include "raster/constants.h"
#include "scene/support.h"

/* A texel is between half of this and all of it, in pixels at the fragment's distance. */
static const double widest_texel = 1.5;

void zt_shadows_release(zt_shadows *shadows) {
    zt_scratch_release(&shadows->surveys);
    zt_scratch_release(&shadows->keys);
}

/* ---- Sun space ---- */

typedef struct box {
    double centre[3], extent[3];
} box;

/* Around the boxes of the visible instances, with the shapes that the frame draws. It is the same
 * whether or not a mesh is prepared, and takes one pass over each that is streamed. */
static box box_around(const zt_scene *scene, bool streams, int threads) {
    zt_support all = zt_empty_support;
    for (size_t place = 0; place < scene->mesh_places; place++) {
        const zt_scene_mesh *listed = &scene->meshes[place];
        if (!listed->mesh || !listed->visible_instances)
            continue;
        zt_mesh drawn = *listed->mesh;
        drawn.hierarchy = streams ? NULL : drawn.hierarchy;
        zt_support own = zt_empty_support;
        zt_support_add_mesh(&own, (zt_support_query){0}, &drawn, threads);
        for (int32_t i = listed->last_instance; i >= 0; i = scene->entries[i].previous_of_mesh) {
            const zt_instance *instance = &scene->entries[i].instance;
            if (!instance->hidden)
                zt_support_add_box(&all, (zt_support_query){.transform = instance->transform},
                                   &own);
        }
    }
    box found = {0};
    for (int axis = 0; axis < 3 && all.along[0] > -INFINITY; axis++) {
        found.centre[axis] = all.along[axis] / 2 - all.along[3 + axis] / 2;
        found.extent[axis] = all.along[axis] / 2 + all.along[3 + axis] / 2;
    }
    return found;
}

/* The middle of a line's way through a box. If it misses, the point that is nearest the centre. */
static zt_vector middle_of_passage(zt_vector start, zt_vector direction, const box *scene) {
    const zt_vector to_centre = zt_subtract(zt_vector_of(scene->centre), start);
    const double offsets[3] = {to_centre.x, to_centre.y, to_centre.z};
    const double steps[3] = {direction.x, direction.y, direction.z};
    double enters = 0, leaves = INFINITY;
    for (int axis = 0; axis < 3; axis++)
        if (steps[axis] != 0) {
            const double extent = copysign(scene->extent[axis], steps[axis]);
            enters = fmax(enters, (offsets[axis] - extent) / steps[axis]);
            leaves = fmin(leaves, (offsets[axis] + extent) / steps[axis]);
        }
    const double along = enters <= leaves ? (enters + leaves) / 2 : zt_dot(to_centre, direction);
    return zt_add(start, zt_scale(direction, along));
}

/* Sets the rows for x, y and z, with no translation. The line of sight runs along y, so that what
 * the camera sees fits closely into a rectangle of texels. */
static void orient(zt_vector light, const double camera_to_world[12], double unit,
                   double pose[12]) {
    const double *m = camera_to_world;
    zt_vector across = zt_cross(zt_normalize((zt_vector){m[2], m[6], m[10]}), light);
    if (zt_length(across) < 0.01)
        across = zt_cross((zt_vector){m[1], m[5], m[9]}, light);
    across = zt_normalize(across);
    const zt_vector axes[3] = {across, zt_cross(light, across), light};
    for (size_t row = 0; row < 3; row++) {
        const zt_vector scaled = zt_scale(axes[row], 1 / unit);
        memcpy(pose + 4 * row, (const double[4]){scaled.x, scaled.y, scaled.z}, sizeof(double[4]));
    }
}

/* The least power of two that is more than the box's diagonal. Past these limits nothing is drawn,
 * and the pose would have no determinant. */
static double unit_for(const box *scene) {
    int power;
    (void)frexp(zt_clamp(2 * zt_length(zt_vector_of(scene->extent)), 1e-60, 1e60), &power);
    return ldexp(1, power);
}

static zt_camera camera_over(const double pose[12], double per_texel, zt_rectangle texels) {
    zt_camera camera = {.width = texels.right - texels.left,
                        .height = texels.bottom - texels.top,
                        .projection = ZT_ORTHOGRAPHIC,
                        .fx = per_texel,
                        .fy = per_texel,
                        .cx = -texels.left,
                        .cy = -texels.top};
    memcpy(camera.pose, pose, sizeof camera.pose);
    return camera;
}

/* Sets what fragments need to know of the camera, once sun space is chosen. */
static void relate_to_camera(const zt_camera *camera, zt_sun *sun) {
    const bool perspective = camera->projection == ZT_PERSPECTIVE;
    double from_sun[12], to_camera[12];
    zt_affine_invert(sun->constants.pose, from_sun);
    zt_affine_compose(camera->pose, from_sun, to_camera);
    zt_narrow_transpose(to_camera, sun->normal_rows);
    double from_camera[12];
    zt_affine_invert(to_camera, from_camera);
    const zt_vector back = zt_normalize(zt_transform_direction(from_camera, (zt_vector){0, 0, -1}));
    const zt_vector eye = perspective ? zt_transform_point(from_camera, (zt_vector){0}) : back;
    memcpy(sun->eye, (const float[4]){(float)eye.x, (float)eye.y, (float)eye.z, perspective},
           sizeof sun->eye);
    const double width =
        widest_texel / (fmin(camera->fx, camera->fy) * zt_length(zt_vector_of(to_camera)));
    for (int k = 0; k < 4; k++)
        sun->width_plane[k] = (float)(width * (perspective ? to_camera[8 + k] : k == 3));
}

static void choose_sun_space(const zt_scene *scene, const zt_frame_desc *frame, int threads,
                             zt_sun *sun) {
    const zt_camera *camera = &frame->camera;
    const box bounds = box_around(scene, frame->stream, threads);
    const double unit = unit_for(&bounds);
    double to_world[12], pose[12];
    zt_affine_invert(camera->pose, to_world);
    orient(zt_scale(zt_vector_of(frame->sun), -1), to_world, unit, pose);

    /* Texels cannot stay small far from the origin. Pixels grow with the distance from the eye
     * anyway, so that is the best origin, unless they grow too slowly. */
    const bool perspective = camera->projection == ZT_PERSPECTIVE;
    const double focal = fmin(camera->fx, camera->fy);
    const bool from_eye = perspective && focal < ZT_SHADOW_REACH;
    zt_vector origin = {to_world[3], to_world[7], to_world[11]};
    if (!from_eye)
        origin = middle_of_passage(
            origin, zt_normalize((zt_vector){to_world[2], to_world[6], to_world[10]}), &bounds);
    pose[3] = -zt_dot(zt_vector_of(pose), origin);
    pose[7] = -zt_dot(zt_vector_of(pose + 4), origin);
    pose[11] = 1 - zt_dot3(pose + 8, bounds.centre); /* so depths lie between 0.5 and 1.5 */
    const zt_frame_desc in_sun_space = {
        .camera = camera_over(pose, 1.0 / ZT_SUBPIXELS, (zt_rectangle){0, 0, 1, 1})};
    sun->constants = zt_make_frame_constants(scene, &in_sun_space);
    sun->constants.remote_eye = false; /* as for the maps */
    relate_to_camera(camera, sun);
    /* Towards the side of a very wide view, depth says too little of a pixel's size. */
    sun->width_per_offset =
        (float)fmax(2.0 / ZT_SHADOW_REACH, from_eye ? widest_texel / (2 * focal) : 0);
}

/* ---- The maps ---- */

static const zt_rectangle no_texels = {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN};

bool zt_begin_survey(zt_shadows *shadows, const zt_scene *scene, const zt_frame_desc *frame,
                     int threads) {
    zt_sun *sun = &shadows->sun;
    choose_sun_space(scene, frame, threads, sun);
    sun->surveys = zt_scratch_reserve(&shadows->surveys, (size_t)threads, sizeof *sun->surveys);
    for (int thread = 0; sun->surveys && thread < threads; thread++)
        for (int level = 0; level < ZT_SHADOW_LEVELS; level++)
            sun->surveys[thread].texels[level] = no_texels;
    return sun->surveys;
}

static zt_rectangle surveyed(const zt_sun *sun, int level, int threads) {
    zt_rectangle all = no_texels;
    for (int thread = 0; thread < threads; thread++) {
        const zt_rectangle own = sun->surveys[thread].texels[level];
        all.left = own.left < all.left ? own.left : all.left;
        all.top = own.top < all.top ? own.top : all.top;
        all.right = own.right > all.right ? own.right : all.right;
        all.bottom = own.bottom > all.bottom ? own.bottom : all.bottom;
    }
    return all;
}

bool zt_end_survey(zt_shadows *shadows, int threads) {
    enum { BLANK = ZT_SHADOW_TAPS * ZT_SHADOW_TAPS, WIDEST = 2 * ZT_ORIGIN_REACH - 1 };
    _Static_assert((int64_t)ZT_SHADOW_LEVELS * WIDEST * WIDEST < INT32_MAX, "the starts fit");
    /* The levels that no visible fragment reads share a blank map, which comes first. */
    zt_sun *sun = &shadows->sun;
    int32_t count = BLANK;
    for (int level = 0; level < ZT_SHADOW_LEVELS; level++) {
        const zt_rectangle texels = surveyed(sun, level, threads);
        sun->maps[level] = (zt_shadow_map){.texels = {0, 0, ZT_SHADOW_TAPS, ZT_SHADOW_TAPS}};
        if (!zt_is_empty(texels)) {
            sun->maps[level] = (zt_shadow_map){texels, count};
            count += zt_area(texels);
        }
    }
    sun->surveys = NULL;
    /* The maps change in size as the camera moves, so they get room to spare. */
    const size_t room = (size_t)count * sizeof *sun->keys <= shadows->keys.bytes ? 1 : 2;
    sun->keys = zt_scratch_reserve(&shadows->keys, room * (size_t)count, sizeof *sun->keys);
    if (sun->keys)
        memset(sun->keys, 0, BLANK * sizeof *sun->keys);
    return sun->keys;
}

bool zt_describe_shadow_map(const zt_shadows *shadows, int level, zt_camera *camera,
                            zt_image *keys) {
    const zt_sun *sun = &shadows->sun;
    const zt_shadow_map *map = &sun->maps[level];
    *camera =
        camera_over(sun->constants.pose, ldexp(1, -ZT_FINEST_SHADOW_POWER - level), map->texels);
    *keys = (zt_image){sun->keys + map->start, (size_t)camera->width * sizeof *sun->keys};
    return map->start > 0;
}
