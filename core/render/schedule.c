/* The tile tasks of a pass. */
#include "render/schedule.h"

#include "base/parallel.h"
#include "base/sort.h"

typedef struct weighing {
    const zt_grid *grid;
    const zt_bins *bins;
    const zt_raycaster *raycaster;
    uint64_t *weights;
} weighing;

static uint64_t ray_weight(const zt_raycaster *raycaster, zt_rectangle pixels) {
    return zt_raycaster_may_hit(raycaster, pixels) ? (uint64_t)zt_area(pixels) : 0;
}

static void weigh_row(void *context, size_t row, int thread) {
    (void)thread;
    const weighing *job = context;
    const int columns = job->grid->columns[0];
    for (int tile = (int)row * columns; tile < ((int)row + 1) * columns; tile++)
        job->weights[tile] = job->bins
                                 ? zt_tile_weight(job->bins, tile)
                                 : ray_weight(job->raycaster, zt_tile_pixels(job->grid, tile));
}

/* No task should be more than this share of the pass, or the last to finish would hold the rest up.
 * Each part of a split tile reads all its bins, walks its hierarchies from the root, and opens
 * again the clusters on its borders, so splitting further costs more than it gains. */
static uint64_t shares(int threads) { return 3 * (uint64_t)threads; }

/* What resolving a pixel weighs beside a small triangle, whether or not anything is drawn. */
enum { PIXELS_PER_TRIANGLE = 32 };

static size_t add_tasks(zt_tile_task *tasks, const zt_grid *grid, int tile, uint64_t weight,
                        uint64_t heaviest) {
    const zt_rectangle pixels = zt_tile_pixels(grid, tile);
    int width = 1 << grid->tile_bits, height = width;
    for (uint64_t part = weight; part > heaviest && width > ZT_REGION_ALIGNMENT; part /= 2)
        *(height == width ? &height : &width) /= 2;
    size_t count = 0;
    for (int y = pixels.top; y < pixels.bottom; y += height)
        for (int x = pixels.left; x < pixels.right; x += width)
            tasks[count++] = (zt_tile_task){
                tile, zt_intersection((zt_rectangle){x, y, x + width, y + height}, pixels),
                weight > 0};
    return count;
}

/* One thread weighs the tiles, unless that may take long enough to hold the others up. For rays it
 * is a descent of the instance tree. For bins it reads a list from each thread that wrote to the
 * tile, and there are no more lists than chunks. */
static bool is_worth_sharing(const weighing *job, size_t tiles, int threads) {
    enum { MANY = 4096 };
    const zt_bins *bins = job->bins;
    if (tiles >= MANY)
        return true;
    if (tiles * (size_t)threads < MANY)
        return false;
    return bins ? bins->bytes_taken > MANY * bins->chunk_bytes
                : zt_raycaster_instance_count(job->raycaster) > MANY;
}

static bool make_schedule(zt_schedule *schedule, weighing job, int threads) {
    const size_t tiles = (size_t)zt_tile_count(job.grid);
    /* A tile is split in fewer than twice as many parts as it has shares. */
    job.weights = zt_scratch_reserve(&schedule->weights, tiles, sizeof(uint64_t));
    uint64_t *words = zt_scratch_reserve(&schedule->words, 2 * tiles, sizeof(uint64_t));
    schedule->tasks =
        zt_scratch_reserve(&schedule->room, tiles + 2 * shares(threads), sizeof(zt_tile_task));
    if (!job.weights || !words || !schedule->tasks)
        return false;
    zt_parallel_for(is_worth_sharing(&job, tiles, threads) ? threads : 1, (size_t)job.grid->rows[0],
                    weigh_row, &job);

    /* Tiles within a factor of two in weight stay in the image's order, which suits the caches. */
    uint64_t total = (uint64_t)(job.grid->width * job.grid->height / PIXELS_PER_TRIANGLE);
    size_t empty_tiles = 0;
    for (size_t tile = 0; tile < tiles; tile++) {
        total += job.weights[tile];
        words[tile] = (uint64_t)__builtin_clzll(job.weights[tile] << 1 | 1) << 32 | tile;
        empty_tiles += !job.weights[tile];
    }
    words = zt_sort_by_high_half(words, words + tiles, tiles);
    const uint64_t heaviest =
        zt_threads_at_hand(threads) > 1 ? total / shares(threads) + 512 : UINT64_MAX;
    schedule->count = 0;
    /* An empty tile only writes memory, which two cores do hardly faster than one. So the empty
     * tiles are spread evenly among the others, and are filled while those are drawn. */
    for (size_t i = 0, empty = 0; i < tiles; i++) {
        const bool fills = (empty + 1) * tiles <= (i + 1) * empty_tiles;
        const int tile = (int)(uint32_t)words[fills ? tiles - empty_tiles + empty++ : i - empty];
        schedule->count += add_tasks(schedule->tasks + schedule->count, job.grid, tile,
                                     job.weights[tile], heaviest);
    }
    return true;
}

bool zt_schedule_bins(zt_schedule *schedule, const zt_bins *bins, int threads) {
    return make_schedule(schedule, (weighing){.grid = &bins->grid, .bins = bins}, threads);
}

bool zt_schedule_rays(zt_schedule *schedule, const zt_grid *grid, int threads,
                      const zt_raycaster *raycaster) {
    return make_schedule(schedule, (weighing){.grid = grid, .raycaster = raycaster}, threads);
}

void zt_schedule_release(zt_schedule *schedule) {
    zt_scratch_release(&schedule->weights);
    zt_scratch_release(&schedule->words);
    zt_scratch_release(&schedule->room);
}
