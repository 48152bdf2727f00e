/* Slicers' projects show what is printed, under the numbers that the file gives it. */
#include "package.h"

#define VOLUME(first, last, key, value)                                                            \
    "<volume firstid='" first "' lastid='" last "'><metadata type='volume' key='" key              \
    "' value='" value "'/></volume>"
#define COMPONENT(id, x) "<component objectid='" id "'" MOVED(x) "/>"

static void prusa_volumes_that_are_not_printed_are_left_out(void **state) {
    (void)state;
    save_model_with(
        MODEL(OBJECT("id='1'", LOWER("") FAR_TRIANGLE UPPER("") FAR_TRIANGLE FAR_TRIANGLE),
              ITEM("1")),
        text_member(
            "Metadata/Slic3r_PE_model.config",
            "<config><object id='1'>" VOLUME("0", "0", "volume_type", "ModelPart") VOLUME(
                "4", "99", "volume_type", "SupportBlocker") VOLUME("1", "1", "modifier", "1")
                VOLUME("2", "2", "name", "modifier") VOLUME(
                    "3", "3", "volume_type",
                    "NegativeVolume") "</object><object id='7'>" VOLUME("0", "9", "modifier",
                                                                        "1") "</object></config>"));
    load("a.3mf");
    assert_bounds(0, 0, 1, 1);
    assert_int_equal(last.mesh->triangle_count, 3);
    assert_true(area_of(last.mesh, 1).z == 0 && area_of(last.mesh, 2).z == 0.5);
    assert_contains(last.warnings, "negative volumes");
}

static void bambu_parts_that_share_a_mesh_are_told_apart(void **state) {
    (void)state;
    save_model_with(
        MODEL(OBJECT("id='1' type='other'", LOWER("")) SQUARE("2")
                  ASSEMBLY("3", COMPONENT("1", "10") COMPONENT("1", "0") COMPONENT("2", "20")),
              ITEM("3")),
        text_member("Metadata/model_settings.config",
                    "<config><object id='3'><part id='1' subtype='modifier_part'/><part id='1' "
                    "subtype='normal_part'/><part id='8'/><part id='2' subtype='support_enforcer'/>"
                    "</object></config>"));
    load("a.3mf");
    assert_bounds(0, 0, 1, 1);
    assert_int_equal(zt_scene_triangle_count(last.scene), 1);
    assert_int_equal(mesh_of_instance(1)->triangle_count, 1);
    assert_string_equal(last.warnings, "");
}

static void save_prusa_3_project(const char *settings) {
    save_model_with(MODEL(SQUARE("1") ASSEMBLY("2", COMPONENT("1", "0"))
                              ASSEMBLY("3", COMPONENT("1", "10"))
                                  ASSEMBLY("4", COMPONENT("3", "0") COMPONENT("2", "0")),
                          "<item objectid='4'" MOVED("5") "/>" ITEM("4")),
                    text_member("Metadata/PrusaSlicer3_project.json", settings));
}

static void prusa_3_names_what_is_not_printed_in_json(void **state) {
    (void)state;
    save_prusa_3_project(
        "{\"objects\":[{\"id\":9,\"volumes\":[{\"id\":2,\"type\":\"SupportBlocker\"}]},"
        "{\"id\":4,\"volumes\":[{\"id\":3,\"type\":\"NegativeVolume\"},"
        "{\"id\":2,\"type\":\"ModelPart\"}],"
        "\"instances\":[{\"ord\":0,\"printable\":false},{\"ord\":2,\"printable\":false}]}]}");
    load("a.3mf");
    assert_bounds(0, 0, 1, 1);
    assert_int_equal(mesh_of_instance(3)->triangle_count, 2);
    assert_contains(last.warnings, "negative volumes");
    save_prusa_3_project("{\n\"objects\":[,]}");
    assert_refused("a.3mf", ZT_ERROR_FORMAT, "PrusaSlicer3_project.json: line 2");
}

static void unprintable_items_and_other_objects_are_left_out(void **state) {
    (void)state;
    load_model(MODEL(OBJECT("id='1' type='support'", LOWER(""))
                         OBJECT("id='2' type='other'", FAR_TRIANGLE),
                     "<item objectid='1' printable='0'" MOVED("5") "/>" ITEM(
                         "2") "<item objectid='1' printable='1'/>"));
    assert_bounds(0, 0, 1, 1);
    assert_int_equal(mesh_of_instance(2)->triangle_count, 1);
    save_model(MODEL(SQUARE("1"), "<item objectid='1' printable='0'/>"));
    assert_refused("a.3mf", ZT_ERROR_FORMAT, "no triangles that are to be printed");
}

static void a_mesh_that_stands_for_slices_is_pointed_out(void **state) {
    (void)state;
    load_model(MODEL_WITH("xmlns:s='" SCHEMAS "slice/2015/07' requiredextensions='s'",
                          OBJECT("id='1' s:meshresolution='lowres'", LOWER("")), ITEM("1")));
    assert_contains(last.warnings, "slices are not drawn");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prusa_volumes_that_are_not_printed_are_left_out),
        cmocka_unit_test(bambu_parts_that_share_a_mesh_are_told_apart),
        cmocka_unit_test(prusa_3_names_what_is_not_printed_in_json),
        cmocka_unit_test(unprintable_items_and_other_objects_are_left_out),
        cmocka_unit_test(a_mesh_that_stands_for_slices_is_pointed_out),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
