/* The rasterizer's part of the dispatch table. */
#include "simd/kernels/raster/entries.h"

const zt_raster_kernels PER_ISA(raster_kernels) = {
    .bin_run = PER_ISA(bin_run),
    .finish_binning = PER_ISA(finish_binning),
    .bin_ranked_run = PER_ISA(bin_ranked_run),
    .set_up_ranked = PER_ISA(set_up_ranked),
    .list_large = PER_ISA(list_large),
    .merge_alpha_fragments = PER_ISA(merge_alpha_fragments),
    .bound_box = PER_ISA(bound_box),
    .project_tree_node = PER_ISA(project_tree_node),
    .clear = PER_ISA(clear),
    .find_far_keys = PER_ISA(find_far_keys),
    .draw_compact = PER_ISA(draw_compact),
    .draw_large = PER_ISA(draw_large),
    .draw_hierarchy = PER_ISA(draw_hierarchy),
    .draw_compact_clusters = PER_ISA(draw_compact_clusters),
    .is_hidden = PER_ISA(is_hidden),
    .finish_drawing = PER_ISA(finish_drawing),
    .resolve = PER_ISA(resolve),
    .fill = PER_ISA(fill),
};
