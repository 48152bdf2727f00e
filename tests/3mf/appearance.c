/* 3MF's materials, colours, textures and layers. */
#include "package.h"

#include "scene/texture.h"

#define BASES                                                                                      \
    "<basematerials id='1'><base displaycolor='#FF0000'/><base displaycolor='#0000ffFF'/>"         \
    "<base displaycolor='#80FF0040'/></basematerials>"
#define COLORS                                                                                     \
    "<m:colorgroup id='2'><m:color color='#102030'/><m:color color='#00FF0080'/></m:colorgroup>"
#define TEXTURE(attributes)                                                                        \
    "<m:texture2d id='3' path='/3D/t.tga' " attributes "/><m:texture2dgroup id='4' texid='3'>"     \
    "<m:tex2coord u='0' v='0'/><m:tex2coord u='1' v='0'/><m:tex2coord u='1' v='1'/>"               \
    "<m:tex2coord u='2' v='0.25'/></m:texture2dgroup>"
#define LAYERS(attributes, a, b, c)                                                                \
    "<m:multiproperties id='5' " attributes "><m:multi pindices='" a "'/><m:multi pindices='" b    \
    "'/><m:multi pindices='" c "'/></m:multiproperties>"
#define LAYERED OBJECT("id='9'", LOWER("pid='5' p1='0' p2='1' p3='2'"))

/* Two clear green texels, and then two solid white ones. */
static const uint8_t image[] = {[2] = 2, [12] = 4, 0, 1,   0,   32,  8,   0,   255, 0,   0,  0,
                                255,     0,        0, 255, 255, 255, 255, 255, 255, 255, 255};

static void load_with_image(const char *model) {
    save_model_with(model, (archive_member){"3D/t.tga", image, sizeof image, 0});
    load("a.3mf");
}

static void assert_colors(zt_rate rate, const uint32_t *colors, size_t count) {
    assert_int_equal(last.mesh->colors.rate, rate);
    assert_memory_equal(last.mesh->colors.values, colors, count * sizeof *colors);
}

static void an_object_of_one_material_has_its_srgb_colour(void **state) {
    (void)state;
    load_model(MODEL(BASES OBJECT("id='9' pid='1' pindex='2'", LOWER("")), ITEM("9")));
    assert_null(last.mesh->colors.values);
    assert_float_equal(last.mesh->materials->base_color[0], 0.21586f, 1e-4f);
    assert_float_equal(last.mesh->materials->base_color[3], 0.25f, 1e-2f);
    assert_int_equal(last.mesh->materials->alpha_mode, ZT_ALPHA_BLEND);
}

static void triangles_override_their_objects_property(void **state) {
    (void)state;
    load_model(MODEL(BASES COLORS OBJECT("id='9' pid='1' pindex='1'",
                                         LOWER("") LOWER("p1='0'") LOWER("pid='2' p1='1' p2='0'")
                                             LOWER("pid='2'")),
                     ITEM("9")));
    assert_colors(ZT_PER_TRIANGLE, (uint32_t[]){0xFFFF0000, 0xFF0000FF, 0xFF00FF00, 0xFFFF0000}, 4);
    assert_int_equal(last.mesh->material_count, 1);
    load_model(MODEL(COLORS OBJECT("id='9'", LOWER("pid='2' p1='0' p2='1' p3='0'")), ITEM("9")));
    assert_colors(ZT_PER_CORNER, (uint32_t[]){0xFF302010, 0xFF00FF00, 0xFF302010}, 3);
}

static void composites_mix_their_materials_in_proportion(void **state) {
    (void)state;
    load_model(MODEL(
        BASES "<m:compositematerials id='2' matid='1' matindices='1 0'><m:composite "
              "values='0.1 0.3 9'/><m:composite values='0'/><m:composite values='0.2'/>"
              "</m:compositematerials>" OBJECT("id='9'", LOWER("pid='2' p1='0' p2='1' p3='2'")),
        ITEM("9")));
    assert_colors(ZT_PER_CORNER, (uint32_t[]){0xFF8900E1, 0xFFBC00BC, 0xFFFF0000}, 3);
}

static void a_texture_is_opaque_and_shares_a_mesh_with_colours(void **state) {
    (void)state;
    load_with_image(MODEL(BASES TEXTURE("") OBJECT("id='9' pid='1' pindex='0'",
                                                   LOWER("pid='4' p1='0' p2='3' p3='2'") UPPER("")),
                          ITEM("9")));
    const zt_material *textured = &last.mesh->materials[last.mesh->triangle_materials[0]];
    assert_non_null(textured->texture);
    assert_int_equal(textured->alpha_mode, ZT_ALPHA_OPAQUE);
    assert_null(last.mesh->materials[last.mesh->triangle_materials[1]].texture);
    assert_memory_equal(last.mesh->uvs.values, ((float[]){0, 1, 2, 0.75f, 1, 0}), 24);
    assert_colors(ZT_PER_TRIANGLE, (uint32_t[]){0xFFFFFFFF, 0xFF0000FF}, 2);
    assert_string_equal(last.warnings, "");
    assert_int_equal(load_with("a.3mf", (zt_load_desc){.no_appearance = true}), ZT_OK);
    assert_int_equal(last.mesh->triangle_count, 2);
    assert_null(last.mesh->materials);
}

/* Of the first triangle, at a share of the way along its first edge. */
static void assert_baked(float along, double red, double green, double blue) {
    const float *uvs = last.mesh->uvs.values;
    const zt_texture *atlas = last.mesh->materials->texture;
    double light[3];
    zt_texel_light(atlas, (int)((uvs[0] + along * (uvs[2] - uvs[0])) * (float)atlas->size[0]),
                   (int)(uvs[1] * (float)atlas->size[1]), light);
    if (fabs(light[0] - red) + fabs(light[1] - green) + fabs(light[2] - blue) > 0.03)
        fail_msg("the colour is %.2f %.2f %.2f", light[0], light[1], light[2]);
}

static void layers_are_blended_over_their_base(void **state) {
    (void)state;
    load_model(MODEL(BASES COLORS LAYERS("pids='1 2'", "0 1", "1 1", "1") LAYERED, ITEM("9")));
    assert_colors(ZT_PER_CORNER, (uint32_t[]){0xFF00BCBB, 0xFFBBBC00, 0xFF302010}, 3);
    load_with_image(
        MODEL(BASES TEXTURE("") LAYERS("pids='1 4'", "0 0", "0 1", "0 2") LAYERED, ITEM("9")));
    assert_baked(0.25f, 1, 0, 0);
    assert_baked(0.75f, 1, 1, 1);
    load_with_image(MODEL(BASES TEXTURE("filter='nearest'")
                              LAYERS("pids='1 4'", "0 0", "0 1", "0 2") LAYERED,
                          ITEM("9")));
    assert_baked(0.55f, 1, 1, 1);
    load_with_image(MODEL(BASES TEXTURE("tilestyleu='none'")
                              LAYERS("pids='1 4'", "1 0", "1 3", "1 2") LAYERED,
                          ITEM("9")));
    assert_baked(0.4f, 1, 1, 1);
    assert_baked(0.9f, 0, 0, 1);
    load_with_image(MODEL(COLORS TEXTURE("") LAYERS("pids='2 4' blendmethods='multiply'", "1 0",
                                                    "1 1", "1 2") LAYERED,
                          ITEM("9")));
    assert_baked(0.75f, 0, 1, 0);
}

static void missing_properties_and_images_are_warnings(void **state) {
    (void)state;
    load_model(
        MODEL(BASES OBJECT("id='9'", LOWER("pid='1' p1='3'") UPPER("pid='7' p1='0'")), ITEM("9")));
    assert_contains(last.warnings, "object 9 is drawn plain");
    static const char textured[] =
        MODEL(TEXTURE("") OBJECT("id='9' pid='4' pindex='0'", LOWER("")), ITEM("9"));
    load_model(textured);
    assert_contains(last.warnings, "texture left out: a.3mf");
    save_model_with(textured, text_member("3D/t.tga", "no image"));
    load("a.3mf");
    assert_contains(last.warnings, "texture left out: a.3mf: 3D/t.tga");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_object_of_one_material_has_its_srgb_colour),
        cmocka_unit_test(triangles_override_their_objects_property),
        cmocka_unit_test(composites_mix_their_materials_in_proportion),
        cmocka_unit_test(a_texture_is_opaque_and_shares_a_mesh_with_colours),
        cmocka_unit_test(layers_are_blended_over_their_base),
        cmocka_unit_test(missing_properties_and_images_are_warnings),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
