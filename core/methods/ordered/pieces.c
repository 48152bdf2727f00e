/* Bins and draws pieces. A piece is drawn as its whole triangle would be, so that it covers exactly
 * the same samples, and then those outside its cuts are dropped. */
#include "base/parallel.h"
#include "methods/ordered/ordered.h"

enum { PIECES_PER_TASK = 1024 };

typedef struct binned_piece {
    _Alignas(ZT_MOST_RECORD_BYTES) zt_large_triangle triangle;
    const zt_piece *piece;
} binned_piece;

static int32_t pixel_within(float position, int32_t size) {
    return (int32_t)zt_clamp(position, 0, size);
}

static void bin_piece(const zt_ordering *ordering, int thread, size_t instance,
                      const zt_piece *piece) {
    const zt_pass *pass = ordering->pass;
    const zt_view *view = &pass->culler.view;
    const zt_rectangle around = {pixel_within(piece->min[0] - 1, view->width),
                                 pixel_within(piece->min[1] - 1, view->height),
                                 pixel_within(piece->max[0] + 2, view->width),
                                 pixel_within(piece->max[1] + 2, view->height)};
    const uint64_t triangle = piece->triangle - zt_triangles_before(pass->scene, instance);
    float positions[9];
    zt_mesh_triangle(pass->scene->entries[instance].instance.mesh, ordering->streams, triangle,
                     positions);
    zt_instance_transform transform;
    zt_place_instance(pass->culler.constants, instance, &transform);
    const zt_run run = zt_run_of_copies(positions, (uint32_t)triangle, 1, &transform);
    zt_triangle_fan fan;
    pass->kernels->set_up_ranked(&pass->culler, &transform, &run, piece->rank, &fan);
    for (int i = 0; i < fan.count; i++) {
        binned_piece record = {fan.triangles[i], piece};
        const zt_rectangle pixels = zt_intersection(around, zt_large_pixels(&record.triangle));
        if (zt_is_empty(pixels))
            continue;
        zt_set_large_pixels(&record.triangle, pixels);
        zt_bin_record(zt_bins_writer(pass->store, thread), ZT_BIN_PIECE, &record, sizeof record,
                      pixels, 16 + (uint64_t)zt_area(pixels) / 16);
    }
}

static void bin_some_pieces(void *context, size_t task, int thread) {
    const zt_ordering *ordering = context;
    const zt_pass *pass = ordering->pass;
    zt_begin_stage(&pass->recorders[thread], ZT_STAGE_BIN, NULL);
    for (size_t i = task * PIECES_PER_TASK;
         i < ordering->order.piece_count && i < (task + 1) * PIECES_PER_TASK; i++) {
        const zt_piece *piece = &ordering->order.pieces[i];
        const size_t instance = zt_scene_find_instance(pass->scene, piece->triangle);
        if (instance >= pass->range.first && instance < pass->range.end)
            bin_piece(ordering, thread, instance, piece);
    }
    zt_end_stage(&pass->recorders[thread]);
}

void zt_bin_pieces(const zt_ordering *ordering) {
    zt_ordering shared = *ordering;
    zt_parallel_for(ordering->pass->store->writer_count,
                    (ordering->order.piece_count + PIECES_PER_TASK - 1) / PIECES_PER_TASK,
                    bin_some_pieces, &shared);
}

static bool inside_cuts(const zt_cut *cuts, uint32_t count, double x, double y) {
    for (const zt_cut *cut = cuts; cut < cuts + count; cut++) {
        const double value = (cut->a * x + cut->b * y) + cut->c;
        if (!(value > 0 || (value == 0 && (cut->a > 0 || (cut->a == 0 && cut->b > 0)))))
            return false;
    }
    return true;
}

static void keep_inside(const zt_order *order, const zt_piece *piece, const zt_tile *tile,
                        zt_fragment_list *fragments) {
    int kept = 0;
    for (int i = 0; i < fragments->count; i++) {
        const int32_t offset = fragments->offsets[i];
        const int x = tile->x + offset % ZT_TILE_STRIDE, y = tile->y + offset / ZT_TILE_STRIDE;
        fragments->offsets[kept] = offset; /* all of them have one key and one packed id */
        kept += inside_cuts(order->cuts + piece->first_cut, piece->cut_count,
                            x + (double)tile->offset_x / ZT_SUBPIXELS,
                            y + (double)tile->offset_y / ZT_SUBPIXELS);
    }
    fragments->count = kept;
}

static void draw_piece(const zt_ordering *ordering, zt_tile_context *context,
                       const binned_piece *binned) {
    const zt_raster_kernels *kernels = ordering->pass->kernels;
    const zt_tile *tile = &context->planes->tile;
    const zt_rectangle pixels = zt_intersection(
        zt_moved(zt_large_pixels(&binned->triangle), -tile->x, -tile->y), tile->region);
    zt_outcome outcome = ZT_OUTCOME_NO_SAMPLE;
    for (int row = pixels.top / ZT_CELL_SIZE;
         !zt_is_empty(pixels) && row * ZT_CELL_SIZE < pixels.bottom; row++) {
        for (zt_sample_plane *plane = context->planes;
             plane < context->planes + context->plane_count; plane++) {
            const zt_outcome listed = kernels->list_large(context, plane, &binned->triangle, row);
            outcome = listed > outcome ? listed : outcome;
            keep_inside(&ordering->order, binned->piece, &plane->tile, &plane->alpha_fragments);
            kernels->merge_alpha_fragments(&plane->tile, &plane->alpha_fragments);
        }
    }
    zt_count(context->culler.counts, outcome, 1);
}

void zt_draw_pieces(const zt_ordering *ordering, zt_tile_context *context) {
    int count;
    zt_bin_reader reader = zt_read_bins(&ordering->pass->store->bins, ZT_BIN_PIECE,
                                        context->planes->tile.x, context->planes->tile.y);
    for (const binned_piece *binned; (binned = zt_next_records(&reader, sizeof *binned, &count));)
        for (; count--; binned++)
            draw_piece(ordering, context, binned);
}
