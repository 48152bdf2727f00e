/* Builds a glTF file piece by piece. */
#include "builder.h"

static struct {
    char *buffer, views[4096], accessors[4096];
    size_t buffer_bytes;
    int view_count, accessor_count;
} file;

int add_view(const void *bytes, size_t size, const char *more) {
    const size_t padded = (size + 3) / 4 * 4, used = strlen(file.views);
    char *grown = realloc(file.buffer, file.buffer_bytes + padded);
    if (!grown)
        abort();
    file.buffer = grown;
    memset(grown + file.buffer_bytes, 0, padded);
    memcpy(grown + file.buffer_bytes, bytes, size);
    (void)snprintf(file.views + used, sizeof file.views - used,
                   "%s{'buffer':0,'byteOffset':%zu,'byteLength':%zu%s}", used ? "," : "",
                   file.buffer_bytes, size, more);
    file.buffer_bytes += padded;
    return file.view_count++;
}

int add_accessor(const char *type, int component, size_t count, const char *more, ...) {
    char rest[512];
    va_list arguments;
    va_start(arguments, more);
    (void)vsnprintf(rest, sizeof rest, more, arguments);
    va_end(arguments);
    const size_t used = strlen(file.accessors);
    (void)snprintf(file.accessors + used, sizeof file.accessors - used,
                   "%s{'type':'%s','componentType':%d,'count':%zu%s}", used ? "," : "", type,
                   component, count, rest);
    return file.accessor_count++;
}

int add_array(const char *type, int component, size_t count, const void *bytes, size_t size) {
    return add_accessor(type, component, count, ",'bufferView':%d", add_view(bytes, size, ""));
}

void add_square(void) {
    ADD_FLOATS("VEC3", 4, -1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0);
    ADD_FLOATS("VEC2", 4, 0, 1, 1, 1, 0, 0, 1, 0);
}

void save_glb(const char *format, ...) {
    char *json;
    size_t length;
    FILE *text = open_memstream(&json, &length);
    (void)fprintf(text,
                  "{'asset':{'version':'2.0'},'buffers':[{'byteLength':%zu}],'bufferViews':[%s],"
                  "'accessors':[%s],",
                  file.buffer_bytes, file.views, file.accessors);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(text, format, arguments);
    va_end(arguments);
    (void)fputs("}   ", text);
    assert_int_equal(fclose(text), 0);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    const uint32_t json_bytes = (uint32_t)length / 4 * 4, bytes = (uint32_t)file.buffer_bytes;
    FILE *glb = fopen("a.glb", "w");
    (void)fwrite((uint32_t[]){0x46546C67, 2, 28 + json_bytes + bytes, json_bytes, 0x4E4F534A}, 4, 5,
                 glb);
    (void)fwrite(json, 1, json_bytes, glb);
    (void)fwrite((uint32_t[]){bytes, 0x4E4942}, 4, 2, glb);
    (void)fwrite(bytes ? file.buffer : "", 1, bytes, glb);
    assert_int_equal(fclose(glb), 0);
    free(json);
    free(file.buffer);
    memset(&file, 0, sizeof file);
}

const zt_mesh_desc *mesh_of(size_t instance) {
    assert_true(instance < zt_scene_instance_count(last.scene));
    return zt_mesh_describe(zt_scene_instance(last.scene, instance)->mesh);
}

void assert_corner(size_t instance, size_t corner, double x, double y, double z) {
    assert_true(corner < 3 * mesh_of(instance)->triangle_count);
    const zt_vector got = zt_transform_point(zt_scene_instance(last.scene, instance)->transform,
                                             corner_of(mesh_of(instance), corner));
    if (!(zt_length(zt_subtract(got, (zt_vector){x, y, z})) < 1e-4))
        fail_msg("corner %zu of instance %zu is at %.9g %.9g %.9g", corner, instance, got.x, got.y,
                 got.z);
}
