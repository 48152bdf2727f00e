/* A copy of a mesh's shape in which each position is one vertex. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/weld.h"
#include "scene/normals/stages.h"

enum { AT_ONCE = 256, TRIANGLES_PER_TASK = 1 << 15 };

static bool number_vertices(const zt_mesh_desc *mesh, zt_welder *welder, uint32_t *numbers) {
    bool done = zt_welder_reserve(welder, mesh->triangle_count / 2 + AT_ONCE);
    for (size_t first = 0; done && first < mesh->vertex_count; first += AT_ONCE) {
        const size_t count =
            mesh->vertex_count - first < AT_ONCE ? mesh->vertex_count - first : AT_ONCE;
        float positions[AT_ONCE][3];
        for (size_t i = 0; i < count; i++)
            zt_position_to_weld(mesh, first + i, positions[i]);
        done = zt_weld(welder, positions, count, numbers + first);
    }
    return done;
}

typedef struct renumbering {
    zt_mesh_desc mesh;
    const uint32_t *numbers;
    uint32_t *indices;
} renumbering;

static void renumber(void *context, size_t task, int thread) {
    (void)thread;
    const renumbering job = *(const renumbering *)context;
    const size_t end = zt_task_end(task, TRIANGLES_PER_TASK, job.mesh.triangle_count);
    for (size_t triangle = task * TRIANGLES_PER_TASK; triangle < end; triangle++) {
        uint32_t vertices[3];
        zt_triangle_vertices(&job.mesh, triangle, vertices);
        for (size_t k = 0; k < 3; k++)
            job.indices[3 * triangle + k] = job.numbers[vertices[k]];
    }
}

bool zt_weld_mesh(const zt_mesh_desc *mesh, int threads, zt_mesh_desc *welded) {
    zt_welder welder = {.point_bytes = 3 * sizeof(float), .allocator = mesh->allocator};
    uint32_t *numbers = zt_allocate_from(mesh->allocator, mesh->vertex_count, sizeof *numbers),
             *indices = numbers;
    const bool numbered = numbers && number_vertices(mesh, &welder, numbers);
    zt_release_to(mesh->allocator, welder.slots);
    if (numbered && mesh->indices) {
        indices = zt_allocate_from(mesh->allocator, 3 * mesh->triangle_count, sizeof *indices);
        if (indices)
            zt_parallel_for(threads, zt_task_count(mesh->triangle_count, TRIANGLES_PER_TASK),
                            renumber, &(renumbering){*mesh, numbers, indices});
        zt_release_to(mesh->allocator, numbers);
    }
    *welded = (zt_mesh_desc){.positions = welder.points,
                             .position_stride = welder.point_bytes,
                             .vertex_count = welder.count,
                             .indices = indices,
                             .triangle_count = mesh->triangle_count,
                             .allocator = mesh->allocator};
    return numbered && indices;
}
