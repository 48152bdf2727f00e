/* The renderers and images that requests draw with, and whose turn it is. */
#ifndef TOOLS_VIEW_WORKSPACES_H
#define TOOLS_VIEW_WORKSPACES_H

#include "view/viewer.h"

/* A renderer with its images, kept from one frame to the next. */
typedef struct target {
    zt_renderer_desc desc;
    zt_renderer *renderer;
    zt_images images;
    size_t pixels; /* that the images can hold */
    int samples;
} target;

typedef struct workspace {
    target picture, overdraw;
    zt_scene *colored; /* the same meshes in `color`, since the loaded scene is everyone's */
    uint8_t color[3];

    /* The rest is changed under the pool's lock. */
    bool drawing;
    int users;               /* drawing or waiting */
    _Atomic uint64_t newest; /* the greatest serial that its channel has had */
    uint64_t channel;
    double used_ms; /* 0 if never */
} workspace;

/* Waits for the channel's turn. Gives SUPERSEDED if a newer request comes first, or BUSY. */
int take_workspace(const query *asked, workspace **taken);
void return_workspace(workspace *taken);

/* Gives the target this renderer, and `images` the kinds that are asked for, as ZT_IMAGE_ bits. */
int ready_target(target *own, zt_renderer_desc desc, const zt_frame_desc *frame, unsigned kinds,
                 zt_images *images);

/* The loaded scene, or its copy in the look's --color. */
int scene_in_color(workspace *own, const zt_scene *loaded, const look_options *look,
                   const zt_scene **scene);

#endif
