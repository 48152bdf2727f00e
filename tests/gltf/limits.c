/* Files that are wrong, or that ask for far more than their size. */
#include "builder.h"

#define MESH "'meshes':[{'primitives':[{" SQUARE "}]}]"

static void what_is_wrong_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {MESH ",\n\n'nodes':[{},]", "line 3"},
        {MESH ",'nodes':[{'mesh':1}]", "meshes[1] is out of range"},
        {MESH ",'nodes':[{'mesh':-1}]", "not an index"},
        {MESH ",'nodes':[{'mesh':0,'children':1}]", "\"children\" is not a list"},
        {MESH ",'nodes':[{'mesh':0,'scale':[1,1]}]", "\"scale\" is not a list of 3"},
        {MESH ",'scenes':[{'nodes':[0]}],'nodes':[{'children':[1]},{'children':[0]}]", "ancestor"},
        {MESH ",'nodes':[{'scale':[1e300,1,1],'children':[1]},{'mesh':0,'scale':[1e300,1,1]}]",
         "not finite"},
        {"'meshes':[{'primitives':[{'attributes':{'POSITION':1}}]}]", "POSITION has elements of 2"},
        {"'meshes':[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':2}}]}]",
         "NORMAL has 1 elements for 4"},
        {"'meshes':[{'primitives':[{'mode':7,'attributes':{'POSITION':0}}]}]", "unknown mode"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        add_square();
        ADD_FLOATS("VEC3", 1, 0, 0, 1);
        save_glb("%s", cases[i][0]);
        assert_refused("a.glb", ZT_ERROR_FORMAT, cases[i][1]);
    }
    save_text("a.gltf", "{\"asset\":{\"version\":\"2.1\",\"minVersion\":\"2.1\"}}");
    assert_refused("a.gltf", ZT_ERROR_UNSUPPORTED, "version 2.1");
}

static void nodes_that_double_at_every_level_meet_the_limit(void **state) {
    (void)state;
    char nodes[2048], *end = nodes;
    for (int i = 1; i < 60; i++)
        end += sprintf(end, "{'children':[%d,%d]},", i, i);
    add_square();
    save_glb(MESH ",'nodes':[%s{}]", nodes);
    assert_refused("a.glb", ZT_ERROR_LIMIT, "expands to more than");
}

static void counts_that_no_data_backs_meet_the_limit(void **state) {
    (void)state;
    add_accessor("VEC3", FLOAT, 2000000000, "%s", "");
    save_glb("'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}]");
    assert_refused("a.glb", ZT_ERROR_LIMIT, "expands to more than");
    add_square();
    add_accessor("VEC3", BYTE, 30000000, "%s", "");
    save_glb(MESH ",'nodes':[{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':"
                  "{'SCALE':2}}}}]");
    assert_refused("a.glb", ZT_ERROR_LIMIT, "expands to more than");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_wrong_is_named),
        cmocka_unit_test(nodes_that_double_at_every_level_meet_the_limit),
        cmocka_unit_test(counts_that_no_data_backs_meet_the_limit),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
