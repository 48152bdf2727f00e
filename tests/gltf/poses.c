/* Morph targets and skins, in their default pose. */
#include "builder.h"

static void a_nodes_weights_take_the_place_of_its_meshs(void **state) {
    (void)state;
    add_square();
    ADD_FLOATS("VEC3", 4, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    save_glb("'nodes':[{'mesh':0},{'mesh':0,'weights':[0,2]},{'mesh':0}],'meshes':[{'weights':"
             "[0.5,0.25],'primitives':[{" SQUARE ",'targets':[{'POSITION':2},{'POSITION':0}]}]}]");
    load("a.glb");
    assert_corner(0, 0, -1.25, -1.25, 0.5);
    assert_corner(1, 0, -3, -3, 0);
    assert_ptr_equal(mesh_of(0), mesh_of(2));
}

/* The square's corners follow joint 0, joint 1, both equally, and none. The second set of
 * influences holds joint 1. Node 0 has the mesh, and nodes 1 and 2 are the joints. */
static void save_skinned(const char *nodes, bool with_matrices, uint8_t second_joint) {
    add_square();
    add_array("VEC4", UNSIGNED_BYTE, 4, (uint8_t[16]){0}, 16);
    ADD_FLOATS("VEC4", 4, 1, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0);
    add_array("VEC4", UNSIGNED_BYTE, 4, (uint8_t[16]){[5] = second_joint, [9] = 1}, 16);
    ADD_FLOATS("VEC4", 4, 0, 0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0);
    ADD_FLOATS("VEC3", 4, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    ADD_FLOATS("MAT4", 2, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0,
               0, 1, 0, 0, -5, 0, 1);
    save_glb("'scenes':[{'nodes':[0,1]}],'nodes':[{'mesh':0,'skin':0,'scale':[9,9,9]},%s],'skins':"
             "[{'joints':[1,2]%s}],'meshes':[{'primitives':[{'mode':5,'attributes':{'POSITION':0,"
             "'JOINTS_0':2,'WEIGHTS_0':3,'JOINTS_1':4,'WEIGHTS_1':5,'NORMAL':6}}]}]",
             nodes, with_matrices ? ",'inverseBindMatrices':7" : "");
}

static void joints_place_a_skin_and_its_own_node_does_not(void **state) {
    (void)state;
    save_skinned("{'translation':[5000000.25,0,0],'children':[2]},{'translation':[0,0,4]}", false,
                 1);
    load("a.glb");
    assert_corner(0, 0, 4999999.25, -1, 0);
    assert_corner(0, 1, 5000001.25, -1, 4);
    assert_corner(0, 2, 4999999.25, 1, 2);
    assert_corner(0, 5, 5000001.25, 1, 0);
}

static void a_skin_in_its_bind_pose_moves_the_stored_mesh_as_a_whole(void **state) {
    (void)state;
    save_skinned("{'scale':[2,2,2],'children':[2]},{'translation':[0,5,0]}", true, 1);
    load("a.glb");
    assert_true(corner_of(last.mesh, 1).x == 1);
    assert_corner(0, 1, 2, -2, 0);
}

static void normals_turn_with_their_joints(void **state) {
    (void)state;
    save_skinned("{'children':[2]},{'rotation':[0,0.70710678,0,0.70710678]}", false, 1);
    load("a.glb");
    const float *normals = last.mesh->normals.values;
    assert_float_equal(normals[2], 1, 1e-6f);
    assert_float_equal(normals[3], 1, 1e-6f);
}

static void a_mirrored_skeleton_keeps_the_front_side(void **state) {
    (void)state;
    save_skinned("{'scale':[-1,1,1],'children':[2]},{'translation':[0,0,4]}", false, 1);
    load("a.glb");
    assert_corner(0, 1, -1, -1, 4);
    assert_true(area_of(last.mesh, 0).z > 0);
}

static void a_joint_that_the_skin_lacks_is_refused(void **state) {
    (void)state;
    save_skinned("{'children':[2]},{'translation':[0,0,4]}", false, 2);
    assert_refused("a.glb", ZT_ERROR_FORMAT, "joint index is out of range");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_nodes_weights_take_the_place_of_its_meshs),
        cmocka_unit_test(joints_place_a_skin_and_its_own_node_does_not),
        cmocka_unit_test(a_skin_in_its_bind_pose_moves_the_stored_mesh_as_a_whole),
        cmocka_unit_test(normals_turn_with_their_joints),
        cmocka_unit_test(a_mirrored_skeleton_keeps_the_front_side),
        cmocka_unit_test(a_joint_that_the_skin_lacks_is_refused),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
