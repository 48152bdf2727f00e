/* 3MF's packages, meshes, components and parts. */
#include "package.h"

static void the_root_is_found_in_every_form_of_archive(void **state) {
    (void)state;
    const archive_member members[] = {
        text_member("_rels/.rels",
                    "<Relationships xmlns='http://schemas.openxmlformats.org/package/2006/"
                    "relationships'><Relationship Target='/t.png' Type='thumbnail'/><Relationship "
                    "Target='/Shapes/my%20part.model' Type='" SCHEMAS
                    "2013/01/3dmodel'/></Relationships>"),
        text_member("t.png", "a thumbnail"),
        text_member(ROOT, "not the root"),
        text_member("shapes\\My Part.model", MODEL(SQUARE("1"), ITEM("1"))),
        {0}};
    for (int form = 0; form < 4; form++) {
        save_package(members, (archive_form){form & 1, form & 2});
        load("a.3mf");
        assert_int_equal(zt_scene_triangle_count(last.scene), 2);
        assert_true(zt_model_z_up(last.model));
        assert_null(last.mesh->materials);
        assert_string_equal(last.warnings, "");
    }
}

static void instances_are_numbered_depth_first_and_share_meshes(void **state) {
    (void)state;
    load_model(
        MODEL(ASSEMBLY("3", "<component objectid='2'" MOVED("1") "/><component objectid='1'/>")
                  SQUARE("1") OBJECT("id='2'", LOWER("")) SQUARE("4"),
              "<item objectid='3' transform='0 2 0 -1 0 0 0 0 1 5 6 7'/>" ITEM("2")));
    assert_int_equal(zt_model_mesh_count(last.model), 2);
    assert_int_equal(zt_scene_instance_count(last.scene), 3);
    assert_int_equal(mesh_of_instance(1)->triangle_count, 2);
    assert_ptr_equal(mesh_of_instance(0), mesh_of_instance(2));
    static const double expected[12] = {0, -1, 0, 5, 2, 0, 0, 8, 0, 0, 1, 7};
    for (int i = 0; i < 12; i++)
        assert_true(zt_scene_instance(last.scene, 0)->transform[i] == expected[i]);
}

static void other_parts_have_their_own_ids_and_take_the_roots_unit(void **state) {
    (void)state;
    save_model_with(
        MODEL_WITH(
            "unit='centimeter' requiredextensions='parts m'",
            ASSEMBLY("1", "<component parts:path='/3D/b.model' objectid='1'" MOVED("2") "/>"),
            ITEM("1") "<item parts:path='/3D/b.model' objectid='1'/>"),
        text_member("3D/b.model", MODEL(SQUARE("1"), "<item objectid='1'" MOVED("50") "/>")));
    load("a.3mf");
    assert_int_equal(zt_scene_instance_count(last.scene), 2);
    assert_bounds(0, 0, 2.1, 0.1);
    assert_true(zt_model_unit_millimetres(last.model) == 10);
}

static void foreign_markup_is_passed_over(void **state) {
    (void)state;
    load_model(
        MODEL_WITH("xmlns:x='elsewhere'",
                   "<x:wrapper>" SQUARE("1") "</x:wrapper><x:object id='1'/>" OBJECT(
                       "id='1' undeclared:name='a'",
                       "<x:triangle v1='7'/><triangle xmlns='elsewhere'/>" LOWER("x:v1='7'")),
                   "<item objectid='1' x:path='/absent'/>"));
    assert_int_equal(zt_scene_triangle_count(last.scene), 1);
}

static void a_far_mesh_keeps_its_precision(void **state) {
    (void)state;
    load_model(MODEL("<object id='1'><mesh><vertices><vertex x='5000000.01' y='0' z='0'/>"
                     "<vertex x='5000001.02' y='0' z='0'/><vertex x='5000001' y='1' z='0'/>"
                     "</vertices><triangles>" LOWER("") "</triangles></mesh></object>",
                     "<item objectid='1' transform='0 1 0 1 0 0 0 0 1 0 0 0'/>"));
    assert_bounds(0, 5000000.01, 1, 5000001.02);
}

/* Vertex i is at x = i, and has a line to itself. Most are plain, and the rest use all else that
 * XML allows, so that the reader keeps leaving its short cut and taking it up again. */
static void save_long_list(int count, const char *ending) {
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    (void)fputs("<model><resources><object id='1'><mesh><vertices>", file);
    for (int i = 0; i < count; i++) {
        const int form = i % 97 ? 0 : 1 + i / 97 % 5;
        if (form == 1) {
            (void)fputs("<!--", file);
            for (int j = 0; j < 60; j++)
                (void)fputs("<vertex x=\"-1\" y=\"0\" z=\"0\"/>", file);
            (void)fputs("-->", file);
        }
        (void)fprintf(
            file,
            form == 2   ? "<vertex z='2' x = ' %d ' y='1'></vertex>\r\n"
            : form == 3 ? "<vertex x=\"%d\" y=\"&#49;\" z=\"2\"/>\n"
            : form == 4 ? "<vertex xmlns=\"other\"/><vertexes/><vertex x=\"%d\" y=\"1\" z=\"2\"/>\n"
            : form == 5 ? "<vertex x=\"%d\" y=\"1\" z=\"2\"><vertex/></vertex>\n"
                        : "\t<vertex x=\"%d\" y=\"1\" z=\"2\" />\n",
            i);
    }
    (void)fprintf(file,
                  "%s</vertices><triangles><triangle v1='0' v2='1' v3='%d'/></triangles></mesh>"
                  "</object></resources><build>" ITEM("1") "</build></model>",
                  ending, count - 1);
    assert_int_equal(fclose(file), 0);
    save_model(text);
    free(text);
}

static void long_lists_mean_what_their_xml_means(void **state) {
    (void)state;
    enum { COUNT = 70000 };
    save_long_list(COUNT, "");
    for (int threads = 1; threads <= 2; threads++) {
        assert_int_equal(load_with("a.3mf", (zt_load_desc){.threads = threads}), ZT_OK);
        assert_int_equal(last.mesh->vertex_count, COUNT);
        const float *position = last.mesh->positions;
        for (int i = 0; i < COUNT; i++, position += 3)
            assert_true(position[0] == (float)i && position[1] == 1 && position[2] == 2);
    }
    save_long_list(950, "<vertex x=\"1,5\" y=\"0\" z=\"0\"/>");
    assert_refused("a.3mf", ZT_ERROR_FORMAT, ROOT ": line 951: x is \"1,5\"");
    save_long_list(950, "<vertex x=\"1\" y=\"0\" z=\"0\" x=\"2\"/>");
    assert_refused("a.3mf", ZT_ERROR_FORMAT, "line 951: the XML is malformed");
}

static void check_real_file(char *row) {
    char path[4096];
    (void)snprintf(path, sizeof path, ZTILE_SHARED_DIR "/real/%s", strsep(&row, "\t"));
    load(path);
    bool right = zt_scene_triangle_count(last.scene) == strtoull(row, &row, 10);
    const zt_bounds bounds = zt_scene_bounds(last.scene, 1);
    for (int i = 0; i < 6; i++)
        right &= fabs(strtod(row, &row) - (i < 3 ? bounds.min[i] : bounds.max[i - 3])) <=
                 1e-4 * (bounds.max[i % 3] - bounds.min[i % 3]);
    if (!right || strstr(last.warnings, "texture"))
        fail_msg("%s is misread\n%s", path, last.warnings);
}

static void real_files_have_their_listed_triangles_and_bounds(void **state) {
    (void)state;
    FILE *list = fopen(ZTILE_SHARED_DIR "/real/expected.tsv", "r");
    if (!list)
        skip();
    int files = 0;
    for (char row[2048]; fgets(row, sizeof row, list);)
        if (!strncmp(row, "3mf/", 4)) {
            check_real_file(row);
            files++;
        }
    (void)fclose(list);
    assert_true(files > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_root_is_found_in_every_form_of_archive),
        cmocka_unit_test(instances_are_numbered_depth_first_and_share_meshes),
        cmocka_unit_test(other_parts_have_their_own_ids_and_take_the_roots_unit),
        cmocka_unit_test(foreign_markup_is_passed_over),
        cmocka_unit_test(a_far_mesh_keeps_its_precision),
        cmocka_unit_test(long_lists_mean_what_their_xml_means),
        cmocka_unit_test(real_files_have_their_listed_triangles_and_bounds),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
