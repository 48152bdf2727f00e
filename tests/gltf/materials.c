/* How materials look, and which of their sides are drawn. */
#include "builder.h"

#include <webp/encode.h>
#include <ztile/drawing.h>
#include <ztile/inspect.h>
#include <ztile/io/cache.h>

enum { SIDE = 40, MIDDLE = SIDE / 2 };

typedef struct picture {
    uint8_t color[SIDE][SIDE][4];
    float depth[SIDE][SIDE];
} picture;

/* The square fills the view from the front. */
static zt_frame_desc view_from(double z) {
    zt_frame_desc frame = {.cull = ZT_CULL_MATERIAL, .background = {0, 0, 255, 255}};
    const zt_view_desc view = {SIDE, SIDE, .eye = {0, 0, z}, .ortho_height = 2};
    assert_int_equal(zt_camera_look_at(&view, &frame.camera, NULL), ZT_OK);
    return frame;
}

static picture draw_with(zt_frame_desc frame, zt_renderer_desc desc) {
    picture drawn;
    zt_renderer *renderer;
    assert_int_equal(zt_renderer_create(&desc, &renderer, NULL), ZT_OK);
    const zt_images images = {.color.pixels = drawn.color, .depth.pixels = drawn.depth};
    assert_int_equal(zt_render(renderer, last.scene, &frame, &images, NULL), ZT_OK);
    zt_renderer_destroy(renderer);
    return drawn;
}

/* Draws a.glb from the front, and checks that no renderer, and no cache, changes a byte. */
static picture draw_file(void) {
    zt_output *cache;
    assert_int_equal(zt_cache_encode("a.glb", NULL, &cache, NULL, NULL), ZT_OK);
    assert_int_equal(zt_output_commit(cache, NULL), ZT_OK);
    assert_int_equal(load_with("a.glb", (zt_load_desc){.use_cache = true}), ZT_OK);
    assert_true(zt_model_is_cached(last.model));
    zt_frame_desc frame = view_from(5);
    frame.shading = ZT_SHADING_FLAT;
    frame.samples = 4;
    const picture expected = draw_with(frame, (zt_renderer_desc){0});
    load("a.glb");
    for (int isa = ZT_ISA_SCALAR; isa < ZT_ISA_COUNT; isa++) {
        if (!zt_isa_available((zt_isa)isa))
            continue;
        const picture got =
            draw_with(frame, (zt_renderer_desc){(zt_isa)isa, .threads = isa, 16 << isa % 3});
        assert_memory_equal(&got, &expected, sizeof got);
    }
    return expected;
}

/* Texture 0 is a WebP of two pixels: red, and a green that is clear. Texture 1 is the same without
 * filtering. The second uv set runs the other way. */
static picture draw_material(const char *material) {
    add_square();
    ADD_FLOATS("VEC2", 4, 1, 1, 0, 1, 1, 0, 0, 0);
    uint8_t *webp;
    const size_t size =
        WebPEncodeLosslessRGBA((uint8_t[]){255, 0, 0, 255, 0, 255, 0, 1}, 2, 1, 8, &webp);
    const int view = add_view(webp, size, "");
    WebPFree(webp);
    save_glb(
        "'images':[{'bufferView':%d},{'uri':'absent.png'}],'samplers':[{'wrapS':33071},"
        "{'magFilter':9728},{'magFilter':9728,'minFilter':9728}],'textures':[{'sampler':0,"
        "'extensions':{'EXT_texture_webp':{'source':0}}},{'sampler':1,'source':0},"
        "{'source':1},{'sampler':2,'source':0}],'materials':[{%s}],'meshes':[{'primitives':"
        "[{'mode':5,'material':0,'attributes':{'POSITION':0,'TEXCOORD_0':1,'TEXCOORD_1':2}}]}]",
        view, material);
    return draw_file();
}

static void assert_pixel(const picture *drawn, int x, int red, int green, int blue) {
    const uint8_t *got = drawn->color[MIDDLE][x];
    if (abs(got[0] - red) > 1 || abs(got[1] - green) > 1 || abs(got[2] - blue) > 1)
        fail_msg("column %d is %d %d %d", x, got[0], got[1], got[2]);
}

static void assert_hue(const picture *drawn, int x, int channel) {
    const uint8_t *got = drawn->color[MIDDLE][x];
    if (got[channel] < 60 || got[channel] < 1.3 * got[(channel + 1) % 3] ||
        got[channel] < 1.3 * got[(channel + 2) % 3])
        fail_msg("column %d is %d %d %d", x, got[0], got[1], got[2]);
}

#define BLACK "'pbrMetallicRoughness':{'baseColorFactor':[0,0,0,1],'metallicFactor':0}"
#define UNLIT "'extensions':{'KHR_materials_unlit':{}}"

static void an_unlit_material_shows_its_colour_and_no_emission(void **state) {
    (void)state;
    const picture drawn = draw_material(
        UNLIT
        ",'emissiveFactor':[0,0,1],'pbrMetallicRoughness':{'baseColorFactor':[1,0.21586,0,1]}");
    assert_pixel(&drawn, 3, 255, 128, 0);
}

static void emission_has_a_strength_and_keeps_its_hue(void **state) {
    (void)state;
    picture drawn =
        draw_material(BLACK ",'emissiveFactor':[0,0.05,0],'extensions':"
                            "{'KHR_materials_emissive_strength':{'emissiveStrength':10}}");
    assert_pixel(&drawn, MIDDLE, 0, 188, 0);
    drawn = draw_material(BLACK ",'emissiveFactor':[0.1,0.1,1],'extensions':"
                                "{'KHR_materials_emissive_strength':{'emissiveStrength':50}}");
    assert_hue(&drawn, MIDDLE, 2);
}

static void an_emission_texture_has_its_own_uv_set_and_transform(void **state) {
    (void)state;
    picture drawn =
        draw_material(BLACK ",'emissiveFactor':[1,1,1],'emissiveTexture':{'index':0,'texCoord':1}");
    assert_pixel(&drawn, 1, 0, 255, 0);
    assert_pixel(&drawn, SIDE - 2, 255, 0, 0);
    drawn = draw_material(BLACK ",'emissiveFactor':[1,1,1],'emissiveTexture':{'index':0,"
                                "'extensions':{'KHR_texture_transform':{'offset':[-1,0]}}}");
    assert_pixel(&drawn, SIDE - 2, 255, 0, 0);
}

static void a_term_whose_texture_is_missing_is_left_out(void **state) {
    (void)state;
    const picture drawn =
        draw_material(BLACK ",'emissiveFactor':[1,1,1],'emissiveTexture':{'index':2}");
    assert_pixel(&drawn, MIDDLE, 0, 0, 0);
    assert_contains(last.warnings, "absent.png");
}

static void a_nearest_sampler_gives_square_texels(void **state) {
    (void)state;
    picture drawn = draw_material(UNLIT ",'pbrMetallicRoughness':{'baseColorTexture':{'index':1}}");
    assert_pixel(&drawn, MIDDLE - 1, 255, 0, 0);
    assert_pixel(&drawn, MIDDLE, 0, 255, 0);
    drawn = draw_material(UNLIT ",'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}");
    assert_true(drawn.color[MIDDLE][MIDDLE][0] > 150);
}

#define MINIFIED(texture)                                                                          \
    UNLIT ",'pbrMetallicRoughness':{'baseColorTexture':{'index':" #texture ",'extensions':"        \
          "{'KHR_texture_transform':{'scale':[1,500]}}}}"

static void only_a_nearest_minification_does_without_mipmaps(void **state) {
    (void)state;
    picture drawn = draw_material(MINIFIED(3));
    assert_pixel(&drawn, SIDE - 5, 0, 255, 0);
    drawn = draw_material(MINIFIED(1));
    assert_hue(&drawn, SIDE - 5, 0);
}

static void metal_sheen_and_specular_colours_are_not_black(void **state) {
    (void)state;
    static const char *const materials[] = {
        "'pbrMetallicRoughness':{'baseColorFactor':[1,0,0,1],'metallicFactor':1}",
        BLACK ",'extensions':{'KHR_materials_sheen':{'sheenColorFactor':[1,0,0]}}",
        BLACK ",'extensions':{'KHR_materials_specular':{'specularColorFactor':[20,0,0]}}",
        "'extensions':{'KHR_materials_pbrSpecularGlossiness':{'specularFactor':[1,0,0]}}",
        ("'pbrMetallicRoughness':{'baseColorFactor':[0,0,0,1]},'extensions':{"
         "'KHR_materials_iridescence':{'iridescenceFactor':1,'iridescenceIor':2,"
         "'iridescenceThicknessMaximum':250}}"),
        ("'extensions':{'KHR_materials_pbrSpecularGlossiness':{'diffuseFactor':[0,0,0,1],"
         "'specularGlossinessTexture':{'index':1}}}")};
    for (size_t i = 0; i < sizeof materials / sizeof *materials; i++) {
        const picture drawn = draw_material(materials[i]);
        assert_hue(&drawn, 5, 0);
    }
}

#define GLASS "'extensions':{'KHR_materials_transmission':{'transmissionFactor':1"

static void glass_is_seen_through_and_is_solid_in_depth(void **state) {
    (void)state;
    picture drawn = draw_material("'pbrMetallicRoughness':{'metallicFactor':0}," GLASS "}}");
    assert_hue(&drawn, MIDDLE, 2);
    assert_true(drawn.depth[MIDDLE][MIDDLE] == 5);
    drawn = draw_material("'pbrMetallicRoughness':{'metallicFactor':0}," GLASS
                          ",'transmissionTexture':{'index':1}}}");
    assert_hue(&drawn, 5, 2);
    assert_true(drawn.color[MIDDLE][SIDE - 5][0] > 200);
    drawn = draw_material("'pbrMetallicRoughness':{'metallicFactor':0}," GLASS
                          "},'KHR_materials_volume':{'thicknessFactor':1,'attenuationDistance':1,"
                          "'attenuationColor':[0,1,0]}}");
    assert_hue(&drawn, MIDDLE, 1);
}

static void glass_may_be_a_cut_out_too(void **state) {
    (void)state;
    const picture drawn =
        draw_material("'alphaMode':'MASK','pbrMetallicRoughness':{'metallicFactor':0,"
                      "'baseColorTexture':{'index':1}}," GLASS "}}");
    assert_true(drawn.depth[MIDDLE][5] == 5 && drawn.depth[MIDDLE][SIDE - 5] == 0);
    assert_true(drawn.color[MIDDLE][5][2] > 100);
    assert_pixel(&drawn, SIDE - 5, 0, 0, 255);
}

static void terms_do_not_change_a_plain_neighbours_colour(void **state) {
    (void)state;
    picture drawn[2];
    for (int glows = 0; glows < 2; glows++) {
        add_square();
        save_glb("'materials':[{'emissiveFactor':[%d,0,0]}],'nodes':[{'mesh':0},{'mesh':1,"
                 "'translation':[1.1,0,1]}],'meshes':[{'primitives':[{" SQUARE "}]},"
                 "{'primitives':[{'material':0," SQUARE "}]}]",
                 glows);
        drawn[glows] = draw_file();
    }
    for (int y = 0; y < SIDE; y++)
        assert_memory_equal(drawn[0].color[y], drawn[1].color[y], 4 * MIDDLE);
}

/* ---- Sides ---- */

static void assert_seen(zt_frame_desc frame, bool seen) {
    for (int method = 0; method < 2 * ZT_METHOD_COUNT; method++) {
        frame.method = (zt_method)(method / 2);
        frame.stream = method % 2;
        const bool is_back = frame.camera.pose[10] > 0;
        assert_int_equal(draw_with(frame, (zt_renderer_desc){0}).depth[MIDDLE][5] > 0,
                         frame.method == ZT_METHOD_BACKFACE ? !is_back : seen);
    }
    for (int style = 0; style < 2; style++) {
        zt_drawing *drawing;
        const zt_drawing_desc desc = {frame.camera, (zt_drawing_style)style, .cull = frame.cull};
        assert_int_equal(zt_drawing_create(last.scene, &desc, &drawing, NULL), ZT_OK);
        assert_int_equal(drawing->visible_count + drawing->polygon_count > 0, seen);
        zt_drawing_destroy(drawing);
    }
    zt_empty_cause cause;
    frame.method = ZT_METHOD_ZBUFFER;
    assert_int_equal(zt_explain_empty_view(last.scene, &frame, &cause, NULL), ZT_OK);
    assert_int_equal(cause == ZT_EMPTY_CULLED, !seen);
}

static void only_a_one_sided_material_loses_its_back_in_every_method(void **state) {
    (void)state;
    static const char *const materials[] = {"'material':0,", "'material':1,", ""};
    for (int i = 0; i < 6; i++) {
        add_square();
        save_glb("'materials':[{},{'doubleSided':true}],'nodes':[{'mesh':0,'scale':[%g,0.9,1]}],"
                 "'meshes':[{'primitives':[{%s" SQUARE "}]}]",
                 i % 2 ? -0.9 : 0.9, materials[i / 2]);
        (void)draw_file();
        assert_int_equal(load_with("a.glb", (zt_load_desc){.use_cache = true}), ZT_OK);
        zt_frame_desc behind = view_from(-5);
        assert_seen(view_from(5), true);
        assert_seen(behind, i >= 2);
        behind.cull = ZT_CULL_NONE;
        assert_seen(behind, true);
    }
}

/* ---- Texture alpha in other formats ---- */

static void alpha_outside_gltf_never_makes_a_whole_surface_vanish(void **state) {
    (void)state;
    static const struct {
        const char *material;
        uint8_t grey, alpha;
        zt_alpha_mode mode;
    } cases[] = {{"newmtl a\nmap_Kd t.tga\n", 255, 100, ZT_ALPHA_BLEND},
                 {"newmtl a\nmap_Kd t.tga\n", 255, 0, ZT_ALPHA_OPAQUE},
                 {"newmtl a\nmap_d t.tga\n", 100, 255, ZT_ALPHA_BLEND},
                 {"newmtl a\nmap_d t.tga\n", 255, 0, ZT_ALPHA_OPAQUE}};
    save_text("a.obj",
              "mtllib a.mtl\nv -9 -9 0\nv 9 -9 0\nv 0 9 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n");
    for (size_t i = 0; i < 2 * sizeof cases / sizeof *cases; i++) {
        const uint8_t grey = cases[i / 2].grey;
        const uint8_t image[] = {[2] = 2, [12] = 1, [14] = 1, [16] = 32,         8,
                                 grey,    grey,     grey,     cases[i / 2].alpha};
        save("t.tga", image, sizeof image);
        save_text("a.mtl", cases[i / 2].material);
        assert_int_equal(load_with("a.obj", (zt_load_desc){.no_appearance = i % 2}), ZT_OK);
        assert_int_equal(last.mesh->materials->alpha_mode, cases[i / 2].mode);
        const picture drawn = draw_with(view_from(5), (zt_renderer_desc){0});
        assert_true(drawn.depth[MIDDLE][MIDDLE] > 0 && drawn.color[MIDDLE][MIDDLE][0] > 60);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unlit_material_shows_its_colour_and_no_emission),
        cmocka_unit_test(emission_has_a_strength_and_keeps_its_hue),
        cmocka_unit_test(an_emission_texture_has_its_own_uv_set_and_transform),
        cmocka_unit_test(a_term_whose_texture_is_missing_is_left_out),
        cmocka_unit_test(a_nearest_sampler_gives_square_texels),
        cmocka_unit_test(only_a_nearest_minification_does_without_mipmaps),
        cmocka_unit_test(metal_sheen_and_specular_colours_are_not_black),
        cmocka_unit_test(glass_is_seen_through_and_is_solid_in_depth),
        cmocka_unit_test(glass_may_be_a_cut_out_too),
        cmocka_unit_test(terms_do_not_change_a_plain_neighbours_colour),
        cmocka_unit_test(only_a_one_sided_material_loses_its_back_in_every_method),
        cmocka_unit_test(alpha_outside_gltf_never_makes_a_whole_surface_vanish),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
