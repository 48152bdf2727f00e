/* Containers, accessors, primitives and scenes. */
#include "builder.h"

#define ONE_PRIMITIVE(properties) ONE_NODE ",'meshes':[{'primitives':[{" properties "}]}]"

static void sparse_values_replace_stored_ones_or_zeros(void **state) {
    (void)state;
    const int stored =
        add_view((int8_t[]){1, 1, 1, 0, 2, 2, 2, 0, 3, 3, 3, 0}, 12, ",'byteStride':4");
    add_view((uint16_t[]){1}, 2, "");
    add_view((int8_t[]){127, -128, 0}, 3, "");
    static const char sparse[] = ",'sparse':{'count':1,'indices':{'bufferView':1,'componentType':"
                                 "5123},'values':{'bufferView':2}}";
    add_accessor("VEC3", BYTE, 3, ",'bufferView':%d%s", stored, sparse);
    add_accessor("VEC3", BYTE, 3, ",'normalized':true%s", sparse);
    save_glb(ONE_PRIMITIVE("'attributes':{'POSITION':0}},{'attributes':{'POSITION':1}"));
    load("a.glb");
    assert_corner(0, 1, 127, -128, 0);
    assert_corner(0, 2, 3, 3, 3);
    assert_corner(1, 1, 1, -1, 0);
    assert_corner(1, 2, 0, 0, 0);
}

static void strips_and_fans_wind_one_way(void **state) {
    (void)state;
    add_square();
    add_array("SCALAR", UNSIGNED_BYTE, 4, (uint8_t[]){0, 1, 3, 2}, 4);
    save_glb(ONE_PRIMITIVE(SQUARE "},{'mode':6,'indices':2,'attributes':{'POSITION':0}"));
    load("a.glb");
    for (size_t i = 0; i < 4; i++)
        assert_true(area_of(mesh_of(i / 2), i % 2).z == 2);
    assert_corner(0, 3, -1, 1, 0);
    assert_corner(1, 3, -1, -1, 0);
}

static void buffers_are_used_in_place_only_if_that_is_allowed(void **state) {
    (void)state;
    add_view((float[]){0, 0, 0, 9, 1, 0, 0, 9, 0, 1, 0, 9}, 48, ",'byteStride':16");
    add_accessor("VEC3", FLOAT, 3, ",'bufferView':0");
    add_array("SCALAR", UNSIGNED_SHORT, 3, (uint16_t[]){2, 0, 1}, 6);
    save_glb(ONE_PRIMITIVE("'indices':1,'attributes':{'POSITION':0}"));
    assert_int_equal(load_with("a.glb", (zt_load_desc){.map = true}), ZT_OK);
    assert_int_equal(last.mesh->position_stride, 16);
    assert_ptr_equal(last.mesh->indices, (const char *)last.mesh->positions + 48);
    assert_corner(0, 0, 0, 1, 0);
    load("a.glb");
    save_text("a.glb", "");
    assert_corner(0, 0, 0, 1, 0);
}

static void primitives_share_an_accessor_or_take_only_their_own_vertices(void **state) {
    (void)state;
    static float positions[999][3];
    for (int i = 0; i < 999; i++)
        positions[i][0] = (float)i;
    add_array("VEC3", FLOAT, 999, positions, sizeof positions);
    add_array("SCALAR", UNSIGNED_INT, 6, (uint32_t[]){900, 5, 70, 70, 5, 998}, 24);
    add_array("SCALAR", UNSIGNED_INT, 3, (uint32_t[]){5, 6, 900}, 12);
    save_glb(ONE_PRIMITIVE("'attributes':{'POSITION':0}},{'attributes':{'POSITION':0}},"
                           "{'indices':1,'attributes':{'POSITION':0,'COLOR_0':0}},"
                           "{'indices':2,'attributes':{'POSITION':0}"));
    load("a.glb");
    assert_ptr_equal(mesh_of(0)->positions, mesh_of(1)->positions);
    assert_int_equal(mesh_of(2)->vertex_count, 4);
    assert_corner(2, 3, 70, 0, 0);
    assert_corner(2, 5, 998, 0, 0);
    assert_corner(3, 2, 900, 0, 0);
}

static void linear_colours_become_srgb_and_three_channels_are_opaque(void **state) {
    (void)state;
    add_square();
    ADD_FLOATS("VEC3", 4, 1, 0.21586f, 0, 2, -1, 0.0003f, 0, 0, 0, 0, 0, 0);
    save_glb(ONE_PRIMITIVE("'mode':5,'attributes':{'POSITION':0,'COLOR_0':2}"));
    load("a.glb");
    assert_memory_equal(last.mesh->colors.values, ((uint8_t[]){255, 128, 0, 255, 255, 0, 1, 255}),
                        8);
}

static void transforms_keep_double_precision(void **state) {
    (void)state;
    add_square();
    save_glb("'nodes':[{'translation':[4649776.1,0,0],'children':[1]},{'mesh':0,'matrix':"
             "[0,1,0,0,-1,0,0,0,0,0,1,0,0.02,0,0,1]}],'meshes':[{'primitives':[{" SQUARE "}]}]");
    load("a.glb");
    assert_corner(0, 0, 4649777.12, -1, 0);
}

static void hidden_nodes_keep_their_numbers_and_draw_nothing(void **state) {
    (void)state;
    add_square();
    save_glb(
        "'scene':1,'scenes':[{'nodes':[2]},{'nodes':[0,2]}],'nodes':[{'mesh':0,'children':[1],"
        "'extensions':{'KHR_node_visibility':{'visible':false}}},{'mesh':0,'extensions':"
        "{'KHR_node_visibility':{'visible':true}}},{'mesh':0}],'meshes':[{'primitives':[{" SQUARE
        "}]}]");
    load("a.glb");
    assert_int_equal(zt_scene_triangle_count(last.scene), 2);
    assert_int_equal(mesh_of(2)->triangle_count, 2);
}

static void names_need_not_be_utf8_and_buffers_need_not_be_base64(void **state) {
    (void)state;
    save("caf\xE9.bin", (uint8_t[]){0, 0, 0, 65, 0, 0, 0, 7, 0}, 9);
    static const char *const uris[] = {"caf\xE9.bin", "data:,%00%00%00A%00%00%00%07%00",
                                       "DATA:;BASE64,AAAA QQAA%41AcA"};
    for (size_t i = 0; i < 3; i++) {
        char text[512];
        (void)snprintf(
            text, sizeof text,
            "{\"asset\":{\"version\":\"2.0\"},\"extras\":99999999999999999999,\"meshes\":"
            "[{\"primitives\":[{\"attributes\":{\"POSITION\":0.0}}]}],\"accessors\":"
            "[{\"bufferView\":0,\"componentType\":5121,\"count\":3,\"type\":\"VEC3\"}],"
            "\"bufferViews\":[{\"buffer\":0,\"byteLength\":9}],\"buffers\":"
            "[{\"uri\":\"%s\",\"byteLength\":9}]}",
            uris[i]);
        load_text("a.gltf", text);
        assert_corner(0, 1, 65, 0, 0);
        assert_corner(0, 2, 0, 7, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sparse_values_replace_stored_ones_or_zeros),
        cmocka_unit_test(strips_and_fans_wind_one_way),
        cmocka_unit_test(buffers_are_used_in_place_only_if_that_is_allowed),
        cmocka_unit_test(primitives_share_an_accessor_or_take_only_their_own_vertices),
        cmocka_unit_test(linear_colours_become_srgb_and_three_channels_are_opaque),
        cmocka_unit_test(transforms_keep_double_precision),
        cmocka_unit_test(hidden_nodes_keep_their_numbers_and_draw_nothing),
        cmocka_unit_test(names_need_not_be_utf8_and_buffers_need_not_be_base64),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
