/* What holds for a whole frame: the camera, the scene's instances, and the packed ids that name
 * their triangles. */
#ifndef ZT_SIMD_FRAME_H
#define ZT_SIMD_FRAME_H

#include "simd/mesh.h"
#include "simd/view.h"

/* A *packed id* names an instance and one of its triangles in 32 bits. The instances' triangles
 * take consecutive slots, with each instance starting on a new page of slots, and slot s has the
 * packed id ZT_FIRST_PACKED_ID - s. As unsigned numbers, packed ids therefore fall as instance and
 * triangle numbers rise, and a table of pages leads back to those. */
enum {
    ZT_FIRST_PACKED_ID = -2,
    /* A scene with more slots than 32 bits can number is drawn one range of instances at a time.
     * This stands for any triangle of an earlier range. */
    ZT_EARLIER_PACKED_ID = -1
};

typedef struct zt_id_page {
    int32_t instance;
    int32_t first_triangle; /* of that instance, in this page */
} zt_id_page;

typedef struct zt_id_table {
    const zt_id_page *pages;
    uint64_t first_slot; /* of the range, among the scene's */
    int page_bits;
    bool one_instance; /* then there is no need to look */
} zt_id_table;

typedef struct zt_ids {
    int32_t instance, triangle;
} zt_ids;

static inline uint32_t zt_slot_of(int32_t packed_id) {
    return (uint32_t)ZT_FIRST_PACKED_ID - (uint32_t)packed_id;
}

static inline zt_ids zt_unpack_id(const zt_id_table *table, int32_t packed_id) {
    const uint32_t slot = zt_slot_of(packed_id);
    const zt_id_page page = table->pages[slot >> table->page_bits];
    return (zt_ids){page.instance,
                    page.first_triangle + (int32_t)(slot & ((1U << table->page_bits) - 1))};
}

/* With many instances, the resolve would otherwise wait for each one's page. */
static inline void zt_prefetch_id_page(const zt_id_table *table, int32_t packed_id) {
    __builtin_prefetch(&table->pages[zt_slot_of(packed_id) >> table->page_bits]);
}

typedef struct zt_kernel_instance {
    _Alignas(64) double to_world[12];
    const zt_kernel_mesh *mesh; /* NULL once the instance is removed */
    uint64_t first_slot;
    bool mirrored, one_sided, hidden;
    /* A tint multiplies the colours of the mesh, or white if it replaces them. */
    bool tinted, replaces_colors;
    uint8_t tint[3]; /* sRGB */
} zt_kernel_instance;

static inline void zt_prefetch_instance(const zt_kernel_instance *instance) {
    for (size_t at = 0; at < sizeof *instance; at += 64)
        __builtin_prefetch((const char *)instance + at);
}

typedef struct zt_frame_constants {
    zt_view view;
    double pose[12];       /* world to camera space */
    double intrinsics[12]; /* camera space to view space */
    bool remote_eye;       /* too far away, for its focal length, to serve as the pivot */
    /* On screen, of instances that do not mirror: first the two-sided, and then the one-sided. */
    bool keeps_clockwise[2], keeps_counter_clockwise[2];
    bool front_is_clockwise; /* on screen, for instances that do not mirror */
    const zt_kernel_instance *instances;
    zt_id_table id_table; /* of the range of instances that is being drawn */
} zt_frame_constants;

/* Whether the triangle with a packed id is drawn in one of a set of alpha modes. */
static inline bool zt_id_has_alpha_mode(const zt_frame_constants *constants, int32_t packed_id,
                                        unsigned modes) {
    const zt_ids ids = zt_unpack_id(&constants->id_table, packed_id);
    return zt_has_alpha_mode(constants->instances[ids.instance].mesh, (uint32_t)ids.triangle,
                             modes);
}

/* ---- plain/place.c ---- */

/* From an instance's mesh to camera space, and from camera space on to view space. */
void zt_mesh_to_camera(const zt_frame_constants *constants, size_t instance, double to_camera[12]);
void zt_apply_intrinsics(const zt_frame_constants *constants, const double to_camera[12],
                         double to_view[12]);

static inline void zt_mesh_to_view(const zt_frame_constants *constants, size_t instance,
                                   double to_view[12]) {
    double to_camera[12];
    zt_mesh_to_camera(constants, instance, to_camera);
    zt_apply_intrinsics(constants, to_camera, to_view);
}

/* Sets all but the ids and the windings, for anything that has a matrix to the world. The bounds on
 * rounding are zero. */
void zt_place_matrix(const zt_frame_constants *constants, const double to_world[12],
                     zt_instance_transform *transform);

/* Sets all but the bounds on rounding. */
void zt_place_instance(const zt_frame_constants *constants, size_t instance,
                       zt_instance_transform *transform);

/* Narrows a matrix for directions to floats, scaled so that its longest row has length 1. */
void zt_narrow_directions(const double rows[9], float narrowed[3][3]);

/* A normal is transformed by a matrix's inverse transpose, so the way back is the transpose. This
 * narrows that in the same way. */
void zt_narrow_transpose(const double matrix[12], float narrowed[3][3]);

/* What turns an instance's normals to camera space. It does not keep their lengths. */
void zt_place_normals(const zt_frame_constants *constants, size_t instance, float rows[3][3]);

/* ---- plain/edge_on.c ---- */

/* How far the eye may be from where it was meant to be, relative to a mesh. */
double zt_eye_uncertainty(const double pose[12], const double to_camera[12]);

/* Whether a perspective camera's eye lies in a triangle's plane, as nearly as their coordinates can
 * tell, with the triangle reaching up to it. `positions` are the three corners in the mesh. */
bool zt_is_edge_on(const double pose[12], const double to_camera[12], const float positions[9]);

#endif
