/* The kinds of work that ztile-bench times. Each function adds a scene's benchmarks of one kind. */
#ifndef BENCH_JOBS_H
#define BENCH_JOBS_H

#include "scenes/fixture.h"

/* Past the first, a peer would take minutes and more memory than ztile; past the second, so many
 * instanced triangles are not streamed. */
enum { MOST_TRIANGLES_FOR_PEERS = 20000000, MOST_TRIANGLES_TO_STREAM = 250000000 };

static inline bool suits_peers(const recipe *scene) {
    return scene->generate.triangles <= MOST_TRIANGLES_FOR_PEERS;
}

typedef struct frame_plan {
    bool no_stream; /* for so many triangles that streaming, and llvmpipe, would take minutes */
    bool isas;      /* every instruction set, and not only the widest */
    bool threads;   /* 1, 2, 4 and so on, and not only all */
    bool raycast;   /* these three add methods */
    bool ordered;   /* backface and painter */
    bool priority;
    bool unculled;     /* also with both sides drawn */
    int color_samples; /* also lit colour, at 1 sample and at this many, and that with a sun */
} frame_plan;

/* frame/<scene>/. `options` narrows the instruction sets and the front ends. */
void add_frames(const recipe *scene, frame_plan plan, const view_options *options);

/* prepare/<scene>/ beside Embree's build, and normals/<scene>/. */
void add_preparing(const recipe *scene);
void add_normals(const recipe *scene);

/* load/<scene>/ beside Assimp: the scene's first mesh in each format, or its own file. */
void add_loading(const recipe *scene);
void add_loading_own_file(const recipe *scene);

/* memory/<scene>/: from the file to a depth image, with the most memory that was in use. */
void add_memory(const recipe *scene);

/* draw/<scene>/: lines and facets in object space. */
void add_drawings(const recipe *scene);

/* write/<scene>/: the first view in each image format. */
void add_writing(const recipe *scene);

/* effects/<scene>/: ambient occlusion and edges over the first view. */
void add_effects(const recipe *scene);

/* command/<scene>/: the ztile command from start to exit, for one picture and for a turntable. */
void add_commands(const recipe *scene, int turntable_views);

/* kernel/<kernel>/<instruction set>, from bench/kernels*. */
void add_kernel_benchmarks(void);

/* Draws the fixture's first view in colour or as depth and ids. Destroy `drawn` in any case. */
struct picture;
zt_status draw_first_view(const fixture *setup, bool color, struct picture *drawn, zt_error *error);

#endif
