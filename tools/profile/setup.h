/* What `ztile profile` draws, and how each of its parts times a frame. */
#ifndef TOOLS_PROFILE_SETUP_H
#define TOOLS_PROFILE_SETUP_H

#include "shared/camera_path.h"
#include "shared/images.h"
#include "shared/messages.h"

#include <ztile/profile.h>

typedef enum image_choice { IMAGES_COLOR, IMAGES_DEPTH } image_choice;

typedef struct profile_setup {
    view_options view;
    zt_method method;
    image_choice images;
    int frames; /* for each time; 0 for as many as fit a short while */
    operands models;
    loaded_scene loaded;
    camera_path views;
    zt_frame_desc frame; /* of the view that is examined */
    double start_ms;     /* of the command */
} profile_setup;

static inline unsigned timed_images(const profile_setup *setup) {
    return setup->images == IMAGES_COLOR ? ZT_IMAGE_COLOR : ZT_IMAGE_DEPTH | ZT_IMAGE_IDS;
}

static inline int samples_per_pixel(const profile_setup *setup) {
    return setup->images == IMAGES_COLOR ? setup->frame.samples : 1;
}

/* Lens distortion is drawn by rays, whatever the method. */
bool casts_rays(const profile_setup *setup);

/* Whether the method has two front ends, and whether the frame takes the prepared one. */
bool can_walk(const profile_setup *setup);
bool walks(const profile_setup *setup);

/* The memory that the prepared meshes take. */
size_t prepared_bytes(const loaded_scene *loaded);

/* Whether the models can be read again, as pipes cannot. */
bool are_plain_files(operands models);

/* The images that --images asks for, of so many pixels. Release them whatever the result. */
int allocate_images(const profile_setup *setup, size_t pixels, zt_images *images);

int create_renderer(const zt_renderer_desc *desc, zt_renderer **renderer);
int time_frame(const profile_setup *setup, zt_renderer *renderer, const zt_frame_desc *frame,
               const zt_images *images, double *elapsed_ms);

/* Whether to time another round, after `rounds` of which the best frame took `best_ms`. A quick
 * frame gets many, and a slow one gets fewer than three only once `deadline_ms` has come. */
bool wants_another_round(const profile_setup *setup, int rounds, double best_ms,
                         double deadline_ms);

/* A part of the work with a progress bar of its own. end_progress removes the bar. */
typedef struct phase {
    progress_bar bar;
    zt_progress progress;
} phase;

void begin_phase(phase *part, const profile_setup *setup, const char *verb, const char *subject);
void advance_phase(const phase *part, double fraction);

#endif
