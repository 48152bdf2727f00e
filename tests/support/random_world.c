/* Seeded worlds for property tests. */
#include "tests/support/random.h"
#include "tests/support/world.h"

enum { SCREEN_TRIANGLES = 70 };

zt_vector random_vector(uint64_t *seed, double reach) {
    double v[3];
    for (int axis = 0; axis < 3; axis++)
        v[axis] = random_between(seed, -reach, reach);
    return zt_vector_of(v);
}

/* The rotation of the quaternion (1, q). */
void random_transform(uint64_t *seed, zt_vector scale, zt_vector shift, double transform[12]) {
    const zt_vector q = random_vector(seed, 2);
    const double factor = 2 / (1 + zt_dot(q, q));
    const zt_vector axes[3] = {{scale.x, 0, 0}, {0, scale.y, 0}, {0, 0, scale.z}};
    for (int column = 0; column < 4; column++) {
        zt_vector v = shift;
        if (column < 3) {
            const zt_vector turn = zt_cross(q, axes[column]);
            v = zt_add(axes[column], zt_scale(zt_add(turn, zt_cross(q, turn)), factor));
        }
        transform[column] = v.x;
        transform[4 + column] = v.y;
        transform[8 + column] = v.z;
    }
}

static zt_vector soup_corner(uint64_t *seed, soup_kind kind, size_t triangle) {
    zt_vector p = random_vector(seed, 1);
    if (kind == TOUCHING) /* on a coarse grid, which shares corners, edges and planes */
        return (zt_vector){round(1.4 * p.x), round(1.4 * p.y), round(1.4 * p.z)};
    if (kind == COPLANAR) /* three planes, of which floats hold only the first exactly */
        p = (zt_vector){p.x, p.y, (double)(triangle % 3) * (0.3 * p.x - 0.1 * p.y)};
    return p;
}

void push_soup(world *w, uint64_t *seed, soup_kind kind, size_t count) {
    if (kind == FANNED) { /* a cone with its base, fine enough to get hulls, and loose triangles */
        const zt_vector centre = random_vector(seed, 0.3);
        zt_vector radii[2];
        for (int i = 0; i < 2; i++)
            radii[i] = random_vector(seed, 1);
        push_fan(w, random_vector(seed, 1), centre, radii, 3 * count);
        push_fan(w, centre, centre, radii, 3 * count);
        push_soup(w, seed, CROSSING, 4);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        zt_vector corners[3];
        for (int j = 0; j < 3; j++)
            corners[j] = soup_corner(seed, kind, i);
        if (kind == WOVEN) /* sticks, which seldom cross but overlap in many cycles */
            corners[2] = zt_add(corners[1], zt_scale(corners[2], 0.15));
        push_triangle(w, corners[0], corners[1], corners[2]);
    }
}

static world random_empty_world(uint64_t *seed) {
    const int width = 1 + random_below(seed, 200);
    world w = flat_world(width, 1 + random_below(seed, 150));
    w.frame.cull = random_below(seed, 2) ? ZT_CULL_NONE : (zt_cull)(1 + random_below(seed, 2));
    w.frame.front_face = (zt_winding)random_below(seed, 2);
    w.frame.samples = random_below(seed, 4) ? 1 : 4 << random_below(seed, 2);
    zt_camera *camera = &w.frame.camera;
    camera->projection = random_below(seed, 3) ? ZT_PERSPECTIVE : ZT_ORTHOGRAPHIC;
    camera->fx = random_between(seed, 60, 200) / (camera->projection == ZT_PERSPECTIVE ? 1 : 6);
    camera->fy = camera->fx * random_between(seed, 0.8, 1.25);
    camera->cx = camera->width * random_between(seed, 0.3, 0.7);
    camera->cy = camera->height * random_between(seed, 0.3, 0.7);
    return w;
}

/* From pixels and depth to camera space. Half of the corners snap to where edges meet samples. */
static zt_vector unproject(uint64_t *seed, const zt_camera *camera, zt_vector p, bool on_samples) {
    const double step = on_samples ? 0.5 : 1.0 / 256;
    const zt_vector jitter = random_vector(seed, 0.3 / 256);
    const double scale = camera->projection == ZT_PERSPECTIVE ? p.z : 1;
    const double x = (double)(int64_t)(p.x / step) * step + jitter.x;
    const double y = (double)(int64_t)(p.y / step) * step + jitter.y;
    return (zt_vector){(x - camera->cx) / camera->fx * scale, (y - camera->cy) / camera->fy * scale,
                       p.z};
}

static void random_screen_triangle(uint64_t *seed, const zt_camera *camera, zt_vector corners[3]) {
    static const double reaches[] = {0.3, 1, 1, 2, 2, 4, 4, 8, 8, 16, 31, 33, 40, 100};
    static const double bad[] = {NAN, INFINITY, -INFINITY};
    const int kind = random_below(seed, 100);
    const double reach = kind < 2 ? 30000 : reaches[random_below(seed, COUNT_OF(reaches))];
    const bool on_samples = random_below(seed, 2);
    zt_vector centre = zt_add(random_vector(seed, 0.55), (zt_vector){0.5, 0.5, 0.5}), p[3];
    centre = (zt_vector){centre.x * camera->width, centre.y * camera->height, 3 + 6 * centre.z};
    for (int k = 0; k < 3; k++) {
        const zt_vector offset = random_vector(seed, 1);
        p[k] = zt_add(centre, (zt_vector){offset.x * reach, offset.y * reach, offset.z * 2});
    }
    if (kind % 5 == 0) /* a sliver */
        p[2] = zt_add(zt_scale(zt_add(p[0], p[1]), 0.5), random_vector(seed, 0.3));
    if (kind >= 2 && kind < 5) /* behind the eye */
        p[kind - 2].z = random_between(seed, -3, -0.1);
    for (int k = 0; k < 3; k++)
        corners[k] = unproject(seed, camera, p[k], on_samples);
    if (kind >= 5 && kind < 8)
        corners[random_below(seed, 3)].y = bad[kind - 5];
    if (kind == 8)
        corners[1] = corners[0];
}

world random_screen_world(uint64_t seed) {
    world w = random_empty_world(&seed);
    zt_camera *camera = &w.frame.camera;
    camera->near_distance = random_below(&seed, 2) ? 0 : 3;
    camera->far_distance = random_below(&seed, 3) ? 0 : 8;
    random_transform(&seed, (zt_vector){1, 1, 1}, random_vector(&seed, 0.2), camera->pose);
    for (int instance = 0; instance < 3; instance++) {
        double transform[12], to_camera[12], to_mesh[12];
        const zt_vector scale = {random_below(&seed, 2) ? 1 : -1, 1.25, 0.75};
        random_transform(&seed, scale, random_vector(&seed, 0.2), transform);
        zt_affine_compose(camera->pose, transform, to_camera);
        zt_affine_invert(to_camera, to_mesh);
        zt_vector corners[3 * SCREEN_TRIANGLES];
        const size_t triangles = 1 + (size_t)random_below(&seed, SCREEN_TRIANGLES);
        for (size_t i = 0; i < triangles; i++)
            random_screen_triangle(&seed, camera, corners + 3 * i);
        for (size_t i = 0; i < 3 * triangles; i++)
            corners[i] = zt_transform_point(to_mesh, corners[i]);
        add_instance(&w, add_mesh(&w, corners, triangles, random_below(&seed, 12), NULL),
                     transform);
    }
    return w;
}

/* Triangles of one size, a few of them repeated, and all in one plane if `flat`. */
static void add_cloud(world *w, uint64_t *seed, bool flat, const zt_material *material) {
    const size_t triangles = 1 + (size_t)random_below(seed, material ? 20 : 900);
    const double reach = 1.0 / (2 << random_below(seed, 8));
    zt_vector *corners = malloc(3 * triangles * sizeof *corners);
    for (size_t i = 0; i < 3 * triangles; i += 3) {
        const zt_vector centre = random_vector(seed, 1);
        const bool repeats = i && !random_below(seed, 8);
        for (size_t k = i; k < i + 3; k++) {
            corners[k] = repeats ? corners[k - 3] : zt_add(centre, random_vector(seed, reach));
            corners[k].z *= !flat;
        }
        if (!random_below(seed, 200))
            corners[i].x = NAN;
    }
    add_mesh(w, corners, triangles, random_below(seed, 12), material);
    free(corners);
}

world random_solid_world(uint64_t seed) {
    static const zt_material materials[] = {{{1, 0.2F, 0, 0.5F}, .alpha_mode = ZT_ALPHA_BLEND},
                                            {{0, 1, 0, 0.25F}, .alpha_mode = ZT_ALPHA_CUTOUT}};
    static const zt_vector scales[] = {{1, 1, 1},    {-1, 1, 1}, {3, 0.1, -1},    {1, 1, 0},
                                       {1, 1e-7, 1}, {0, 0, 0},  {0.1, 0.1, 0.1}, {300, 300, 1}};
    static const double distances[] = {0, 0.5, 2, 4, 4, 8, 100, 1e5};
    world w = random_empty_world(&seed);
    add_cube(&w, 1 + random_below(&seed, 16));
    add_cloud(&w, &seed, false, NULL);
    add_cloud(&w, &seed, true, NULL);
    const int material = random_below(&seed, 8);
    add_cloud(&w, &seed, false, material < 2 ? &materials[material] : NULL);

    const zt_vector site = random_vector(&seed, random_below(&seed, 4) ? 0 : 5e6);
    double transform[12];
    for (int instance = 0, count = 2 + random_below(&seed, 7); instance < count; instance++) {
        const zt_vector shift = zt_add(site, random_vector(&seed, 1));
        if (!instance || random_below(&seed, 4))
            random_transform(&seed, scales[random_below(&seed, COUNT_OF(scales))], shift,
                             transform);
        add_instance(&w, w.meshes[random_below(&seed, w.mesh_count)], transform);
    }
    if (!random_below(&seed, 3)) { /* a sheet that the camera may graze */
        const double sheet[12] = {4, 0, 0, site.x, 0, 0, 1, site.y + 1e-3, 0, 4, 0, site.z};
        add_instance(&w, w.meshes[2], sheet);
    }

    zt_camera *camera = &w.frame.camera;
    const double distance = distances[random_below(&seed, COUNT_OF(distances))];
    if (random_below(&seed, 3))
        random_transform(&seed, (zt_vector){1, 1, 1}, (zt_vector){0, 0, 0}, camera->pose);
    const zt_vector seen = zt_transform_point(camera->pose, site);
    camera->pose[3] = -seen.x;
    camera->pose[7] = -seen.y;
    camera->pose[11] = distance - seen.z;
    if (distance > 8 && camera->projection == ZT_PERSPECTIVE && random_below(&seed, 4))
        camera->fx = camera->fy = 30 * distance;
    camera->near_distance = random_below(&seed, 4) ? 0 : distance;
    camera->far_distance = random_below(&seed, 4) ? 0 : distance + 0.5;
    return w;
}
