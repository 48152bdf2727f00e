/* Compositing in two collectives. First the ranks find each sample's greatest claim: its depth key,
 * then the lower instance number, which is the renderer's own order. Then the losers zero their
 * values, and a bitwise OR carries the winner's to rank 0 unchanged. */
#include "mpi/composite.h"

#include "shared/images.h"
#include "shared/messages.h"
#include "shared/pixels.h"

#include <mpi.h>
#include <string.h>

/* Samples in one exchange, which bounds MPI's own buffers and keeps its counts within an int. */
enum { BAND = 1 << 18 };

typedef struct plane {
    uint32_t *values;
    size_t words; /* to a sample */
} plane;

typedef struct sample_set {
    size_t count;
    int32_t *instances; /* in this rank's scene at first, and in the whole scene afterwards */
    uint32_t *keys;     /* likewise */
    plane planes[IMAGE_COUNT];
    size_t plane_count;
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
    for (size_t i = 0; i < count; i++) {
        set->instances[first + i] = best[i] ? INT32_MAX - (int32_t)(best[i] & INT32_MAX) : -1;
        set->keys[first + i] = (uint32_t)(best[i] >> 31);
    }

    for (const plane *each = set->planes; each < set->planes + set->plane_count; each++) {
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
    release_images(&ranks->own);
    free(ranks->claims);
    *ranks = (compositor){.team = ranks->team};
}

/* The images at the pixels' centres share one set of claims, and those of samples share another. */
enum {
    CENTRE_CLAIMS = ZT_IMAGE_KEYS | ZT_IMAGE_INSTANCES,
    SAMPLE_CLAIMS = ZT_IMAGE_SAMPLE_KEYS | ZT_IMAGE_SAMPLE_INSTANCES,
    OF_SAMPLES = SAMPLE_CLAIMS | ZT_IMAGE_SAMPLE_COLORS
};

/* What a rank draws so that the team can make the `wanted` images. Colour is resolved last. */
static unsigned images_to_draw(unsigned wanted) {
    unsigned drawn =
        wanted & ZT_IMAGE_COLOR ? (wanted ^ ZT_IMAGE_COLOR) | ZT_IMAGE_SAMPLE_COLORS : wanted;
    drawn |= drawn & OF_SAMPLES ? SAMPLE_CLAIMS : 0;
    return drawn & ~(unsigned)OF_SAMPLES ? drawn | CENTRE_CLAIMS : drawn;
}

/* Fills in the images that the caller has no use for. Every frame of a run wants the same ones,
 * though not always at the same size. */
static int complete_images(compositor *ranks, const zt_frame_desc *frame, zt_images *images) {
    const unsigned wanted = images_present(*images), drawn = images_to_draw(wanted);
    const size_t pixels = pixel_count(&frame->camera);
    if (pixels > ranks->capacity) {
        release_compositor(ranks);
        ranks->capacity = pixels;
        if (!(ranks->claims = allocate_pixels(2 * (size_t)BAND, sizeof *ranks->claims)))
            return out_of_memory();
    }
    const int status =
        reserve_images(&ranks->own, drawn & ~wanted, ranks->capacity, frame->samples);
    for (int kind = 0; kind < IMAGE_COUNT; kind++)
        if (!(wanted >> kind & 1))
            *image_in(images, kind) = *image_in(&ranks->own, kind);
    *images = select_images(*images, drawn);
    return status;
}

static sample_set gather_set(zt_images *drawn, bool of_samples, size_t count) {
    const unsigned planes = images_present(*drawn) & ~(unsigned)(CENTRE_CLAIMS | SAMPLE_CLAIMS);
    sample_set set = {.count = count,
                      .instances = (of_samples ? drawn->sample_instances : drawn->instances).pixels,
                      .keys = (of_samples ? drawn->sample_keys : drawn->keys).pixels};
    for (int kind = 0; kind < IMAGE_COUNT; kind++)
        if (planes >> kind & 1 && is_per_sample(kind) == of_samples)
            set.planes[set.plane_count++] =
                (plane){image_in(drawn, kind)->pixels, value_bytes(kind) / sizeof(uint32_t)};
    return set;
}

int draw_and_composite(render_team *team, zt_renderer *renderer, const zt_scene *scene,
                       const zt_frame_desc *frame, const zt_images *images) {
    compositor *ranks = (compositor *)team;
    const uint64_t instances = zt_scene_instance_count(scene);
    uint64_t instances_so_far;
    MPI_Scan(&instances, &instances_so_far, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    zt_images drawn = *images;
    int status = instances_so_far > ZT_MAX_INSTANCES
                     ? input_error("the parts have more than %d instances", ZT_MAX_INSTANCES)
                     : complete_images(ranks, frame, &drawn);
    zt_error error;
    if (!status)
        status = checked(zt_render(renderer, scene, frame, &drawn, &error), &error);
    status = agree(team, status);
    if (status)
        return status;

    const size_t pixels = pixel_count(&frame->camera);
    const sample_set centres = gather_set(&drawn, false, pixels);
    const sample_set samples = gather_set(&drawn, true, pixels * (size_t)frame->samples);
    composite(ranks, &centres, (int32_t)(instances_so_far - instances));
    composite(ranks, &samples, (int32_t)(instances_so_far - instances));
    if (team->rank == 0 && images->color.pixels)
        status =
            checked(zt_resolve_samples(renderer, frame, drawn.sample_colors, images->color, &error),
                    &error);
    return agree(team, status);
}
