/* The stream front end: shares runs of triangles out among threads, and bins their strays. */
#include "base/parallel.h"
#include "raster/pass.h"
#include "raster/stray.h"

enum { LONGEST_RUN = 8192, SHORTEST_RUN = 256, PIECES_PER_TASK = 1024 };

typedef struct streamer {
    zt_binner binner; /* first, so that its sink leads back here */
    zt_pass *pass;
    int thread;
    const zt_piece *piece; /* if not NULL, strays stand for this piece of them */
} streamer;

static int32_t pixel_within(float position, int32_t size) {
    return position > 0 ? (position < (float)size ? (int32_t)position : size) : 0;
}

static void bin_piece(streamer *self, const zt_large *triangle) {
    const zt_piece *piece = self->piece;
    const zt_view *view = &self->pass->view;
    const zt_rectangle around = {pixel_within(piece->min[0] - 1, view->width),
                                 pixel_within(piece->min[1] - 1, view->height),
                                 pixel_within(piece->max[0] + 2, view->width),
                                 pixel_within(piece->max[1] + 2, view->height)};
    const zt_rectangle pixels = zt_intersection(around, zt_large_pixels(triangle));
    if (zt_is_empty(pixels))
        return;
    zt_binned_piece record = {*triangle, piece};
    zt_set_large_pixels(&record.triangle, pixels);
    zt_bin_record(self->pass->bins, self->thread, ZT_BIN_PIECE, &record, sizeof record, pixels,
                  16 + (uint64_t)zt_area(pixels) / 16);
}

static void bin_stray(zt_sink *sink, const zt_placement *placement, const zt_stray *stray) {
    streamer *self = (streamer *)sink;
    zt_fan fan;
    zt_set_up_stray(self->pass->viewing, &sink->window, placement, stray, &fan);
    for (const zt_large *triangle = fan.triangles; triangle < fan.triangles + fan.count;
         triangle++) {
        const zt_rectangle pixels = zt_large_pixels(triangle);
        if (self->piece)
            bin_piece(self, triangle);
        else
            zt_bin_record(self->pass->bins, self->thread, ZT_BIN_LARGE, triangle, sizeof *triangle,
                          pixels, 16 + (uint64_t)zt_area(pixels) / 128);
    }
    if (sink->tally) {
        sink->tally->fates[fan.count ? ZT_FATE_BINNED : fan.fate]++;
        sink->tally->clipped += fan.count && zt_needs_clipping(stray);
    }
}

static void start_streamer(streamer *self, zt_pass *pass, int thread, zt_tally *tally) {
    *self = (streamer){.binner = {.sink = {bin_stray, pass->view, pass->image, tally},
                                  .lists = zt_bin_lists(pass->bins, thread, ZT_BIN_COMPACT),
                                  .chunks = zt_bin_chunks(pass->bins, thread),
                                  .tile_bits = pass->bins->grid.tile_bits,
                                  .tile_columns = pass->bins->grid.columns[0]},
                       .pass = pass,
                       .thread = thread};
}

static void bin_run(streamer *self, size_t instance, uint64_t first, uint64_t count,
                    const uint32_t *ranks) {
    const zt_pass *pass = self->pass;
    const zt_mesh_desc *mesh = &pass->viewing->scene->entries[instance].instance.mesh->desc;
    const zt_run run = {.positions = mesh->positions,
                        .stride = mesh->position_stride,
                        .vertex_count = (uint32_t)mesh->vertex_count,
                        .indices = mesh->indices,
                        .short_indices = mesh->index_type == ZT_INDEX_UINT16,
                        .first = (uint32_t)first,
                        .count = (uint32_t)count,
                        .ranks = ranks,
                        .all_stray = self->piece != NULL};
    zt_placement placement;
    zt_place(pass->viewing, pass->span, instance, NULL, &placement);
    pass->kernels->bin_run(&self->binner, &placement, &run);
    if (self->binner.sink.tally)
        self->binner.sink.tally->entered += count;
}

/* Takes the next stretch of the scene's sequence that begins in a streamed instance. */
static bool claim(zt_pass *pass, uint64_t length, size_t *instance, uint64_t *begin,
                  uint64_t *end) {
    const zt_scene *scene = pass->viewing->scene;
    uint64_t next = pass->next_triangle;
    do {
        if (next >= pass->end_triangle)
            return false;
        *instance = zt_scene_find_instance(scene, next);
        *begin = next;
        while (*instance < pass->span.end && zt_pass_hierarchy(pass, *instance))
            *begin = ++*instance < pass->span.end ? scene->entries[*instance].first_triangle
                                                  : pass->end_triangle;
        *end = *begin + length < pass->end_triangle ? *begin + length : pass->end_triangle;
    } while (!atomic_compare_exchange_weak(&pass->next_triangle, &next, *end));
    return true;
}

static void bin_stretch(streamer *self, size_t instance, uint64_t begin, uint64_t end) {
    const zt_pass *pass = self->pass;
    uint32_t ranks[LONGEST_RUN + ZT_MOST_LANES];
    for (; begin < end; instance++) {
        const zt_scene_entry *entry = &pass->viewing->scene->entries[instance];
        const uint64_t first = begin - entry->first_triangle;
        const uint64_t left = entry->instance.mesh->desc.triangle_count - first;
        const uint64_t count = left < end - begin ? left : end - begin;
        begin += count;
        if (pass->ranker)
            pass->ranker(pass->viewing, pass->order, instance, (uint32_t)first, (uint32_t)count,
                         ranks);
        if (!zt_pass_hierarchy(pass, instance))
            bin_run(self, instance, first, count, pass->ranker ? ranks : NULL);
    }
}

static void stream_until_full(void *context, size_t task, int thread) {
    zt_pass *pass = context;
    zt_pool *pool = &pass->bins->pool;
    zt_recorder *recorder = &pass->recorders[thread];
    zt_begin_stage(recorder, ZT_STAGE_BIN, NULL);
    streamer self;
    start_streamer(&self, pass, thread, zt_if_counting(recorder, &recorder->triangles));
    const uint64_t share = pass->streamed_triangles / (16 * (uint64_t)pass->bins->threads) /
                           SHORTEST_RUN * SHORTEST_RUN;
    const uint64_t length = share < SHORTEST_RUN  ? SHORTEST_RUN
                            : share < LONGEST_RUN ? share
                                                  : LONGEST_RUN;
    size_t instance;
    uint64_t begin, end;
    /* The first task takes a stretch whatever the budget, so that every pass gets on. */
    for (bool must = task == 0; (must || pool->filled_bytes < pass->bin_bytes) && !pool->failed &&
                                claim(pass, length, &instance, &begin, &end);
         must = false)
        bin_stretch(&self, instance, begin, end);
    pass->kernels->finish_binning(&self.binner);
    zt_end_stage(recorder);
}

void zt_bin_stream(zt_pass *pass) {
    const size_t threads = (size_t)pass->bins->threads;
    if (pass->next_triangle < pass->end_triangle)
        zt_parallel_for(pass->bins->threads, pass->streamed_triangles > SHORTEST_RUN ? threads : 1,
                        stream_until_full, pass);
}

static void bin_some_pieces(void *context, size_t task, int thread) {
    zt_pass *pass = context;
    const zt_scene *scene = pass->viewing->scene;
    zt_begin_stage(&pass->recorders[thread], ZT_STAGE_BIN, NULL);
    streamer self;
    start_streamer(&self, pass, thread, NULL);
    for (size_t i = task * PIECES_PER_TASK;
         i < pass->order->piece_count && i < (task + 1) * PIECES_PER_TASK; i++) {
        self.piece = &pass->order->pieces[i];
        const size_t instance = zt_scene_find_instance(scene, self.piece->triangle);
        const uint32_t rank[ZT_MOST_LANES] = {self.piece->rank};
        if (instance >= pass->span.first && instance < pass->span.end)
            bin_run(&self, instance, self.piece->triangle - scene->entries[instance].first_triangle,
                    1, rank);
    }
    zt_end_stage(&pass->recorders[thread]);
}

void zt_bin_pieces(zt_pass *pass) {
    zt_parallel_for(pass->bins->threads,
                    (pass->order->piece_count + PIECES_PER_TASK - 1) / PIECES_PER_TASK,
                    bin_some_pieces, pass);
}
