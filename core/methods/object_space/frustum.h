/* From a scene's triangles to clipped polygons in image space. */
#ifndef ZT_METHODS_OBJECT_SPACE_FRUSTUM_H
#define ZT_METHODS_OBJECT_SPACE_FRUSTUM_H

#include "geometry/facet.h"
#include "scene/scene.h"

/* Each of six planes adds a corner to a triangle. Rounding could add more, which are dropped. */
enum { ZT_CLIPPED_CORNERS = 12 };

typedef struct zt_frustum {
    zt_camera camera; /* checked */
    zt_cull cull;
    zt_winding front_face;
    double margin; /* pixels around the image that count as in view */
    bool streams;  /* as in zt_mesh_triangle */
} zt_frustum;

/* Clips a triangle or a segment in camera space and projects it. Returns the number of corners. */
size_t zt_frustum_project(const zt_frustum *frustum, zt_facet facet,
                          zt_vector corners[ZT_CLIPPED_CORNERS]);

/* Which way a triangle in camera space faces, by the order of its corners. */
zt_facing zt_frustum_facing(const zt_frustum *frustum, const zt_vector corners[3]);

/* Reads the triangles of the scene's sequence, quickly if they are asked for in order. It starts
 * with only its first three members set. */
typedef struct zt_triangle_reader {
    const zt_scene *scene;
    const zt_camera *camera;
    bool streams; /* as in zt_mesh_triangle */
    /* The rest is of the triangle that was read last. */
    const zt_scene_entry *entry;
    uint64_t first_triangle; /* of that instance, in the sequence */
    float positions[9];
    double to_camera[12];
    bool mirrored, one_sided;
} zt_triangle_reader;

/* Gives the corners in camera space, and returns the triangle's number in its mesh. */
size_t zt_read_triangle(zt_triangle_reader *reader, size_t triangle, zt_vector corners[3]);

/* Whether the triangle that was read last, which has these corners, is culled. */
bool zt_frustum_culls(const zt_frustum *frustum, const zt_vector corners[3],
                      const zt_triangle_reader *reader);

/* Whether the eye lies in the plane of the triangle that was read last. */
bool zt_read_edge_on(const zt_triangle_reader *reader);

#endif
