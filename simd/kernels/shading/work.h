/* The shading kernels' working memory, and the steps that pass it between them.
 *
 * A tile is shaded in bands of a few rows, and each band goes through these files in turn:
 *
 *   pixels.c     lists the band's fragments, so that they fill whole vectors
 *   records.c    finds each fragment's triangle among those that are set up already
 *   set_up.c     sets up the others, a triangle to a lane
 *   chunks.h     interpolates, a fragment to a lane, with filter.c
 *   fragments.c  lights, with terms.h and sunlight.c; or surfaces.c hands the attributes over
 *   pixels.c     spreads the colours back over the pixels, averages them and encodes them */
#ifndef ZT_SIMD_KERNELS_SHADING_WORK_H
#define ZT_SIMD_KERNELS_SHADING_WORK_H

#include "simd/isa.h"
#include "simd/lanes.h"
#include "simd/shading.h"

enum {
    BAND_ROWS = 8, /* at most; a band also ends when its fragments might not fit */
    BAND_PIXELS = BAND_ROWS * ZT_TILE_SIZE,
    MOST_FRAGMENTS = 3 * BAND_PIXELS,
    SLACK = ZT_MOST_LANES, /* after each list, for whole vectors */
    RECORD_BITS = 12,      /* of a record's number */
    RECORDS_KEPT = 1000,   /* from band to band; more would crowd the tile out of the cache */
    MOST_RECORDS = RECORDS_KEPT + MOST_FRAGMENTS,
    SET_UP_GROUP = 512 /* triangles at once; sorting them by instance is quadratic at worst */
};

/* A *record* is a triangle set up for shading. It is made of rows of four words, so that the same
 * row of each lane's record can be loaded and transposed into four vectors.
 *
 * A plane is (a, b, c), and has the value a x + b y + c at the ray (x, y). An attribute is held as
 * its value at corner 0 and two steps, from there to corners 1 and 2. */
typedef enum record_row {
    /* The barycentric weight of corner 1 or 2 is its plane divided by the total. The total is
     * positive where the triangle is seen from behind. */
    PLANE_1_FLAGS,
    PLANE_2_ALPHA,
    TOTAL_CUTOFF,
    /* Only if the frame needs normals. */
    NORMAL_RED,
    NORMAL_STEP_1_GREEN,
    NORMAL_STEP_2_BLUE,
    /* Only if COLOR_VARIES. */
    COLOR_STEP_1,
    COLOR_STEP_2,
    /* Only if TEXTURED, or if the frame needs uvs. */
    UV_TEXTURE,
    UV_STEPS,
    /* Only if HAS_TERMS. */
    TERM_UV_MATERIAL,
    TERM_UV_STEPS,
    TERM_TINT,
    /* Only if the frame needs positions. */
    POSITION,
    POSITION_STEP_1,
    POSITION_STEP_2,
    /* Only if there is a sun. The position in sun space, and the bulge of the edge opposite each
     * corner: see set_up_sun. */
    SUN_POSITION_BULGE,
    SUN_STEP_1_BULGE,
    SUN_STEP_2_BULGE,
    ROW_COUNT
} record_row;

/* A record's flags. */
enum {
    COLOR_VARIES = 1,
    TEXTURED = 2,
    CUT_OUT = 4,
    BLENDED = 8,
    HAS_TERMS = 16,
    MAY_TRANSMIT = 32,
    RECOLORED = 64 /* its texture gives alpha alone */
};

/* Most records use only their first six rows. So that those lie close together in the cache, the
 * other rows are kept in further arrays, at the same index. */
enum { COMMON_ROWS = COLOR_STEP_1, RECORD_ARRAYS = (ROW_COUNT + COMMON_ROWS - 1) / COMMON_ROWS };

typedef struct record {
    int32_t rows[COMMON_ROWS][4];
} record;

/* In bytes from the start of a record. */
LANE_INLINE size_t row_offset(record_row row) {
    return (size_t)row / COMMON_ROWS * MOST_RECORDS * sizeof(record) +
           (size_t)row % COMMON_ROWS * 16;
}

/* Two masks over a vector of pixels. A *whole* pixel has the same triangle in all its samples, and
 * a *mixed* one has samples that differ. The rest are empty. */
typedef struct pixel_kinds {
    uint16_t whole, mixed;
} pixel_kinds;

/* What set-up needs of an instance. It is worked out when a thread first shades the instance, so
 * those that are hidden cost nothing. */
typedef struct shaded_instance {
    const zt_kernel_instance *placed;
    float tint[3]; /* linear; 1 if it has none */
    float pivot[3];
    float rows[3][4];        /* as in zt_instance_transform, but orthographic depth is always 1 */
    float normal_rows[3][3]; /* from the mesh to camera space; lengths are not kept */
    float sun_pivot[3], sun_rows[3][4]; /* to sun space, if there is a sun */
    int32_t number;
} shaded_instance;

enum { INSTANCES_KEPT = 64 };

typedef struct zt_shading_work {
    const zt_shading_frame *frame;
    zt_id_table id_table;
    int thread;
    shaded_instance instances[INSTANCES_KEPT]; /* by number, modulo their count */

    /* The records' packed ids, and a hash table that leads back from those. */
    int record_count;
    bool any_flags; /* false while every record is opaque and of one colour */
    bool any_terms;
    _Alignas(64) int32_t record_ids[MOST_RECORDS + SLACK];
    uint32_t record_table[1 << RECORD_BITS];

    /* The fragments. Their pixels are in the image, with x in the low half and y in the high. */
    _Alignas(64) int32_t pixels[MOST_FRAGMENTS + SLACK];
    int32_t id_before_first[SLACK], ids[MOST_FRAGMENTS + SLACK];
    int32_t red_green[MOST_FRAGMENTS + SLACK], blue_alpha[MOST_FRAGMENTS + SLACK];

    /* A *run* is some consecutive fragments with the same triangle. */
    int32_t run_ids[MOST_FRAGMENTS + SLACK];
    uint32_t run_records[MOST_FRAGMENTS + SLACK];     /* in bytes from the first record */
    uint16_t run_starts[MOST_FRAGMENTS / LANES + 32]; /* a bit for each lane of each vector */

    /* The mixed pixels, with an id and a colour for each sample. */
    _Alignas(64) int32_t mixed_pixels[BAND_PIXELS + SLACK];
    int32_t mixed_ids[ZT_MOST_SAMPLES][BAND_PIXELS + SLACK];
    int32_t mixed_red_green[ZT_MOST_SAMPLES][BAND_PIXELS + SLACK];
    int32_t mixed_blue_alpha[ZT_MOST_SAMPLES][BAND_PIXELS + SLACK];
    pixel_kinds kinds[BAND_PIXELS / LANES];

    _Alignas(64) record records[RECORD_ARRAYS * MOST_RECORDS];
} workspace;

/* Finds the runs of the first `count` fragments, and a record for each run. */
void PER_ISA(find_records)(workspace *w, int count);

/* Sets up some triangles of one instance, in the records with the given numbers. Both lists are
 * filled up to a whole vector. */
void PER_ISA(set_up_records)(workspace *w, int32_t instance, const int32_t *numbers,
                             const int32_t *triangles, int count);

/* Asks for the memory that read_shape will need for these triangles. */
void PER_ISA(prefetch_clusters)(const zt_hierarchy *shape, const uint32_t *triangles, int count);

/* Colours the first `count` fragments, and returns whether any is see-through. */
bool PER_ISA(shade_fragments)(workspace *w, int count);

/* Adds the first `count` fragments to the thread's survey of the shadow maps. */
void PER_ISA(survey_fragments)(workspace *w, int count);

/* Sets a bit in `holes` for each of the first `count` fragments that fails its alpha test at a
 * sample's offset in its pixel. A word holds the bits of one vector. */
void PER_ISA(find_holes)(workspace *w, int count, int32_t offset_x, int32_t offset_y,
                         uint16_t *holes);

/* shade_fragments for a frame that has a callback. */
bool PER_ISA(shade_by_callback)(workspace *w, int count);

/* Writes the first `count` fragments into the images that are wanted. */
void PER_ISA(write_geometry)(workspace *w, int count, const zt_tile *centre,
                             const zt_geometry_images *images);

zt_begin_shading_kernel PER_ISA(begin_shading);
zt_shade_pixels_kernel PER_ISA(shade_pixels);
zt_shade_samples_kernel PER_ISA(shade_samples);
zt_shade_geometry_kernel PER_ISA(shade_geometry);
zt_survey_shadows_kernel PER_ISA(survey_shadows);
zt_blend_layer_kernel PER_ISA(blend_layer);
zt_blend_list_kernel PER_ISA(blend_list);
zt_blend_background_kernel PER_ISA(blend_background);
zt_resolve_planes_kernel PER_ISA(resolve_planes);
zt_resolve_row_kernel PER_ISA(resolve_row);
zt_read_shape_kernel PER_ISA(read_shape);

#endif
