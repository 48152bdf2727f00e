/* Scenes of loose triangles for the tests of the priority order and the drawings. */
#ifndef TESTS_DRAWING_SOUP_H
#define TESTS_DRAWING_SOUP_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "base/vector.h"

#include <cmocka.h>
#include <ztile/drawing.h>

/* Zeroed, it is empty. */
typedef struct soup {
    float *positions;
    size_t triangle_count;
    zt_mesh *mesh;
    zt_scene *scene;
} soup;

typedef enum soup_kind { CROSSING, COPLANAR, TOUCHING, WOVEN, FANNED, SOUP_KINDS } soup_kind;

void add_triangle(soup *to, zt_vector a, zt_vector b, zt_vector c);

/* Two triangles with the sides `across` and `up`, facing along their cross product. */
void add_rectangle(soup *to, zt_vector corner, zt_vector across, zt_vector up);
void add_box(soup *to, zt_vector corner, zt_vector size);

/* From an apex to the ellipse with this centre and these radii. */
void add_fan(soup *to, zt_vector apex, zt_vector centre, const zt_vector radii[2], size_t count);

/* Within about 1 of the origin. */
void add_random_triangles(soup *to, soup_kind kind, size_t count, unsigned short seed[3]);
zt_vector random_vector(unsigned short seed[3]);

/* Makes the scene, with one instance of the triangles, or of `mesh` if that is set. */
void finish_soup(soup *made);
void release_soup(soup *made);

static inline size_t segment_count(const zt_path *path) { return path->count - !path->closed; }

static inline zt_segment path_segment(const zt_path *path, size_t number) {
    const zt_image_point from = path->points[number], to = path->points[(number + 1) % path->count];
    return (zt_segment){{from.x, from.y, 0}, {to.x, to.y, 0}};
}

#endif
