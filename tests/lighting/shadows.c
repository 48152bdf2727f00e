/* Where the sun's shadows fall. */
#include "tests/lighting/yard.h"

/* ---- Against rays ---- */

/* A crate on the ground, and a plank in the air above it. */
static const zt_bounds boxes[] = {{{-0.5, 0, -0.5}, {0.5, 1, 0.5}},
                                  {{-1.5, 1.4, -1.3}, {1, 1.5, -0.9}}};

static bool ray_is_blocked(zt_vector from, const double towards[3]) {
    const double start[3] = {from.x, from.y, from.z};
    if (from.y < 0)
        return true;
    for (const zt_bounds *box = boxes; box < boxes + COUNT_OF(boxes); box++) {
        double enters = 0, leaves = INFINITY;
        for (int axis = 0; axis < 3; axis++) {
            const double a = (box->min[axis] - start[axis]) / towards[axis];
            const double b = (box->max[axis] - start[axis]) / towards[axis];
            enters = fmax(enters, fmin(a, b));
            leaves = fmin(leaves, fmax(a, b));
        }
        if (enters < leaves)
            return true;
    }
    return false;
}

/* How many of the rays from a grid of points round one are blocked. The grid is square to the sun,
 * and each point is moved along the light until it lies just above the surface's plane. */
enum { GRID = 7 };

static int blocked_rays(const world *w, zt_vector point, zt_vector normal, double reach) {
    const zt_vector sun = zt_normalize(zt_vector_of(w->frame.sun));
    const zt_vector across = zt_normalize(zt_cross(sun, (zt_vector){1, 0.1, 0.2}));
    int blocked = 0;
    for (int row = 0; row < GRID; row++)
        for (int column = 0; column < GRID; column++) {
            zt_vector step = zt_add(zt_scale(across, 2.0 * column / (GRID - 1) - 1),
                                    zt_scale(zt_cross(sun, across), 2.0 * row / (GRID - 1) - 1));
            step = zt_add(step, zt_scale(sun, (0.1 - zt_dot(step, normal)) / zt_dot(sun, normal)));
            blocked += ray_is_blocked(zt_add(point, zt_scale(step, reach)), w->frame.sun);
        }
    return blocked;
}

typedef struct setting {
    double scale, shift, ground;
    bool shift_in_vertices;
    zt_view_desc view; /* before it is scaled and shifted */
} setting;

static world build_yard(const setting *s) {
    world w = empty_yard(320, 240);
    const double own = s->shift_in_vertices ? s->shift : 0, rest = s->shift - own;
    const double transform[12] = {s->scale, 0, 0, rest, 0, s->scale, 0, rest, 0, 0, s->scale, rest};
    const zt_vector shift = {own, own, own};
    push_rectangle(&w, zt_add(shift, (zt_vector){-s->ground, 0, -s->ground}),
                   (zt_vector){0, 0, 2 * s->ground}, (zt_vector){2 * s->ground, 0, 0});
    for (const zt_bounds *box = boxes; box < boxes + COUNT_OF(boxes); box++)
        push_box(&w, zt_add(shift, zt_vector_of(box->min)),
                 zt_subtract(zt_vector_of(box->max), zt_vector_of(box->min)));
    add_instance(&w, pop_mesh(&w, 0, &grey), transform);
    zt_view_desc view = s->view;
    for (int axis = 0; axis < 3; axis++) {
        view.eye[axis] = view.eye[axis] * s->scale + s->shift;
        view.target[axis] = view.target[axis] * s->scale + s->shift;
    }
    view.ortho_height *= s->scale;
    look_at(&w, view);
    return w;
}

/* A few pixels away from its border, a shadow is whole or wholly absent. */
static void check_against_rays(const world *w, const setting *s) {
    sunlit_picture p = draw_sunlight(w);
    const zt_camera *camera = &w->frame.camera;
    size_t lit = 0, shadowed = 0;
    for (size_t i = 0; i < p.drawn.pixels; i++) {
        const double cosine = cosine_at(w, &p.drawn, i);
        if (p.drawn.ids[i] < 0 || cosine < 0.05)
            continue;
        const zt_vector shift = {s->shift, s->shift, s->shift};
        const zt_vector point =
            zt_scale(zt_subtract(point_at(w, &p.drawn, i), shift), 1 / s->scale);
        const double pixel =
            (camera->projection == ZT_PERSPECTIVE ? p.drawn.depth[i] : 1) / camera->fx / s->scale;
        const int blocked = blocked_rays(w, point, zt_from_floats(p.drawn.normals[i]), 7 * pixel);
        if (blocked % (GRID * GRID))
            continue;
        if (fabs(p.sunlight[i] - (blocked ? 0 : cosine)) > 0.02)
            fail_msg("(%g, %g, %g) has %g of sunlight, with %d rays blocked and a cosine of %g",
                     point.x, point.y, point.z, p.sunlight[i], blocked, cosine);
        ++*(blocked ? &shadowed : &lit);
    }
    if (lit < 5000 || shadowed < 150)
        fail_msg("only %zu lit pixels and %zu in shadow were checked", lit, shadowed);
    release_sunlight(&p);
}

static void check_settings(const setting *settings, size_t count) {
    for (const setting *s = settings; s < settings + count; s++) {
        world w = build_yard(s);
        check_against_rays(&w, s);
        release_world(&w);
    }
}

#define FROM_ABOVE .eye = {2.5, 4, 4}

static void shadows_match_rays_at_any_scale_and_place(void **state) {
    (void)state;
    const setting settings[] = {{1, 0, 4, false, {FROM_ABOVE}},
                                {1e-9, 0, 4, false, {FROM_ABOVE}},
                                {1e12, 0, 4, false, {FROM_ABOVE}},
                                {1, 6e8, 4, false, {FROM_ABOVE}},
                                {1, 3e4, 4, true, {FROM_ABOVE}}};
    check_settings(settings, COUNT_OF(settings));
}

static void shadows_stay_sharp_on_a_vast_ground_through_any_camera(void **state) {
    (void)state;
    const setting settings[] = {
        {1, 0, 20000, false, {FROM_ABOVE}},
        {1, 0, 1000, false, {FROM_ABOVE, .ortho_height = 5}},
        {1, 0, 1000, false, {.eye = {250, 400, 400}, .fov_degrees = 0.5}},
        {1, 0, 1000, false, {.eye = {0.3, 0.4, 2}, .target = {0, 0.4, 0}, .fov_degrees = 100}}};
    check_settings(settings, COUNT_OF(settings));
}

static void shadows_match_rays_under_a_high_or_a_low_sun(void **state) {
    (void)state;
    static const double suns[][3] = {{0.02, 1, -0.3}, {0.1, 0.25, -1}, {-1, 0.6, 0.2}};
    const setting s = {1, 0, 4, false, {FROM_ABOVE}};
    world w = build_yard(&s);
    for (size_t i = 0; i < COUNT_OF(suns); i++) {
        memcpy(w.frame.sun, suns[i], sizeof w.frame.sun);
        check_against_rays(&w, &s);
    }
    release_world(&w);
}

static void every_method_has_shadows(void **state) {
    (void)state;
    const setting s = {1, 0, 4, false, {FROM_ABOVE}};
    world w = build_yard(&s);
    prepare_world(&w);
    for (w.frame.method = 0; w.frame.method < ZT_METHOD_COUNT; w.frame.method++)
        check_against_rays(&w, &s);
    release_world(&w);
}

/* ---- Acne and contacts ---- */

static zt_vector on_sphere(int ring, int spoke, int rings) {
    const double down = M_PI * ring / rings, round = M_PI * (spoke % (2 * rings)) / rings;
    const double radius = ring % rings ? sin(down) : 0;
    return (zt_vector){radius * cos(round), cos(down), radius * sin(round)};
}

static void a_ball_does_not_shadow_its_sunny_side(void **state) {
    (void)state;
    static const int rings[] = {8, 40, 300}; /* triangles of many pixels, down to less than one */
    for (size_t n = 0; n < COUNT_OF(rings); n++) {
        world w = empty_yard(200, 200);
        look_at(&w, (zt_view_desc){.eye = {3, 1, -0.5}});
        for (int ring = 0; ring < rings[n]; ring++)
            for (int spoke = 0; spoke < 2 * rings[n]; spoke++)
                for (int half = 0; half < 2; half++)
                    push_triangle(&w, on_sphere(ring, spoke, rings[n]),
                                  on_sphere(ring + half, spoke + 1, rings[n]),
                                  on_sphere(ring + 1, spoke + 1 - half, rings[n]));
        zt_mesh *ball = pop_mesh(&w, 0, &grey);
        assert_int_equal(zt_mesh_compute_normals(ball, 0, 1, NULL), ZT_OK);
        add_instance(&w, ball, NULL);
        for (w.frame.shading = 0; w.frame.shading <= ZT_SHADING_FLAT; w.frame.shading++) {
            sunlit_picture p = draw_sunlight(&w);
            assert_true(covered_pixels(&p.drawn) > 15000);
            for (size_t i = 0; i < p.drawn.pixels; i++)
                if (p.drawn.ids[i] >= 0 && fabs(p.sunlight[i] - cosine_at(&w, &p.drawn, i)) > 0.03)
                    fail_msg("%d rings: %g of sunlight at a cosine of %g", rings[n], p.sunlight[i],
                             cosine_at(&w, &p.drawn, i));
            release_sunlight(&p);
        }
        release_world(&w);
    }
}

/* The wall has no thickness, so any bias would show. */
static void shadow_and_light_reach_the_foot_of_a_wall(void **state) {
    (void)state;
    static const double heights[] = {0.25, 0.6, 1, 2};
    world w = empty_yard(240, 180);
    add_instance(&w, make_ground(&w, 20), NULL);
    push_rectangle(&w, (zt_vector){-20, 0, 0}, (zt_vector){40, 0, 0}, (zt_vector){0, 2, 0});
    add_instance(&w, pop_mesh(&w, 0, &grey), NULL);
    for (size_t n = 0; n < 2 * COUNT_OF(heights); n++) {
        const bool behind = n % 2;
        memcpy(w.frame.sun, (const double[3]){0.3, heights[n / 2], behind ? -1 : 1},
               sizeof w.frame.sun);
        sunlit_picture p = draw_sunlight(&w);
        size_t at_foot = 0;
        for (size_t i = 0; i < p.drawn.pixels; i++) {
            if (p.drawn.instances[i] != 0)
                continue;
            const double distance = point_at(&w, &p.drawn, i).z;
            const double pixels = distance * w.frame.camera.fx / p.drawn.depth[i];
            const double share = p.sunlight[i] / cosine_at(&w, &p.drawn, i);
            if (distance < 0 || pixels > 5 || distance > 0.5)
                continue;
            at_foot += pixels < 1;
            if (behind ? share > 0.05 : share < 0.9)
                fail_msg("case %zu: a share of %g, %g pixels from the wall", n, share, pixels);
        }
        assert_true(at_foot > 100);
        release_sunlight(&p);
    }
    release_world(&w);
}

/* Along a straight border, the place at which the light is half follows a straight line. */
static void borders_are_soft_and_have_no_steps(void **state) {
    (void)state;
    enum { SIZE = 100 };
    world w = empty_yard(SIZE, SIZE);
    look_at(&w, (zt_view_desc){.eye = {0, 1, 0}, .up = {0, 0, -1}, .ortho_height = 1.1});
    memcpy(w.frame.sun, (const double[3]){0, 1, -0.5}, sizeof w.frame.sun);
    add_instance(&w, make_ground(&w, 20), NULL);
    push_rectangle(&w, (zt_vector){-1, 2, -11}, (zt_vector){2, 0, 20}, (zt_vector){5, 0, 0});
    add_instance(&w, pop_mesh(&w, 0, &grey), NULL);
    sunlit_picture p = draw_sunlight(&w);
    for (size_t y = 0; y < SIZE; y++) {
        double lit_pixels = 0;
        int partly_lit = 0;
        for (size_t i = y * SIZE; i < (y + 1) * SIZE; i++) {
            const double share = p.sunlight[i] / cosine_at(&w, &p.drawn, i);
            lit_pixels += share;
            partly_lit += share > 0.02 && share < 0.98;
        }
        const double expected = SIZE / 2.0 + 0.1 * ((double)y + 0.5 - SIZE / 2.0);
        if (fabs(lit_pixels - expected) > 0.6)
            fail_msg("row %zu has %g lit pixels, not %g", y, lit_pixels, expected);
        assert_in_range(partly_lit, 3, 8);
    }
    release_sunlight(&p);
    release_world(&w);
}

/* ---- What casts a shadow ---- */

/* The ground, and out of sight above it a card whose shadow covers -1 to 1 in x and z. */
static world under_card(const zt_material *material) {
    world w = empty_yard(120, 90);
    look_at(&w, (zt_view_desc){.eye = {0, 4, 4}});
    add_instance(&w, make_ground(&w, 4), NULL);
    add_card(&w, material, 0, 0, 1, 1, 0);
    const double *sun = w.frame.sun;
    const double overhead[12] = {2, 0, 0, 9 * sun[0] - 1, 0, 0, -1, 9 * sun[1],
                                 0, 2, 0, 9 * sun[2] - 1};
    assert_int_equal(zt_scene_move(w.scene, 1, overhead, NULL), ZT_OK);
    return w;
}

static bool is_in_shadow(const world *w, double x) {
    sunlit_picture p = draw_sunlight(w);
    const size_t pixel = pixel_of(w, (zt_vector){x, 0, 0});
    const double share = p.sunlight[pixel] / cosine_at(w, &p.drawn, pixel);
    assert_true(fabs(share) < 0.01 || fabs(share - 1) < 0.01);
    release_sunlight(&p);
    return share < 0.5;
}

static void casters_out_of_view_count_at_every_sample_count_and_cull(void **state) {
    (void)state;
    world w = under_card(&grey);
    for (int samples = 0; samples <= 8; samples += 4) {
        w.frame.samples = samples;
        w.frame.cull = samples ? ZT_CULL_BACK : ZT_CULL_NONE;
        assert_true(is_in_shadow(&w, 0) && !is_in_shadow(&w, 1.5));
    }
    w.frame.camera.distortion = (zt_distortion){.k1 = 0.01};
    prepare_world(&w);
    assert_true(is_in_shadow(&w, 0) && !is_in_shadow(&w, 1.5));
    release_world(&w);
}

static void hidden_and_removed_instances_cast_no_shadow(void **state) {
    (void)state;
    world w = under_card(&grey);
    for (int prepared = 0; prepared < 2; prepared++) {
        assert_int_equal(zt_scene_set_visible(w.scene, 1, false, NULL), ZT_OK);
        assert_false(is_in_shadow(&w, 0));
        assert_int_equal(zt_scene_set_visible(w.scene, 1, true, NULL), ZT_OK);
        assert_true(is_in_shadow(&w, 0));
        prepare_world(&w);
    }
    assert_int_equal(zt_scene_remove(w.scene, 1, NULL), ZT_OK);
    assert_false(is_in_shadow(&w, 0));
    release_world(&w);
}

static void light_passes_through_holes_and_glass(void **state) {
    (void)state;
    static const uint8_t half_clear[2][4] = {{255, 255, 255, 40}, {255, 255, 255, 220}};
    const zt_texture_desc desc = {
        .pixels = *half_clear, .width = 2, .height = 1, .filter = ZT_FILTER_NEAREST};
    zt_texture *texture;
    assert_int_equal(zt_texture_create(&desc, &texture, NULL), ZT_OK);
    const struct {
        zt_material material;
        bool left, right;
    } cases[] = {{{.texture = texture}, true, true},
                 {{.texture = texture, .alpha_mode = ZT_ALPHA_CUTOUT}, false, true},
                 {{.texture = texture, .alpha_mode = ZT_ALPHA_BLEND}, false, true},
                 {{.transmission.factor = {1}}, false, false},
                 {{.unlit = true}, true, true}};
    for (size_t n = 0; n < 2 * COUNT_OF(cases); n++) {
        world w = under_card(&cases[n / 2].material);
        if (n % 2)
            prepare_world(&w);
        assert_int_equal(is_in_shadow(&w, -0.5), cases[n / 2].left);
        assert_int_equal(is_in_shadow(&w, 0.5), cases[n / 2].right);
        release_world(&w);
    }
    zt_texture_destroy(texture);
}

/* The veil is much nearer to the eye, so the ground behind it takes other shadow levels. */
static void shadows_show_behind_blended_surfaces(void **state) {
    (void)state;
    const zt_material veil = {.base_color = {0.5f, 0.5f, 0.5f, 0.001f},
                              .alpha_mode = ZT_ALPHA_BLEND};
    world w = under_card(&grey);
    push_rectangle(&w, (zt_vector){-1, 3.8, 3}, (zt_vector){0, 0, 2}, (zt_vector){2, 0, 0});
    add_instance(&w, pop_mesh(&w, 0, &veil), NULL);
    assert_true(is_in_shadow(&w, 0) && !is_in_shadow(&w, 1.5));
    release_world(&w);
}

static void shadows_follow_the_shape_that_is_drawn(void **state) {
    (void)state;
    world w = empty_yard(120, 90);
    add_instance(&w, make_ground(&w, 4), NULL);
    float roof[3][3] = {{-90, 2, 50}, {90, 2, 50}, {0, 2, 60}};
    add_instance(&w, borrow_mesh(&w, (zt_mesh_desc){.positions = roof, .vertex_count = 3}), NULL);
    prepare_world(&w);
    memcpy(roof, (const float[3][3]){{-900, 300, 0}, {900, 300, 0}, {0, 300, -900}}, sizeof roof);
    assert_false(is_in_shadow(&w, 0));
    w.frame.stream = true;
    assert_true(is_in_shadow(&w, 0));
    release_world(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shadows_match_rays_at_any_scale_and_place),
        cmocka_unit_test(shadows_stay_sharp_on_a_vast_ground_through_any_camera),
        cmocka_unit_test(shadows_match_rays_under_a_high_or_a_low_sun),
        cmocka_unit_test(every_method_has_shadows),
        cmocka_unit_test(a_ball_does_not_shadow_its_sunny_side),
        cmocka_unit_test(shadow_and_light_reach_the_foot_of_a_wall),
        cmocka_unit_test(borders_are_soft_and_have_no_steps),
        cmocka_unit_test(casters_out_of_view_count_at_every_sample_count_and_cull),
        cmocka_unit_test(hidden_and_removed_instances_cast_no_shadow),
        cmocka_unit_test(light_passes_through_holes_and_glass),
        cmocka_unit_test(shadows_show_behind_blended_surfaces),
        cmocka_unit_test(shadows_follow_the_shape_that_is_drawn)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
