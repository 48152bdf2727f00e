/* GLB as optimisers write it. */
#include "fixture.h"

#include <sys/stat.h>
#include <unistd.h>

#define INSTANCING "\"extensions\":{\"EXT_mesh_gpu_instancing\":{\"attributes\":"

static const struct {
    struct {
        int16_t position[4];
        uint8_t uv[4];
    } vertices[3];
    float translations[2][3];
    int8_t rotations[2][4];
} buffer = {{{{0, 0, 0}, {0, 255}}, {{-300, 0, 0}, {255, 255}}, {{0, 200, 7}, {51, 0}}},
            {{10, 0, 0}, {20, 0, 0}},
            {{0, 0, 0, 127}, {0, 0, -128, 0}}};

/* One triangle in integers. Accessors 2 and 3 hold two translations and two rotations. */
static size_t save_glb(const char *nodes, const char *extension, int vertex_count) {
    char json[2048];
    int length = snprintf(
        json, sizeof json,
        "{\"asset\":{\"version\":\"2.0\"},\"extensionsRequired\":[\"%s\"],\"scenes\":[{\"nodes\":"
        "[0]}],\"nodes\":[%s],\"buffers\":[{\"byteLength\":68}],\"bufferViews\":[{\"buffer\":0,"
        "\"byteLength\":36,\"byteStride\":12},{\"buffer\":0,\"byteOffset\":36,\"byteLength\":32}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5122,\"count\":%d,\"type\":\"VEC3\"},"
        "{\"bufferView\":0,\"byteOffset\":8,\"componentType\":5121,\"normalized\":true,\"count\":3,"
        "\"type\":\"VEC2\"},{\"bufferView\":1,\"componentType\":5126,\"count\":2,\"type\":\"VEC3\"}"
        ","
        "{\"bufferView\":1,\"byteOffset\":24,\"componentType\":5120,\"normalized\":true,"
        "\"count\":2,\"type\":\"VEC4\"}],\"images\":[{\"uri\":\"a.tga\"}],\"textures\":"
        "[{\"source\":0}],\"materials\":[{\"pbrMetallicRoughness\":{\"baseColorTexture\":"
        "{\"index\":0}}}],\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0,"
        "\"TEXCOORD_0\":1},\"material\":0}]}]}   ",
        extension, nodes, vertex_count);
    length -= length % 4;
    const uint32_t size = 28 + (uint32_t)length + (uint32_t)sizeof buffer;
    save_grey_image("a.tga", 1, 1);
    FILE *file = fopen("a.glb", "w");
    (void)fwrite((uint32_t[]){0x46546C67, 2, size, (uint32_t)length, 0x4E4F534A}, 4, 5, file);
    (void)fwrite(json, 1, (size_t)length, file);
    (void)fwrite((uint32_t[]){sizeof buffer, 0x4E4942}, 4, 2, file);
    (void)fwrite(&buffer, sizeof buffer, 1, file);
    assert_int_equal(fclose(file), 0);
    return size;
}

static void integer_attributes_keep_their_values(void **state) {
    (void)state;
    save_glb("{\"mesh\":0}", "KHR_mesh_quantization", 3);
    load("a.glb");
    assert_memory_equal(last.mesh->positions, ((float[]){0, 0, 0, -300, 0, 0, 0, 200, 7}), 36);
    assert_memory_equal(last.mesh->uvs.values, ((float[]){0, 1, 1, 1, 0.2f, 0}), 24);
    save_glb("{\"mesh\":0}", "KHR_mesh_quantization", 4);
    assert_refused("a.glb", ZT_ERROR_FORMAT, "past its buffer");
}

static void buffers_may_be_embedded_or_have_escaped_names(void **state) {
    (void)state;
    static const uint8_t bytes[12] = {0, 0, 0, 255, 0, 0, 0, 251, 7};
    static const float floats[9] = {0, 0, 0, 255, 0, 0, 0, 251, 7};
    assert_int_equal(mkdir("1%20", 0777), 0);
    save("1%20/a b.bin", bytes, sizeof bytes);
    save("1%20/c d.bin", floats, sizeof floats);
    static const char *const uris[] = {"data:application/octet-stream;base64,AAAA/wAAAPsHAAAA",
                                       "a%20b.bin", "c%20d.bin"};
    for (int i = 0; i < 3; i++) {
        char text[1024];
        const int size = i < 2 ? 12 : 36;
        (void)snprintf(text, sizeof text,
                       "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0]}],\"nodes\":"
                       "[{\"mesh\":0}],\"meshes\":[{\"primitives\":[{\"attributes\":"
                       "{\"POSITION\":0}}]}],\"accessors\":[{\"bufferView\":0,\"componentType\":%d,"
                       "\"count\":3,\"type\":\"VEC3\"}],\"bufferViews\":[{\"buffer\":0,"
                       "\"byteLength\":%d}],\"buffers\":[{\"uri\":\"%s\",\"byteLength\":%d}]}",
                       i < 2 ? 5121 : 5126, size, uris[i], size);
        load_text("1%20/a.gltf", text);
        assert_memory_equal(last.mesh->positions, floats, sizeof floats);
    }
    assert_contains(last.opened, "c d.bin");
}

static void gpu_instances_come_before_their_nodes_children(void **state) {
    (void)state;
    save_glb("{\"mesh\":0,\"translation\":[1,0,0],\"children\":[1]," INSTANCING
             "{\"TRANSLATION\":2,\"ROTATION\":3}}}},{\"mesh\":0}",
             "EXT_mesh_gpu_instancing", 3);
    load("a.glb");
    assert_int_equal(zt_model_mesh_count(last.model), 1);
    assert_int_equal(zt_scene_instance_count(last.scene), 3);
    static const double expected[3][2] = {{1, 11}, {-1, 21}, {1, 1}};
    for (size_t i = 0; i < 3; i++) {
        const double *transform = zt_scene_instance(last.scene, i)->transform;
        assert_true(transform[0] == expected[i][0] && transform[3] == expected[i][1]);
    }
}

static void what_cannot_be_read_is_named(void **state) {
    (void)state;
    save_glb("{\"mesh\":0}", "KHR_texture_basisu", 3);
    assert_refused("a.glb", ZT_ERROR_UNSUPPORTED, "KHR_texture_basisu");
    assert_int_equal(load_with("a.glb", (zt_load_desc){.no_appearance = true}), ZT_OK);
    size_t size = save_glb("{\"mesh\":0}", "ACME_teleport", 3);
    assert_refused("a.glb", ZT_ERROR_UNSUPPORTED, "ACME_teleport");
    while (--size >= 8) {
        assert_int_equal(truncate("a.glb", (off_t)size), 0);
        assert_refused("a.glb", ZT_ERROR_FORMAT, "cut off");
    }
    save_text("a.gltf", "{\"asset\":{\"version\":\"2.0\"},\n\"nodes\":[");
    assert_refused("a.gltf", ZT_ERROR_FORMAT, "line 2: the file is cut off");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_attributes_keep_their_values),
        cmocka_unit_test(buffers_may_be_embedded_or_have_escaped_names),
        cmocka_unit_test(gpu_instances_come_before_their_nodes_children),
        cmocka_unit_test(what_cannot_be_read_is_named),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
