/* glTF: nodes, instances, alpha modes and refusals. */
#include "fixture.h"

#include <sys/stat.h>
#include <unistd.h>

/* Mesh 0 is two primitives of one triangle, mesh 1 is points. `nodes` has its root first. */
static void save_gltf(const char *nodes, uint32_t last_index) {
    const struct {
        float positions[9];
        uint32_t indices[6];
    } buffer = {{0, 0, 0, 1, 0, 0, 0, 1, 0}, {0, 1, 2, 0, 1, last_index}};
    save("a.bin", &buffer, sizeof buffer);
    FILE *file = fopen("a.gltf", "w");
    (void)fprintf(
        file,
        "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],\"nodes\":[%s],"
        "\"buffers\":[{\"uri\":\"a.bin\",\"byteLength\":60}],\"bufferViews\":[{\"buffer\":0,"
        "\"byteLength\":36},{\"buffer\":0,\"byteOffset\":36,\"byteLength\":24}],\"accessors\":["
        "{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"},"
        "{\"bufferView\":1,\"componentType\":5125,\"count\":6,\"type\":\"SCALAR\"}],"
        "\"materials\":[{\"alphaMode\":\"MASK\",\"alphaCutoff\":0.25},{\"alphaMode\":\"BLEND\","
        "\"pbrMetallicRoughness\":{\"baseColorFactor\":[1,0,0,0.5]}}],\"meshes\":[{\"primitives\":["
        "{\"attributes\":{\"POSITION\":0},\"material\":0},"
        "{\"attributes\":{\"POSITION\":0},\"indices\":1,\"material\":1}]},"
        "{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"mode\":0}]}]}",
        nodes);
    assert_int_equal(fclose(file), 0);
}

static void instances_are_numbered_depth_first_and_share_meshes(void **state) {
    (void)state;
    save_gltf("{\"translation\":[1,0,0],\"children\":[1,3]},{\"mesh\":1,\"children\":[2]},"
              "{\"mesh\":0,\"translation\":[2,0,0]},{\"mesh\":0,\"scale\":[-1,1,1]}",
              2);
    load("a.gltf");
    assert_contains(last.opened, "a.bin");
    assert_int_equal(zt_model_mesh_count(last.model), 3);
    assert_int_equal(zt_scene_instance_count(last.scene), 5);
    const zt_instance *moved = zt_scene_instance(last.scene, 1);
    const zt_instance *mirrored = zt_scene_instance(last.scene, 3);
    assert_ptr_equal(moved->mesh, mirrored->mesh);
    assert_true(moved->transform[3] == 3 && mirrored->transform[0] == -1);
    const zt_material *mask = zt_mesh_describe(moved->mesh)->materials;
    const zt_material *blend = zt_mesh_describe(zt_scene_instance(last.scene, 2)->mesh)->materials;
    assert_true(mask->alpha_mode == ZT_ALPHA_CUTOUT && mask->alpha_cutoff == 0.25f);
    assert_int_equal(blend->alpha_mode, ZT_ALPHA_BLEND);
    assert_memory_equal(blend->base_color, ((float[]){1, 0, 0, 0.5f}), 16);
}

static void textures_are_found_and_placed(void **state) {
    (void)state;
    static const float buffer[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0};
    save("b.bin", buffer, sizeof buffer);
    save_grey_image("a b.tga", 1, 1);
    load_text(
        "b.gltf",
        "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{"
        "\"mesh\":0}],"
        "\"extensionsUsed\":[\"KHR_texture_transform\"],\"images\":[{\"uri\":\"a%20b.tga\"}],"
        "\"textures\":[{\"source\":0}],\"buffers\":[{\"uri\":\"b.bin\",\"byteLength\":60}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":60}],\"accessors\":["
        "{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"},"
        "{\"bufferView\":0,\"byteOffset\":36,\"componentType\":5126,\"count\":3,\"type\":\"VEC2\"}]"
        ","
        "\"materials\":[{\"pbrMetallicRoughness\":{\"baseColorTexture\":{\"index\":0,"
        "\"extensions\":"
        "{\"KHR_texture_transform\":{\"offset\":[5,7],\"rotation\":1.5707963,\"scale\":[2,3]}}}}}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0,\"TEXCOORD_0\":1},"
        "\"material\":0}]}]}");
    assert_non_null(last.mesh->materials->texture);
    static const float expected[] = {5, 5, 8, 7, 5, 7};
    for (int i = 0; i < 6; i++)
        assert_float_equal(((const float *)last.mesh->uvs.values)[i], expected[i], 1e-5f);
}

static void bounds_are_those_of_every_placed_corner(void **state) {
    (void)state;
    load_text("a.obj", "v 9 9 9\nv 0 0 0\nv 1 0 .5\nv 0 1 0\nv -1 -2 1\nf 2 3 4\nf 2 4 5\n");
    zt_scene *scene;
    assert_int_equal(zt_scene_create(&scene, NULL), ZT_OK);
    zt_bounds expected = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int i = 0; i < 200; i++) {
        const double angle = i % 3 ? i : 0, c = cos(angle), s = sin(angle), reach = 0.05 * i;
        const double map[12] = {c, s, 0,  reach * sin(7 * i), s, -c, 0, reach * cos(5 * i),
                                0, 0, -2, reach * sin(3 * i)};
        assert_int_equal(zt_scene_add(scene, zt_model_mesh(last.model, 0), map, NULL), ZT_OK);
        for (size_t corner = 0; corner < 6; corner++) {
            const zt_vector p = zt_transform_point(map, corner_of(last.mesh, corner));
            for (int axis = 0; axis < 3; axis++) {
                const double value = (double[]){p.x, p.y, p.z}[axis];
                expected.min[axis] = fmin(expected.min[axis], value);
                expected.max[axis] = fmax(expected.max[axis], value);
            }
        }
        const zt_bounds bounds = zt_scene_bounds(scene, 1);
        for (int axis = 0; axis < 3; axis++)
            assert_true(bounds.min[axis] == expected.min[axis] &&
                        bounds.max[axis] == expected.max[axis]);
    }
    zt_scene_destroy(scene);
}

static void save_chain(int depth) {
    char *nodes = malloc(32 * (size_t)(depth + 1)), *end = nodes;
    for (int i = 1; i < depth; i++)
        end += sprintf(end, "{\"children\":[%d]},", i);
    (void)sprintf(end, "{\"mesh\":0}");
    save_gltf(nodes, 2);
    free(nodes);
}

static void nesting_has_a_limit(void **state) {
    (void)state;
    save_chain(ZT_MAX_NODE_DEPTH);
    load("a.gltf");
    save_chain(30000);
    assert_refused("a.gltf", ZT_ERROR_LIMIT, "nested more than 1024 deep");
}

static void what_cannot_be_drawn_is_refused(void **state) {
    (void)state;
    save_gltf("{\"mesh\":1}", 2);
    assert_refused("a.gltf", ZT_ERROR_FORMAT, "has no triangles");
    save_gltf("{\"mesh\":0}", 3);
    assert_refused("a.gltf", ZT_ERROR_FORMAT, "out of range");
    assert_int_equal(truncate("a.bin", 40), 0);
    assert_refused("a.gltf", ZT_ERROR_FORMAT, "byteLength");
    assert_int_equal(remove("a.bin") || mkfifo("a.bin", 0600), 0);
    assert_refused("a.gltf", ZT_ERROR_FILE, "a.bin");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instances_are_numbered_depth_first_and_share_meshes),
        cmocka_unit_test(textures_are_found_and_placed),
        cmocka_unit_test(bounds_are_those_of_every_placed_corner),
        cmocka_unit_test(nesting_has_a_limit),
        cmocka_unit_test(what_cannot_be_drawn_is_refused),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
