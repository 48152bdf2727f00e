/* The world bounds of a scene's vertices in use. */
#include "base/parallel.h"
#include "scene/scene.h"

enum { TRIANGLES_PER_TASK = 1 << 16 };

static const zt_bounds nothing = {{INFINITY, INFINITY, INFINITY},
                                  {-INFINITY, -INFINITY, -INFINITY}};

static void include(zt_bounds *bounds, const double low[3], const double high[3]) {
    for (int axis = 0; axis < 3; axis++) {
        bounds->min[axis] = low[axis] < bounds->min[axis] ? low[axis] : bounds->min[axis];
        bounds->max[axis] = high[axis] > bounds->max[axis] ? high[axis] : bounds->max[axis];
    }
}

typedef struct survey {
    const zt_scene *scene;
    zt_bounds by_thread[ZT_MAX_THREADS];
} survey;

static void survey_triangles(void *context, size_t task, int thread) {
    survey *job = context;
    const zt_scene *scene = job->scene;
    zt_bounds bounds = job->by_thread[thread];
    const uint64_t begin = (uint64_t)task * TRIANGLES_PER_TASK, end = begin + TRIANGLES_PER_TASK;
    for (size_t i = zt_scene_find_instance(scene, begin);
         i < scene->count && scene->entries[i].first_triangle < end; i++) {
        const zt_scene_entry entry = scene->entries[i];
        const zt_mesh_desc mesh = entry.instance.mesh->desc;
        const size_t first = begin > entry.first_triangle ? begin - entry.first_triangle : 0;
        const size_t limit = end - entry.first_triangle;
        const size_t last = limit < mesh.triangle_count ? limit : mesh.triangle_count;
        for (size_t corner = 3 * first; corner < 3 * last; corner++) {
            const zt_vector p =
                zt_map_point(entry.instance.transform, zt_corner_position(&mesh, corner));
            const double point[3] = {p.x, p.y, p.z};
            if (isfinite(p.x + p.y + p.z))
                include(&bounds, point, point);
        }
    }
    job->by_thread[thread] = bounds;
}

zt_bounds zt_scene_bounds(const zt_scene *scene, int threads) {
    threads = zt_thread_count(threads);
    survey job = {.scene = scene};
    for (int thread = 0; thread < threads; thread++)
        job.by_thread[thread] = nothing;
    zt_parallel_for(threads, (scene->triangle_count + TRIANGLES_PER_TASK - 1) / TRIANGLES_PER_TASK,
                    survey_triangles, &job);
    zt_bounds bounds = nothing;
    for (int thread = 0; thread < threads; thread++)
        include(&bounds, job.by_thread[thread].min, job.by_thread[thread].max);
    return bounds;
}
