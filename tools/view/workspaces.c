/* A fixed pool of workspaces, which bounds the memory that any number of tabs can take. */
#include "view/workspaces.h"

#include "shared/images.h"
#include "shared/pixels.h"

#include <pthread.h>

/* A workspace that has rested this long is used again before a new one is filled. */
enum { WORKSPACE_COUNT = 12, STALE_MS = 5000 };

static workspace pool[WORKSPACE_COUNT];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static workspace *find_workspace(uint64_t channel) {
    const double stale_ms = now_ms() - STALE_MS;
    workspace *oldest = NULL;
    double oldest_ms = 0;
    for (workspace *at = pool; at < pool + WORKSPACE_COUNT; at++) {
        if (at->used_ms != 0 && at->channel == channel)
            return at;
        const double used_ms = at->used_ms != 0 ? at->used_ms : stale_ms;
        if (!at->users && (!oldest || used_ms < oldest_ms)) {
            oldest = at;
            oldest_ms = used_ms;
        }
    }
    if (oldest) {
        oldest->channel = channel;
        oldest->newest = 0;
    }
    return oldest;
}

/* With the lock held. */
static int wait_for_turn(workspace *own, uint64_t serial) {
    own->used_ms = now_ms();
    if (serial > own->newest) {
        own->newest = serial;
        (void)pthread_cond_broadcast(&changed);
    }
    own->users++;
    while (own->drawing && serial == own->newest)
        (void)pthread_cond_wait(&changed, &lock);
    if (serial != own->newest) {
        own->users--;
        return SUPERSEDED;
    }
    own->drawing = true;
    return 0;
}

int take_workspace(const query *asked, workspace **taken) {
    (void)pthread_mutex_lock(&lock);
    *taken = find_workspace(asked->channel);
    const int status = *taken ? wait_for_turn(*taken, asked->serial) : BUSY;
    (void)pthread_mutex_unlock(&lock);
    return status;
}

void return_workspace(workspace *taken) {
    (void)pthread_mutex_lock(&lock);
    taken->drawing = false;
    taken->users--;
    taken->used_ms = now_ms();
    (void)pthread_cond_broadcast(&changed);
    (void)pthread_mutex_unlock(&lock);
}

static bool same_renderer(const zt_renderer_desc *a, const zt_renderer_desc *b) {
    return a->isa == b->isa && a->threads == b->threads && a->tile_size == b->tile_size &&
           a->no_hiz == b->no_hiz && a->bin_bytes == b->bin_bytes;
}

int ready_target(target *own, zt_renderer_desc desc, const zt_frame_desc *frame, unsigned kinds,
                 zt_images *images) {
    if (!own->renderer || !same_renderer(&own->desc, &desc)) {
        zt_renderer_destroy(own->renderer);
        own->renderer = NULL;
        own->desc = desc;
        zt_error error;
        if (zt_renderer_create(&desc, &own->renderer, &error))
            return input_error("%s", error.message);
    }
    /* The images only grow, since drafts and full pictures take turns. */
    const size_t pixels = pixel_count(&frame->camera);
    if (pixels > own->pixels || frame->samples > own->samples) {
        release_images(&own->images);
        own->pixels = pixels > own->pixels ? pixels : own->pixels;
        own->samples = frame->samples > own->samples ? frame->samples : own->samples;
    }
    const int status = reserve_images(&own->images, kinds, own->pixels, own->samples);
    *images = select_images(own->images, kinds);
    return status;
}

int scene_in_color(workspace *own, const zt_scene *loaded, const look_options *look,
                   const zt_scene **scene) {
    *scene = look->color[3] ? own->colored : loaded;
    if (!look->color[3] || (own->colored && !memcmp(own->color, look->color, sizeof own->color)))
        return 0;
    zt_scene_destroy(own->colored);
    own->colored = NULL;
    zt_scene *copy = NULL;
    zt_error error;
    zt_status status = zt_scene_create(&copy, &error);
    for (size_t i = 0; i < zt_scene_instance_count(loaded) && !status; i++) {
        const zt_instance *instance = zt_scene_instance(loaded, i);
        status = zt_scene_add(copy, instance->mesh, instance->transform, &error);
        if (!status)
            status = zt_scene_set_color(copy, i, ZT_COLORING_REPLACE, look->color, &error);
    }
    if (status) {
        zt_scene_destroy(copy);
        return checked(status, &error);
    }
    memcpy(own->color, look->color, sizeof own->color);
    *scene = own->colored = copy;
    return 0;
}
