/* Axes, units, visibility and materials in the formats that Assimp reads. */
#include "tests/3mf/archive.h"
#include "tests/readers/fixture.h"

/* Each file holds a triangle that reaches from the origin to (1, 2, 3), times a unit. */
static void assert_unturned(zt_up_axis up, double unit) {
    assert_int_equal(zt_model_up_axis(last.model), up);
    const zt_bounds bounds = zt_scene_bounds(last.scene, 1);
    for (int i = 0; i < 3; i++)
        assert_true(bounds.min[i] == 0 && bounds.max[i] == unit * (i + 1));
}

/* ---- Collada ---- */

#define SOURCE(id, values, a, b, c)                                                                \
    "<source id='" id "'><float_array id='" id "a' count='9'>" values "</float_array>"             \
    "<technique_common><accessor source='#" id "a' count='3' stride='3'><param name='" a           \
    "' type='float'/><param name='" b "' type='float'/><param name='" c                            \
    "' type='float'/></accessor></technique_common></source>"

static void load_collada(const char *asset, const char *diffuse, const char *colors) {
    FILE *file = fopen("a.dae", "w");
    (void)fprintf(
        file,
        "<COLLADA version='1.4.1'><asset>%s</asset><library_images><image id='i'><init_from>a.tga"
        "</init_from></image></library_images><library_effects><effect id='e'><profile_COMMON>"
        "<technique sid='t'><lambert><diffuse>%s</diffuse></lambert></technique></profile_COMMON>"
        "</effect></library_effects><library_materials><material id='m' name='DefaultMaterial'>"
        "<instance_effect url='#e'/></material></library_materials><library_geometries><geometry "
        "id='g'><mesh>" SOURCE("p", "0 0 0 1 0 0 0 2 3", "X", "Y", "Z") SOURCE("c", "%s", "R", "G",
                                                                               "B")
            SOURCE("u", "0 0 0 1 0 0 0 1 0", "S", "T",
                   "P") "<vertices id='v'><input semantic='POSITION' "
                        "source='#p'/></vertices><triangles count='1' "
                        "material='s'><input semantic='VERTEX' source='#v' offset='0'/><input "
                        "semantic='COLOR' "
                        "source='#c' offset='0'/><input semantic='TEXCOORD' source='#u' "
                        "offset='0'/><p>0 1 2</p>"
                        "</triangles></mesh></geometry></"
                        "library_geometries><library_visual_scenes><visual_scene "
                        "id='w'><node><instance_geometry url='#g'><bind_material><technique_common>"
                        "<instance_material symbol='s' "
                        "target='#m'/></technique_common></bind_material>"
                        "</instance_geometry></node></visual_scene></library_visual_scenes><scene>"
                        "<instance_visual_scene url='#w'/></scene></COLLADA>",
        asset, diffuse, colors);
    assert_int_equal(fclose(file), 0);
    load("a.dae");
}

static const char white[] = "<color>1 1 1 1</color>", primaries[] = "1 0 0 0 1 0 0 0 1";

static void collada_keeps_its_axes_and_applies_its_unit(void **state) {
    (void)state;
    load_collada("", white, primaries);
    assert_unturned(ZT_UP_PLUS_Y, 1);
    load_collada("<unit meter='0.25'/><up_axis>Z_UP</up_axis>", white, primaries);
    assert_unturned(ZT_UP_PLUS_Z, 0.25);
    assert_true(zt_model_unit_millimetres(last.model) == 1000);
    load_collada("<up_axis>X_UP</up_axis>", white, primaries);
    assert_unturned(ZT_UP_PLUS_X, 1);
}

static void a_files_own_material_may_have_the_name_of_assimps(void **state) {
    (void)state;
    load_collada("", white, primaries);
    assert_non_null(last.mesh->materials);
    assert_true(last.mesh->materials->base_color[0] == 1);
}

static void vertex_colours_give_way_to_a_texture_and_are_never_all_black(void **state) {
    (void)state;
    load_collada("", white, primaries);
    assert_memory_equal(last.mesh->colors.values, "\xFF\0\0\xFF\0\xFF\0\xFF", 8);
    load_collada("", white, "0 0 0 0 0 0 0 0 0");
    assert_null(last.mesh->colors.values);
    save_grey_image("a.tga", 1, 1);
    load_collada("", "<texture texture='i' texcoord='u'/>", primaries);
    assert_non_null(last.mesh->materials->texture);
    assert_memory_equal(last.mesh->uvs.values, ((float[]){0, 1, 1, 1, 0, 0}), 24);
    assert_null(last.mesh->colors.values);
}

/* ---- FBX ---- */

/* Writes the same records as text or in binary. A record's values are given as a letter each. */
typedef struct fbx_writer {
    FILE *file;
    bool binary;
} fbx_writer;

static void put(const fbx_writer *out, uint64_t value, size_t size) {
    (void)fwrite(&value, size, 1, out->file);
}

static void patch(const fbx_writer *out, long place, long value) {
    (void)fseek(out->file, place, SEEK_SET);
    put(out, (uint64_t)value, 4);
    (void)fseek(out->file, 0, SEEK_END);
}

static void put_value(const fbx_writer *out, char type, const char *text, int number) {
    const double real = number;
    if (!out->binary && type == 'S')
        (void)fprintf(out->file, " \"%s\"", text);
    else if (!out->binary)
        (void)fprintf(out->file, "%d", number);
    else if (fputc(type, out->file), type == 'S')
        put(out, strlen(text), 4), (void)fputs(text, out->file);
    else if (type == 'D')
        (void)fwrite(&real, sizeof real, 1, out->file);
    else
        put(out, (uint64_t)number, type == 'L' ? 8 : 4);
}

/* Returns where the record starts, for `end_record`. */
static long start_record(const fbx_writer *out, const char *name, const char *types, ...) {
    const long start = ftell(out->file);
    if (out->binary)
        put(out, strlen(types) << 32, 8), put(out, strlen(name) << 32, 5);
    (void)fprintf(out->file, out->binary ? "%s" : "%s: ", name);
    const long values = ftell(out->file);
    va_list arguments;
    va_start(arguments, types);
    for (const char *type = types; *type; type++) {
        if (*type == 'S')
            put_value(out, *type, va_arg(arguments, const char *), 0);
        else
            put_value(out, *type, "", va_arg(arguments, int));
        (void)fputs(type[1] && !out->binary ? "," : "", out->file);
    }
    va_end(arguments);
    if (out->binary)
        patch(out, start + 8, ftell(out->file) - values);
    else
        (void)fputs(" {\n", out->file);
    return start;
}

static void end_record(const fbx_writer *out, long start) {
    if (out->binary)
        put(out, 0, 8), put(out, 0, 5), patch(out, start, ftell(out->file));
    else
        (void)fputs("}\n", out->file);
}

static void put_property(const fbx_writer *out, const char *name, const char *type, bool real,
                         int value) {
    end_record(out, start_record(out, "P", real ? "SSSSD" : "SSSSI", name, type, "", "A", value));
}

static void put_geometry(const fbx_writer *out) {
    const long geometry = start_record(out, "Geometry", "LSS", 9, "Geometry::a", "Mesh");
    static const struct {
        const char *name;
        char type;
        uint32_t count, size;
    } arrays[] = {{"Vertices", 'd', 9, 72}, {"PolygonVertexIndex", 'i', 3, 12}};
    const void *const values[] = {(double[]){0, 0, 0, 1, 0, 0, 0, 2, 3}, (int32_t[]){0, 1, -3}};
    for (int i = 0; i < 2 && out->binary; i++) {
        const long start = start_record(out, arrays[i].name, "");
        (void)fputc(arrays[i].type, out->file);
        (void)fwrite((uint32_t[]){arrays[i].count, 0, arrays[i].size}, 4, 3, out->file);
        (void)fwrite(values[i], arrays[i].size, 1, out->file);
        patch(out, start + 4, 1);
        patch(out, start + 8, 13 + arrays[i].size);
        patch(out, start, ftell(out->file));
    }
    if (!out->binary)
        (void)fputs(
            "Vertices: *9 {\na: 0,0,0,1,0,0,0,2,3\n}\nPolygonVertexIndex: *3 {\na: 0,1,-3\n}\n",
            out->file);
    end_record(out, geometry);
}

typedef struct fbx_node {
    int parent; /* counted from 1; 0 is the root */
    bool visible, inherits, shown;
} fbx_node;

static void save_fbx(bool binary, int version, int axis, int sign, const fbx_node *nodes,
                     int count) {
    const fbx_writer writer = {fopen("a.fbx", "w"), binary}, *out = &writer;
    if (binary)
        (void)fwrite("Kaydara FBX Binary  \0\x1A", 23, 1, out->file),
            put(out, (uint64_t)version, 4);
    long section = start_record(out, "FBXHeaderExtension", "");
    end_record(out, start_record(out, "FBXVersion", "I", version));
    end_record(out, section);
    section = start_record(out, "GlobalSettings", "");
    long properties = start_record(out, "Properties70", "");
    put_property(out, "UpAxis", "int", false, axis);
    put_property(out, "UpAxisSign", "int", false, sign);
    put_property(out, "UnitScaleFactor", "double", true, 100);
    end_record(out, properties);
    end_record(out, section);
    section = start_record(out, "Objects", "");
    put_geometry(out);
    for (int i = 0; i < count; i++) {
        const long model = start_record(out, "Model", "LSS", i + 1, "Model::a", "Mesh");
        properties = start_record(out, "Properties70", "");
        put_property(out, "Visibility", "Visibility", true, nodes[i].visible);
        put_property(out, "Visibility Inheritance", "Visibility Inheritance", false,
                     nodes[i].inherits);
        put_property(out, "Show", "bool", false, nodes[i].shown);
        end_record(out, properties);
        end_record(out, model);
    }
    end_record(out, section);
    section = start_record(out, "Connections", "");
    for (int i = 0; i < count; i++) {
        end_record(out, start_record(out, "C", "SLL", "OO", i + 1, nodes[i].parent));
        end_record(out, start_record(out, "C", "SLL", "OO", 9, i + 1));
    }
    end_record(out, section);
    if (binary)
        put(out, 0, 8), put(out, 0, 5);
    assert_int_equal(fclose(out->file), 0);
}

static const fbx_node plain_node = {0, true, true, true};

static void fbx_keeps_its_axes_and_its_unit(void **state) {
    (void)state;
    static const zt_up_axis axes[] = {ZT_UP_PLUS_X,  ZT_UP_PLUS_Y,  ZT_UP_PLUS_Z,
                                      ZT_UP_MINUS_X, ZT_UP_MINUS_Y, ZT_UP_MINUS_Z};
    for (int i = 0; i < 6; i++) {
        save_fbx(i % 2, 7400, i % 3, i < 3 ? 1 : -1, &plain_node, 1);
        load("a.fbx");
        assert_unturned(axes[i], 1);
        assert_true(zt_model_unit_millimetres(last.model) == 1000);
        assert_null(last.mesh->materials);
    }
    save_fbx(false, 6100, 1, 1, &plain_node, 1);
    assert_refused("a.fbx", ZT_ERROR_UNSUPPORTED, "before version 7");
}

static void hidden_fbx_nodes_draw_nothing_and_keep_their_numbers(void **state) {
    (void)state;
    const fbx_node nodes[] = {{0, false, true, true},
                              {1, true, true, true},
                              {2, true, false, true},
                              {0, true, true, false},
                              plain_node};
    for (int binary = 0; binary < 2; binary++) {
        save_fbx(binary, 7400, 1, 1, nodes, 5);
        load("a.fbx");
        assert_int_equal(zt_scene_instance_count(last.scene), 5);
        for (size_t i = 0; i < 5; i++)
            assert_int_equal(
                zt_mesh_describe(zt_scene_instance(last.scene, i)->mesh)->triangle_count,
                i == 2 || i == 4);
    }
}

/* ---- Others ---- */

static void a_format_that_assimp_turns_is_turned_back(void **state) {
    (void)state;
    load_text("a.dxf",
              "0\nSECTION\n2\nENTITIES\n0\n3DFACE\n8\na\n10\n0\n20\n0\n30\n0\n11\n1\n21\n0\n"
              "31\n0\n12\n0\n22\n2\n32\n3\n13\n0\n23\n2\n33\n3\n0\nENDSEC\n0\nEOF\n");
    assert_unturned(ZT_UP_PLUS_Z, 1);
}

#define AMF_VERTEX(x, y, z)                                                                        \
    "<vertex><coordinates><x>" x "</x><y>" y "</y><z>" z "</z></coordinates></vertex>"

static void amf_may_be_zipped(void **state) {
    (void)state;
    static const char amf[] =
        "<?xml version='1.0'?><amf><object id='1'><mesh><vertices>" AMF_VERTEX("0", "0", "0")
            AMF_VERTEX("1", "0", "0") AMF_VERTEX(
                "0", "2",
                "3") "</vertices><volume><triangle>"
                     "<v1>0</v1><v2>1</v2><v3>2</v3></triangle></volume></mesh></object></amf>";
    archive_member members[] = {
        {"__MACOSX/._b.amf", "?", 1, 0}, {"b.AMF", amf, sizeof amf - 1, 0}, {0}};
    for (int bomb = 0; bomb < 2; bomb++) {
        size_t size;
        members[1].stated_size = bomb ? 1u << 30 : 0;
        char *bytes = make_archive(members, (archive_form){.deflated = true}, &size);
        assert_int_equal(load_bytes("a.amf", bytes, size), bomb ? ZT_ERROR_LIMIT : ZT_OK);
        free(bytes);
        if (!bomb)
            assert_unturned(ZT_UP_PLUS_Z, 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collada_keeps_its_axes_and_applies_its_unit),
        cmocka_unit_test(a_files_own_material_may_have_the_name_of_assimps),
        cmocka_unit_test(vertex_colours_give_way_to_a_texture_and_are_never_all_black),
        cmocka_unit_test(fbx_keeps_its_axes_and_its_unit),
        cmocka_unit_test(hidden_fbx_nodes_draw_nothing_and_keep_their_numbers),
        cmocka_unit_test(a_format_that_assimp_turns_is_turned_back),
        cmocka_unit_test(amf_may_be_zipped),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
