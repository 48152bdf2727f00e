/* Building worlds. */
#include "tests/support/world.h"

#include "tests/support/random.h"

#include <string.h>

world flat_world(int width, int height) {
    world w = {.frame.camera = {.width = width,
                                .height = height,
                                .projection = ZT_ORTHOGRAPHIC,
                                .pose = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0},
                                .fx = 1,
                                .fy = 1}};
    assert_int_equal(zt_scene_create(&w.scene, NULL), ZT_OK);
    return w;
}

void release_world(world *w) {
    zt_scene_destroy(w->scene);
    for (int i = 0; i < w->mesh_count; i++) {
        zt_mesh_destroy(w->meshes[i]);
        free(w->positions[i]);
        free(w->indices[i]);
    }
}

/* Arrays end with their last value, so that a sanitizer sees any read past it. */
zt_mesh *add_mesh(world *w, const zt_vector *corners, size_t triangles, int layout,
                  const zt_material *material) {
    static const size_t strides[] = {12, 16, 13, 40};
    const size_t count = 3 * triangles, stride = strides[layout / 3 % 4];
    const size_t index_bytes = layout % 3 == 1 && count > UINT16_MAX ? 4 : (size_t)layout % 3 * 2;
    char *positions = malloc((count - 1) * stride + 12);
    void *indices = index_bytes ? malloc(count * index_bytes) : NULL;
    for (size_t corner = 0; corner < count; corner++) {
        const size_t vertex = indices ? count - 1 - corner : corner;
        const zt_vector p = corners[corner];
        const float narrowed[3] = {(float)p.x, (float)p.y, (float)p.z};
        memcpy(positions + vertex * stride, narrowed, sizeof narrowed);
        if (index_bytes == 2)
            ((uint16_t *)indices)[corner] = (uint16_t)vertex;
        else if (index_bytes)
            ((uint32_t *)indices)[corner] = (uint32_t)vertex;
    }
    const zt_mesh_desc desc = {.positions = positions,
                               .position_stride = stride,
                               .vertex_count = count,
                               .indices = indices,
                               .index_type = index_bytes == 2 ? ZT_INDEX_UINT16 : ZT_INDEX_UINT32,
                               .triangle_count = triangles,
                               .materials = material,
                               .material_count = material != NULL};
    assert_true(w->mesh_count < MOST_MESHES);
    w->positions[w->mesh_count] = positions;
    w->indices[w->mesh_count] = indices;
    assert_int_equal(zt_mesh_create(&desc, &w->meshes[w->mesh_count], NULL), ZT_OK);
    return w->meshes[w->mesh_count++];
}

void add_instance(world *w, zt_mesh *mesh, const double transform[12]) {
    assert_int_equal(zt_scene_add(w->scene, mesh, transform, NULL), ZT_OK);
}

void add_triangles(world *w, const zt_vector *corners, size_t triangles) {
    add_instance(w, add_mesh(w, corners, triangles, 0, NULL), NULL);
}

void prepare_world(world *w) {
    assert_int_equal(zt_scene_prepare(w->scene, &(zt_prepare_desc){.threads = 1}, NULL), ZT_OK);
}

zt_mesh *add_cube(world *w, int cells) {
    static const int steps[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    const size_t triangles = 12 * (size_t)cells * (size_t)cells;
    zt_vector *corners = malloc(3 * triangles * sizeof *corners), *next = corners;
    for (int face = 0; face < 6; face++)
        for (int cell = 0; cell < cells * cells; cell++)
            for (int k = 0; k < 6; k++) {
                const int axis = face / 2, back = face % 2;
                const int column = cell % cells + steps[k][0], row = cell / cells + steps[k][1];
                double p[3];
                p[axis] = back ? -1 : 1;
                p[(axis + 1 + back) % 3] = 2.0 * column / cells - 1;
                p[(axis + 2 - back) % 3] = 2.0 * row / cells - 1;
                *next++ = zt_vector_of(p);
            }
    zt_mesh *mesh = add_mesh(w, corners, triangles, cells, NULL);
    free(corners);
    return mesh;
}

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
