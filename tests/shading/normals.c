/* Computed normals, on turned and extruded surfaces whose true normals are known. */
#include "scene/dispatch.h"
#include "scene/normals/stages.h"
#include "tests/shading/light.h"

typedef struct part {
    float (*corners)[3];
    size_t count;
    zt_mesh *mesh;
} part;

/* Turns a profile of (radius, z) about the z axis, and winds some triangles the wrong way. */
static part lathe(const double (*profile)[2], int points, int sides, double share_flipped) {
    static const int quad[6][2] = {{0, 0}, {0, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 0}};
    part made = {.corners = calloc((size_t)points * (size_t)sides * 6, sizeof *made.corners)};
    uint64_t seed = 3;
    if (!made.corners)
        abort();
    for (int n = 0; n < (points - 1) * sides * 2; n++) {
        const bool flipped = random_between(&seed, 0, 1) < share_flipped;
        for (int k = 0; k < 3; k++) {
            const int *step = quad[n % 2 * 3 + (flipped ? 2 - k : k)];
            const double *point = profile[n / 2 / sides + step[0]];
            const double angle = 2 * M_PI * ((n / 2 + step[1]) % sides) / sides;
            float *corner = made.corners[made.count++];
            corner[0] = (float)(point[0] * cos(angle));
            corner[1] = (float)(point[0] * sin(angle));
            corner[2] = (float)point[1];
        }
    }
    const zt_mesh_desc desc = {.positions = made.corners, .vertex_count = made.count};
    assert_int_equal(zt_mesh_create(&desc, &made.mesh, NULL), ZT_OK);
    return made;
}

static part sphere(int rings, double share_flipped) {
    double profile[129][2];
    for (int i = 0; i <= rings; i++) {
        profile[i][0] = i % rings ? sin(M_PI * i / rings) : 0;
        profile[i][1] = cos(M_PI * i / rings);
    }
    return lathe((const double(*)[2])profile, rings + 1, 2 * rings, share_flipped);
}

static void release_part(part *l) {
    zt_mesh_destroy(l->mesh);
    free(l->corners);
}

static zt_vector face_at(const part *l, size_t corner) {
    const zt_mesh_desc *desc = zt_mesh_describe(l->mesh);
    const size_t first = corner - corner % 3;
    const zt_vector a = zt_corner_position(desc, first);
    return zt_cross(zt_subtract(zt_corner_position(desc, first + 1), a),
                    zt_subtract(zt_corner_position(desc, first + 2), a));
}

/* A corner's normal runs along `expected`, on the side that its own face is wound to. */
static void assert_normal(const part *l, size_t corner, zt_vector expected, double degrees) {
    const zt_attribute *normals = &zt_mesh_describe(l->mesh)->normals;
    const zt_vector face = face_at(l, corner);
    assert_true(normals->indices[corner] < normals->count);
    if (zt_length(face) == 0)
        return;
    const float *n = (const float *)normals->values + 3 * normals->indices[corner];
    expected = zt_scale(expected, copysign(1 / zt_length(expected), zt_dot(expected, face)));
    assert_near(zt_length(zt_subtract((zt_vector){n[0], n[1], n[2]}, expected)), 0,
                degrees * M_PI / 180);
}

static void a_sphere_is_smooth_however_it_is_wound(void **state) {
    (void)state;
    for (int halves = 0; halves <= 2; halves++) {
        part l = sphere(16, 0.5 * halves);
        assert_int_equal(zt_mesh_compute_normals(l.mesh, 0, 0, NULL), ZT_OK);
        for (size_t corner = 0; corner < l.count; corner++)
            assert_normal(&l, corner, zt_corner_position(zt_mesh_describe(l.mesh), corner), 1);
        release_part(&l);
    }
}

static void a_cylinder_has_a_round_side_and_flat_caps(void **state) {
    (void)state;
    static const double profile[4][2] = {{0, 0}, {1, 0}, {1, 3}, {0, 3}};
    static const int sides[] = {12, 24, 20000};
    for (size_t n = 0; n < COUNT_OF(sides); n++) {
        part l = lathe(profile, 4, sides[n], n == 1 ? 0.5 : 0);
        assert_int_equal(zt_mesh_compute_normals(l.mesh, 0, 0, NULL), ZT_OK);
        for (size_t corner = 0; corner < l.count; corner++) {
            const zt_vector outward = {l.corners[corner][0], l.corners[corner][1], 0};
            assert_normal(&l, corner, 3 * corner / l.count == 1 ? outward : (zt_vector){0, 0, 1},
                          0.1);
        }
        release_part(&l);
    }
}

static void the_crease_angle_decides(void **state) {
    (void)state;
    static const double tube[2][2] = {{1, 0}, {1, 1}};
    part l = lathe(tube, 2, 6, 0);
    for (int degrees = 59; degrees <= 61; degrees += 2) {
        assert_int_equal(zt_mesh_compute_normals(l.mesh, degrees, 0, NULL), ZT_OK);
        for (size_t corner = 0; corner < l.count; corner++) {
            const zt_vector outward = {l.corners[corner][0], l.corners[corner][1], 0};
            assert_normal(&l, corner, degrees < 60 ? face_at(&l, corner) : outward, 0.01);
        }
    }
    assert_int_equal(zt_mesh_compute_normals(l.mesh, NAN, 0, NULL), ZT_ERROR_ARGUMENT);
    assert_int_equal(zt_mesh_compute_normals(l.mesh, 181, 0, NULL), ZT_ERROR_ARGUMENT);
    release_part(&l);
}

static void a_blade_is_not_taken_for_a_winding_mistake(void **state) {
    (void)state;
    static const double discus[3][2] = {{0.5, 0.1}, {1, 0}, {0.5, -0.1}};
    part l = lathe(discus, 3, 64, 0);
    assert_int_equal(zt_mesh_compute_normals(l.mesh, 0, 0, NULL), ZT_OK);
    for (size_t corner = 0; corner < l.count; corner++)
        assert_normal(&l, corner, face_at(&l, corner), 1);
    release_part(&l);
}

/* ---- Flat faces ---- */

/* Two triangles for each step of a profile of (x, y), drawn out along z. With `cut`, there is also
 * a vertex in the middle of each face. */
static part extrude(const double (*profile)[2], int points, bool cut) {
    static const double plain[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    static const double ring[5][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}},
                        middle[2] = {0.5, 0.5};
    const int corners = cut ? 12 : 6;
    part made = {.corners = calloc((size_t)points * 12, sizeof *made.corners)};
    if (!made.corners)
        abort();
    for (int n = 0; n < (points - 1) * corners; n++) {
        const int k = n % corners;
        const double *at = !cut ? plain[k] : k % 3 == 2 ? middle : ring[k / 3 + k % 3];
        float *corner = made.corners[made.count++];
        for (int axis = 0; axis < 2; axis++)
            corner[axis] = (float)((1 - at[0]) * profile[n / corners][axis] +
                                   at[0] * profile[n / corners + 1][axis]);
        corner[2] = (float)(7 * at[1]);
    }
    const zt_mesh_desc desc = {.positions = made.corners, .vertex_count = made.count};
    assert_int_equal(zt_mesh_create(&desc, &made.mesh, NULL), ZT_OK);
    assert_int_equal(zt_mesh_compute_normals(made.mesh, 0, 0, NULL), ZT_OK);
    return made;
}

static void shallow_bends_stay_sharp(void **state) {
    (void)state;
    for (int degrees = 2; degrees < 40; degrees += 9) {
        const double rise = 5 * tan(degrees * M_PI / 180);
        /* The first three points make one bend. The fourth makes a ramp, or else a second bend. */
        for (int shape = 0; shape < 6; shape++) {
            const double profile[4][2] = {
                {0, 0},
                {5, 0},
                {10, rise},
                {shape % 3 == 1 ? 15 : 13, shape % 3 == 1 ? rise : 2.3 * rise}};
            part l = extrude(profile, shape % 3 ? 4 : 3, shape >= 3);
            for (size_t corner = 0; corner < l.count; corner++)
                assert_normal(&l, corner, face_at(&l, corner), 0.01);
            release_part(&l);
        }
    }
}

static void a_fillet_is_round_and_its_faces_are_flat(void **state) {
    (void)state;
    for (int steps = 3; steps <= 12; steps += 3) {
        double profile[15][2] = {{1, -0.5}}; /* one face is no wider than the fillet's own */
        for (int i = 0; i <= steps; i++) {
            profile[i + 1][0] = cos(M_PI / 2 * i / steps);
            profile[i + 1][1] = sin(M_PI / 2 * i / steps);
        }
        profile[steps + 2][0] = -9;
        profile[steps + 2][1] = 1;
        part l = extrude((const double(*)[2])profile, steps + 3, false);
        for (size_t corner = 0; corner < l.count; corner++) {
            const zt_vector outward = {fmaxf(l.corners[corner][0], 0),
                                       fmaxf(l.corners[corner][1], 0), 0};
            assert_normal(&l, corner, outward, 0.01);
        }
        release_part(&l);
    }
}

static void a_face_between_two_fillets_is_flat(void **state) {
    (void)state;
    enum { STEPS = 4, POINTS = 4 * (STEPS + 1) + 1 };
    double rounded_square[POINTS][2];
    for (int i = 0; i < POINTS; i++) {
        const int side = i / (STEPS + 1) % 4;
        const double angle = M_PI / 2 * (side + (double)(i % (STEPS + 1)) / STEPS);
        rounded_square[i][0] = cos(angle) + (side % 3 ? -2 : 2);
        rounded_square[i][1] = sin(angle) + (side < 2 ? 2 : -2);
    }
    part l = extrude((const double(*)[2])rounded_square, POINTS, false);
    for (size_t corner = 0; corner < l.count; corner++) {
        const float *at = l.corners[corner];
        assert_normal(&l, corner,
                      (zt_vector){at[0] - copysignf(2, at[0]), at[1] - copysignf(2, at[1]), 0},
                      0.01);
    }
    release_part(&l);
}

static void a_shallow_chamfer_is_round_and_leaves_the_cap_flat(void **state) {
    (void)state;
    static const double profile[4][2] = {{0, 0}, {2, 0}, {3, 0.4}, {3, 5}};
    part l = lathe(profile, 4, 16, 0);
    assert_int_equal(zt_mesh_compute_normals(l.mesh, 0, 0, NULL), ZT_OK);
    for (size_t corner = 0; corner < l.count; corner++) {
        const float *at = l.corners[corner];
        const zt_vector expected[3] = {
            {0, 0, 1}, {at[0], at[1], -hypotf(at[0], at[1]) / 0.4}, {at[0], at[1], 0}};
        assert_normal(&l, corner, expected[3 * corner / l.count], 0.2);
    }
    release_part(&l);
}

static void a_cylinder_stays_round_when_its_sides_are_cut(void **state) {
    (void)state;
    for (int sides = 12; sides <= 16; sides += 4) {
        double profile[17][2];
        for (int i = 0; i <= sides; i++) {
            profile[i][0] = 9 * cos(2 * M_PI * (i % sides) / sides);
            profile[i][1] = 9 * sin(2 * M_PI * (i % sides) / sides);
        }
        part l = extrude((const double(*)[2])profile, sides + 1, true);
        for (size_t corner = 0; corner < l.count; corner++)
            assert_normal(&l, corner, (zt_vector){l.corners[corner][0], l.corners[corner][1], 0},
                          0.01);
        release_part(&l);
    }
}

static void a_finely_cut_face_is_flat_up_to_its_bend(void **state) {
    (void)state;
    enum { POINTS = 301 };
    double profile[POINTS][2];
    for (int i = 0; i < POINTS; i++) {
        profile[i][0] = i;
        profile[i][1] = i > POINTS / 2 ? 0.3 * (i - (POINTS - 1) / 2.0) : 0;
    }
    part l = lathe((const double(*)[2])profile, POINTS, 400, 0);
    assert_int_equal(zt_mesh_compute_normals(l.mesh, 0, 0, NULL), ZT_OK);
    for (size_t corner = 0; corner < l.count / 2; corner++)
        assert_normal(&l, corner, (zt_vector){0, 0, 1}, 0.01);
    release_part(&l);
}

static void a_sharp_cone_keeps_its_slope_at_the_tip(void **state) {
    (void)state;
    static const double profile[2][2] = {{0, 2}, {1, 0}};
    for (int sides = 24; sides <= 96; sides *= 4) {
        part l = lathe(profile, 2, sides, 0);
        assert_int_equal(zt_mesh_compute_normals(l.mesh, 0, 0, NULL), ZT_OK);
        for (size_t corner = 0; corner < l.count; corner++)
            assert_normal(&l, corner, face_at(&l, corner), 180.0 / sides);
        release_part(&l);
    }
}

/* ---- Sameness ---- */

/* A sphere with terraces cut into it, some miswound faces and a corner that is not a number. */
static part rough_sphere(void) {
    part l = sphere(128, 0.01);
    for (size_t corner = 0; corner < l.count; corner++)
        if (l.corners[corner][0] > 0)
            l.corners[corner][2] = roundf(20 * l.corners[corner][2]) / 20;
    l.corners[5000][1] = NAN;
    return l;
}

static void threads_and_instruction_sets_change_nothing(void **state) {
    (void)state;
    part first = rough_sphere(), other = rough_sphere();
    assert_int_equal(zt_compute_normals_with(zt_kernels_scalar.faces, first.mesh, 0,
                                             &(zt_prepare_desc){.threads = 1}, NULL),
                     ZT_OK);
    const zt_attribute *a = &zt_mesh_describe(first.mesh)->normals;
    for (size_t i = 0; i < 3 * a->count; i++)
        assert_true(isfinite(((const float *)a->values)[i]));
    for (zt_isa isa = ZT_ISA_AUTO; isa < ZT_ISA_COUNT; isa++) {
        const zt_kernels *kernels = isa == ZT_ISA_AUTO ? &zt_kernels_emulated : zt_kernels_for(isa);
        if (!kernels)
            continue;
        assert_int_equal(zt_compute_normals_with(kernels->faces, other.mesh, 0,
                                                 &(zt_prepare_desc){.threads = 2 + (int)isa}, NULL),
                         ZT_OK);
        const zt_attribute *b = &zt_mesh_describe(other.mesh)->normals;
        assert_int_equal(a->count, b->count);
        assert_memory_equal(a->values, b->values, a->count * a->stride);
        assert_memory_equal(a->indices, b->indices, first.count * sizeof(uint32_t));
    }
    release_part(&first);
    release_part(&other);
}

static void the_order_of_the_triangles_changes_only_rounding(void **state) {
    (void)state;
    part first = rough_sphere(), other = rough_sphere();
    for (size_t corner = 0; corner < first.count; corner += 3)
        memcpy(other.corners[first.count - 3 - corner], first.corners[corner], sizeof(float[3][3]));
    assert_int_equal(zt_mesh_compute_normals(first.mesh, 0, 0, NULL), ZT_OK);
    assert_int_equal(zt_mesh_compute_normals(other.mesh, 0, 0, NULL), ZT_OK);
    const zt_attribute *b = &zt_mesh_describe(other.mesh)->normals;
    for (size_t corner = 0; corner < first.count; corner++) {
        const float *n =
            (const float *)b->values + 3 * b->indices[first.count - 3 - corner + 2 * (corner % 3)];
        if (zt_length(face_at(&first, corner)) > 0)
            assert_normal(&first, corner, (zt_vector){n[0], n[1], n[2]}, 0.2);
    }
    release_part(&first);
    release_part(&other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sphere_is_smooth_however_it_is_wound),
        cmocka_unit_test(a_cylinder_has_a_round_side_and_flat_caps),
        cmocka_unit_test(the_crease_angle_decides),
        cmocka_unit_test(a_blade_is_not_taken_for_a_winding_mistake),
        cmocka_unit_test(shallow_bends_stay_sharp),
        cmocka_unit_test(a_fillet_is_round_and_its_faces_are_flat),
        cmocka_unit_test(a_face_between_two_fillets_is_flat),
        cmocka_unit_test(a_shallow_chamfer_is_round_and_leaves_the_cap_flat),
        cmocka_unit_test(a_cylinder_stays_round_when_its_sides_are_cut),
        cmocka_unit_test(a_finely_cut_face_is_flat_up_to_its_bend),
        cmocka_unit_test(a_sharp_cone_keeps_its_slope_at_the_tip),
        cmocka_unit_test(threads_and_instruction_sets_change_nothing),
        cmocka_unit_test(the_order_of_the_triangles_changes_only_rounding)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
