/* Sort-last compositing: every rank draws its own scene, and the nearest sample of all wins. */
#ifndef TOOLS_MPI_COMPOSITE_H
#define TOOLS_MPI_COMPOSITE_H

#include "render/team.h"

/* Zeroed but for the team, it is ready. */
typedef struct compositor {
    render_team team; /* first, so that the team's draw function can find the rest */
    zt_images own;    /* what compositing needs and the caller did not ask for */
    size_t capacity;  /* of those images, in pixels */
    int64_t *claims;
} compositor;

int draw_and_composite(render_team *team, zt_renderer *renderer, const zt_scene *scene,
                       const zt_frame_desc *frame, const zt_images *images);
void release_compositor(compositor *ranks);

#endif
