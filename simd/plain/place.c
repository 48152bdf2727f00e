/* Places instances before the camera: composes their matrices in double precision, and narrows the
 * result to floats. */
#include "simd/affine.h"
#include "simd/instance_tree.h"

#include <string.h>

void zt_mesh_to_camera(const zt_frame_constants *constants, size_t instance, double to_camera[12]) {
    zt_affine_compose(constants->pose, constants->instances[instance].to_world, to_camera);
}

/* This is a product of matrices, without the terms that are always zero. */
void zt_apply_intrinsics(const zt_frame_constants *constants, const double to_camera[12],
                         double to_view[12]) {
    const double *k = constants->intrinsics;
    for (int column = 0; column < 4; column++) {
        const double depth = to_camera[8 + column];
        to_view[column] = k[0] * to_camera[column] + k[2] * depth;
        to_view[4 + column] = k[5] * to_camera[4 + column] + k[6] * depth;
        to_view[8 + column] = depth;
    }
    to_view[3] += k[3];
    to_view[7] += k[7];
}

/* The pivot is the eye, in the mesh's space. For a remote eye it is the point of the view axis that
 * is abreast of the mesh's origin. It depends on the camera and the matrix alone, so that meshes
 * which share a matrix and some vertices still meet. */
static void choose_pivot(const double to_camera[12], bool remote_eye, float narrowed[3]) {
    double inverse[12], pivot[3];
    zt_affine_invert(to_camera, inverse);
    zt_affine_apply(inverse, (const double[3]){0, 0, remote_eye ? to_camera[11] : 0}, pivot);
    /* A matrix that all but flattens the mesh puts that point so far out that subtracting it would
     * lose precision. The mesh's origin serves then. */
    const double reach[3] = {fabs(pivot[0]), fabs(pivot[1]), fabs(pivot[2])};
    double terms = 0, distance = 0;
    for (const double *row = to_camera; row < to_camera + 12; row += 4) {
        terms += zt_dot3((const double[3]){fabs(row[0]), fabs(row[1]), fabs(row[2])}, reach);
        distance += fabs(row[3]);
    }
    const bool sound = terms <= 16 * distance && reach[0] + reach[1] + reach[2] < 1e30;
    for (int axis = 0; axis < 3; axis++)
        narrowed[axis] = sound ? (float)pivot[axis] : 0;
}

void zt_place_matrix(const zt_frame_constants *constants, const double to_world[12],
                     zt_instance_transform *transform) {
    double to_camera[12], to_view[12], at_pivot[3];
    zt_affine_compose(constants->pose, to_world, to_camera);
    zt_apply_intrinsics(constants, to_camera, to_view);
    const double uncertainty =
        constants->view.perspective ? zt_eye_uncertainty(constants->pose, to_camera) : 0;
    memset(transform->error, 0, sizeof transform->error);
    transform->least_unclipped_depth = (float)zt_clamp(uncertainty, constants->view.near, FLT_MAX);
    choose_pivot(to_camera, constants->remote_eye, transform->pivot);
    zt_affine_apply_to_floats(to_view, transform->pivot, at_pivot);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            transform->rows[row][column] =
                (float)(column < 3 ? to_view[4 * row + column] : at_pivot[row]);
}

void zt_place_instance(const zt_frame_constants *constants, size_t instance,
                       zt_instance_transform *transform) {
    const zt_kernel_instance *placed = &constants->instances[instance];
    const uint64_t slot = placed->first_slot - constants->id_table.first_slot;
    zt_place_matrix(constants, placed->to_world, transform);
    transform->first_packed_id = (int32_t)((uint32_t)ZT_FIRST_PACKED_ID - (uint32_t)slot);
    transform->instance = (uint32_t)instance;
    const bool keeps[2] = {constants->keeps_clockwise[placed->one_sided],
                           constants->keeps_counter_clockwise[placed->one_sided]};
    transform->keeps_clockwise = keeps[placed->mirrored];
    transform->keeps_counter_clockwise = keeps[!placed->mirrored];
    transform->front_is_clockwise = constants->front_is_clockwise != placed->mirrored;
}

void zt_place_item(const zt_frame_constants *constants, zt_tree_item item,
                   zt_instance_transform *transform) {
    zt_place_instance(constants, item.instance, transform);
    transform->last_triangle = item.hierarchy->triangle_count - 1;
    zt_bound_errors(item.hierarchy->centre, item.hierarchy->extent, transform);
}

/* Sizes here are sums of magnitudes. Let d be the distance from the eye to an instance's origin.
 * In camera space, the terms that transform one of its vertices come to the vertex's own, plus at
 * most 16 d for the pivot (see choose_pivot) and 17 d for the pivot's image. That is at most 33
 * times `size`. A vertex is off by 3.5 epsilons of its terms, counting the narrowing of the matrix,
 * and the ray caster's shear adds 1.5. That makes 165 epsilons of `size`, so 256 leave room for the
 * rounding of the node's boxes and of their projection. Composing the matrices in double precision
 * adds a little for the distance from the world's origin. */
void zt_place_node(const zt_frame_constants *constants, const zt_tree_node *node,
                   zt_instance_transform *transform) {
    const double *pose = constants->pose, *k = constants->intrinsics;
    double to_camera[12], to_view[12], at_origin[3], stretch = 0, distance = 0,
                                                     from_world_origin = 0;
    memcpy(to_camera, pose, sizeof to_camera);
    zt_affine_apply(pose, node->origin, at_origin);
    for (int axis = 0; axis < 3; axis++) {
        const double column =
            fabs(pose[axis]) + fabs(pose[4 + axis]) + fabs(pose[8 + axis]) + FLT_MIN;
        stretch = column > stretch ? column : stretch;
        to_camera[4 * axis + 3] = at_origin[axis];
        distance += fabs(at_origin[axis]);
        from_world_origin += column * fabs(node->origin[axis]) + fabs(pose[4 * axis + 3]);
    }
    zt_apply_intrinsics(constants, to_camera, to_view);
    const double size = distance + stretch * node->magnitude + 0x1p-32 * from_world_origin;
    *transform = (zt_instance_transform){0};
    for (int row = 0; row < 3; row++) {
        const double *scales = k + 4 * row;
        const double terms =
            (fabs(scales[0]) + fabs(scales[1]) + fabs(scales[2])) * size + fabs(scales[3]) / 16;
        /* Where floats might overflow, nothing is culled. */
        transform->error[row] =
            terms < 1e36 ? (float)(256 * FLT_EPSILON * terms) + FLT_MIN : INFINITY;
        for (int column = 0; column < 4; column++)
            transform->rows[row][column] = (float)to_view[4 * row + column];
    }
    /* The error exceeds zt_eye_uncertainty, so no instance below is clipped beyond this. */
    transform->least_unclipped_depth = constants->view.near + transform->error[2];
}

void zt_narrow_directions(const double rows[9], float narrowed[3][3]) {
    double longest = 0;
    for (int row = 0; row < 9; row += 3)
        longest = fmax(longest, sqrt(zt_dot3(rows + row, rows + row)));
    for (int i = 0; i < 9; i++)
        narrowed[i / 3][i % 3] = isnormal(longest) ? (float)(rows[i] * (1 / longest)) : 0;
}

void zt_narrow_transpose(const double matrix[12], float narrowed[3][3]) {
    double transpose[9];
    for (int i = 0; i < 9; i++)
        transpose[i] = matrix[4 * (i % 3) + i / 3];
    zt_narrow_directions(transpose, narrowed);
}

/* The matrix of cofactors turns the cross product of two edges into that of the placed edges, even
 * where the instance mirrors or flattens them. */
void zt_place_normals(const zt_frame_constants *constants, size_t instance, float rows[3][3]) {
    double to_camera[12], cofactors[9];
    zt_mesh_to_camera(constants, instance, to_camera);
    for (int row = 0; row < 3; row++)
        zt_cross3(to_camera + 4 * ((row + 1) % 3), to_camera + 4 * ((row + 2) % 3),
                  cofactors + 3 * row);
    zt_narrow_directions(cofactors, rows);
}
