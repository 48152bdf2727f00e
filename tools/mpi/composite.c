/* Compositing in two collectives. First the ranks find each sample's greatest claim: its depth key,
 * then the lower instance number, which is the renderer's own order. Then the losers zero their
 * values, and a bitwise OR carries the winner's to rank 0 unchanged. */
#include "mpi/composite.h"

#include "shared/messages.h"
#include "shared/pixels.h"

#include <mpi.h>
#include <string.h>

/* Samples in one exchange, which bounds MPI's own buffers and keeps its counts within an int. */
enum { BAND = 1 << 18, MOST_PLANES = 4 };

typedef struct plane {
    uint32_t *values; /* NULL if it is not wanted */
    size_t words;     /* to a sample */
} plane;

typedef struct sample_set {
    size_t count;
    const uint32_t *keys;
    int32_t *instances; /* in this rank's scene at first, and in the whole scene afterwards */
    plane planes[MOST_PLANES];
} sample_set;

/* 0 for nothing, where every rank holds the background. */
static int64_t claim(uint32_t key, int32_t instance) {
    return key ? (int64_t)key << 31 | (INT32_MAX - instance) : 0;
}

static void composite_band(compositor *ranks, const sample_set *set, size_t first, size_t count,
                           int32_t first_instance) {
    const bool root = ranks->team.rank == 0;
    int64_t *mine = ranks->claims, *best = mine + BAND;
    for (size_t i = 0; i < count; i++)
        mine[i] = claim(set->keys[first + i], first_instance + set->instances[first + i]);
    MPI_Allreduce(mine, best, (int)count, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    ranks->team.exchanged_bytes += count * sizeof *mine;
    for (size_t i = 0; i < count; i++)
        set->instances[first + i] = best[i] ? INT32_MAX - (int32_t)(best[i] & INT32_MAX) : -1;

    for (const plane *each = set->planes; each < set->planes + MOST_PLANES; each++) {
        if (!each->values)
            continue;
        uint32_t *values = each->values + first * each->words;
        for (size_t i = 0; i < count; i++)
            if (mine[i] != best[i] || (!best[i] && !root))
                for (size_t word = 0; word < each->words; word++)
                    values[i * each->words + word] = 0;
        MPI_Reduce(root ? MPI_IN_PLACE : values, root ? values : NULL, (int)(count * each->words),
                   MPI_UINT32_T, MPI_BOR, 0, MPI_COMM_WORLD);
        ranks->team.exchanged_bytes += count * each->words * sizeof *values;
    }
}

static void composite(compositor *ranks, const sample_set *set, int32_t first_instance) {
    for (size_t first = 0; set->keys && first < set->count; first += BAND)
        composite_band(ranks, set, first, set->count - first < BAND ? set->count - first : BAND,
                       first_instance);
}

void release_compositor(compositor *ranks) {
    free(ranks->own.instances.pixels);
    free(ranks->own.keys.pixels);
    free(ranks->own.sample_keys.pixels);
    free(ranks->own.sample_instances.pixels);
    free(ranks->own.sample_colors.pixels);
    free(ranks->claims);
    *ranks = (compositor){.team = ranks->team};
}

static bool provide(zt_image *image, bool needed, size_t count, size_t bytes) {
    image->pixels = needed ? allocate_pixels(count, bytes) : NULL;
    return image->pixels || !needed;
}

/* Every frame of a run wants the same images, though not always at the same size. */
static int make_room(compositor *ranks, const zt_frame_desc *frame, const zt_images *wanted) {
    const size_t pixels = pixel_count(&frame->camera), samples = pixels * (size_t)frame->samples;
    if (pixels <= ranks->capacity)
        return 0;
    release_compositor(ranks);
    const bool color = wanted->color.pixels;
    const bool centres = wanted->depth.pixels || wanted->ids.pixels || wanted->instances.pixels ||
                         wanted->normals.pixels || wanted->barycentrics.pixels;
    zt_images *own = &ranks->own;
    ranks->capacity = pixels;
    ranks->claims = allocate_pixels(2 * (size_t)BAND, sizeof *ranks->claims);
    const bool done = ranks->claims && provide(&own->keys, centres, pixels, 4) &&
                      provide(&own->instances, centres && !wanted->instances.pixels, pixels, 4) &&
                      provide(&own->sample_keys, color, samples, 4) &&
                      provide(&own->sample_instances, color, samples, 4) &&
                      provide(&own->sample_colors, color, samples, 8);
    return done ? 0 : out_of_memory();
}

int draw_and_composite(render_team *team, zt_renderer *renderer, const zt_scene *scene,
                       const zt_frame_desc *frame, const zt_images *images) {
    compositor *ranks = (compositor *)team;
    const uint64_t instances = zt_scene_instance_count(scene);
    uint64_t instances_so_far;
    MPI_Scan(&instances, &instances_so_far, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    int status = instances_so_far > ZT_MAX_INSTANCES
                     ? input_error("the parts have more than %d instances", ZT_MAX_INSTANCES)
                     : make_room(ranks, frame, images);

    zt_images drawn = ranks->own;
    drawn.depth = images->depth;
    drawn.ids = images->ids;
    drawn.normals = images->normals;
    drawn.barycentrics = images->barycentrics;
    if (images->instances.pixels)
        drawn.instances = images->instances;
    zt_error error;
    if (!status)
        status = checked(zt_render(renderer, scene, frame, &drawn, &error), &error);
    status = agree(team, status);
    if (status)
        return status;

    const size_t pixels = pixel_count(&frame->camera);
    const sample_set centres = {pixels,
                                drawn.keys.pixels,
                                drawn.instances.pixels,
                                {{drawn.depth.pixels, 1},
                                 {drawn.ids.pixels, 1},
                                 {drawn.normals.pixels, 3},
                                 {drawn.barycentrics.pixels, 3}}};
    const sample_set samples = {pixels * (size_t)frame->samples,
                                drawn.sample_keys.pixels,
                                drawn.sample_instances.pixels,
                                {{drawn.sample_colors.pixels, 2}}};
    composite(ranks, &centres, (int32_t)(instances_so_far - instances));
    composite(ranks, &samples, (int32_t)(instances_so_far - instances));
    if (team->rank == 0 && images->color.pixels)
        status =
            checked(zt_resolve_samples(renderer, frame, drawn.sample_colors, images->color, &error),
                    &error);
    return agree(team, status);
}
