/* Whichever allocation fails, reading 3MF reports it and leaks nothing. */
#include "package.h"

#include "tests/safety/heap.h"

static zt_status load_package(void *context, zt_error *error) {
    (void)context;
    zt_model *model = NULL;
    watch_heap();
    const zt_status status =
        stop_watching(zt_model_load("a.3mf", &(zt_load_desc){.threads = 1}, &model, error));
    assert_true(status ? !model : zt_mesh_describe(zt_model_mesh(model, 0))->material_count == 3);
    zt_model_destroy(model);
    return status;
}

static void every_failure_is_reported(void **state) {
    (void)state;
    static const uint8_t image[] = {[2] = 2, [12] = 1, 0, 1, 0, 32, 8, 1, 2, 3, 4};
    const archive_member members[] = {
        text_member(ROOT,
                    MODEL(ASSEMBLY("1", "<component parts:path='/b' objectid='9'/>") SQUARE("2"),
                          ITEM("1") "<item objectid='2' printable='0'/>")),
        text_member(
            "b",
            MODEL("<m:colorgroup id='1'><m:color color='#102030'/></m:colorgroup>"
                  "<m:texture2d id='2' path='/t'/><m:texture2dgroup id='3' texid='2'>"
                  "<m:tex2coord u='0' v='0'/></m:texture2dgroup><m:multiproperties id='4' "
                  "pids='1 3'><m:multi pindices='0 0'/></m:multiproperties>" OBJECT(
                      "id='9' pid='1'", LOWER("") LOWER("pid='3' p1='0'") LOWER("pid='4' p1='0'")),
                  "")),
        text_member("Metadata/model_settings.config",
                    "<config><object id='1'><part id='9'/></object></config>"),
        {"t", image, sizeof image, 0},
        {0}};
    save_package(members, (archive_form){0});
    fail_each_allocation(load_package, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_failure_is_reported)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
