/* Writes the fuzzers' first inputs into a folder that has a subfolder for each format. */
#include "input.h"
#include "tests/readers/samples.h"

#include <stdio.h>

/* Little-endian values of 32 and 64 bits. */
#define ONE_32 "\1\0\0\0"
#define ONE_64 "\1\0\0\0\0\0\0\0"
#define ZERO "\0\0\0\0\0\0\0\0"
#define ONE "\0\0\0\0\0\0\xF0\x3F"

/* Up to the inside of its one buffer, which ends it. The GLB header has its length. */
#define INSTANCED_GLTF                                                                             \
    "{\"extensionsRequired\":[\"KHR_mesh_quantization\"],\"asset\":{\"version\":\"2."              \
    "0\"},\"nodes\":[{\"mesh\":0,\"children\":[],\"extensions\":{\"EXT_mesh_gpu_insta"             \
    "ncing\":{\"attributes\":{\"TRANSLATION\":0,\"ROTATION\":1,\"SCALE\":0}}}}],\"mes"             \
    "hes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],\"accessors\":[{\"b"             \
    "ufferView\":0,\"componentType\":5121,\"count\":3,\"type\":\"VEC3\"},{\"bufferVie"             \
    "w\":0,\"byteOffset\":0,\"componentType\":5120,\"normalized\":true,\"count\":3,\""             \
    "type\":\"VEC4\"}],\"bufferViews\":[{\"buffer\":0,\"byteOffset\":0,\"byteStride\":"            \
    "4,\"byteLength\":12}],\"buffers\":[{\"byteLength\":12"

#define MESH_3MF(properties)                                                                       \
    "<mesh><vertices><vertex x=\"0\" y=\"0\" z=\"0\"/><vertex x=\"1e3\" y=\"0\" z=\"0\"/>\n"       \
    "<vertex x=\"0\" y=\"1.5\" z='0' /></vertices><triangles><triangle v1=\"0\" v2=\"1\" "         \
    "v3=\"2\"/>\n<triangle v1=\"2\" v2=\"1\" v3=\"0\" " properties "/></triangles></mesh>"

static const sample seeds[] = {
    SAMPLE(
        "layers.3mf",
        "<model xmlns:m=\"http://schemas.microsoft.com/3dmanufacturing/material/2015/02\" "
        "requiredextensions=\"m\"><resources><basematerials id=\"1\"><base "
        "displaycolor=\"#FF000080\"/>"
        "<base displaycolor=\"#00FF00\"/></basematerials><m:compositematerials id=\"2\" "
        "matid=\"1\" "
        "matindices=\"0 1\"><m:composite values=\"1 .5\"/><m:composite "
        "values=\"0\"/></m:compositematerials>"
        "<m:colorgroup id=\"3\"><m:color color=\"#01020380\"/></m:colorgroup><m:texture2d id=\"4\" "
        "path=\"/a\" tilestyleu=\"none\" tilestylev=\"mirror\"/><m:texture2dgroup id=\"5\" "
        "texid=\"4\">"
        "<m:tex2coord u=\"0\" v=\"1\"/><m:tex2coord u=\"-2\" v=\"3\"/></m:texture2dgroup>"
        "<m:multiproperties id=\"6\" pids=\"2 3 5\" blendmethods=\"mix multiply\"><m:multi "
        "pindices=\"1 0 1\"/>"
        "<m:multi pindices=\"0\"/></m:multiproperties><object id=\"7\" pid=\"5\" "
        "pindex=\"1\">" MESH_3MF(
            "pid=\"6\" p1=\"0\" p2=\"1\" p3=\"0\"") "</object></resources><build><item "
                                                    "objectid=\"7\"/></build></model>"),
    SAMPLE("project.3mf",
           "<?xml version=\"1.0\"?><model unit=\"inch\"><resources><object id=\"1\">" MESH_3MF(
               "") "</object>"
                   "<object id=\"2\"><components><component objectid=\"1\"/><component "
                   "p:path=\"/b\" objectid=\"3\" "
                   "transform=\"1 0 0 0 1 0 0 0 1 5 0 "
                   "0\"/></components></object></resources><build><item objectid=\"2\"/>"
                   "<item objectid=\"1\" printable=\"0\"/></build></model>" SECOND_FILE
                   "<config><object id=\"1\"><volume firstid=\"0\" lastid=\"0\"><metadata "
                   "key=\"modifier\" value=\"1\"/>"
                   "</volume></object><object id=\"2\"><part id=\"3\" "
                   "subtype=\"normal_part\"/></object></config>" SECOND_FILE
                   "<model><resources><object id=\"3\" type=\"other\">" MESH_3MF(
                       "p1=\"0\"") "</object></resources></model>" SECOND_FILE
                                   "<Relationships><Relationship Target=\"/3D/3dmodel.model\" "
                                   "Type=\"http://schemas."
                                   "microsoft.com/3dmanufacturing/2013/01/3dmodel\"/></"
                                   "Relationships>"),
    SAMPLE("text.gltf",
           INSTANCED_GLTF ",\"uri\":\"data:application/octet-stream;base64,AAAA/wAAAPsHAAAA\"}]}"),
    SAMPLE("binary.gltf",
           "glTF\2\0\0\0\0\0\0\0\x1c\x02\0\0JSON" INSTANCED_GLTF "}]}\x0c\0\0\0BIN\0abcdefghijkl"),
    SAMPLE("materials.obj",
           "mtllib a.mtl\nv 0 0 0\nv 4 0 0\nv 1 1 0\nv 4 4 0\nv 0 4 0\nv 1 2 0\nvt 0 0\nusemtl a\n"
           "f 1/1 2 3 4 5 6\nusemtl b\nf 1 2 3 4 5 6 1 3 5 2\n" SECOND_FILE
           "newmtl a\nKd 1 0 0\nd -halo 0.5\nmap_Kd -clamp on -s 1 1 x\\a%20.tga\nmap_d b.tga\n"
           "newmtl b\nTr 0.5\nmap_d b.tga\n"),
    SAMPLE("long.ply",
           "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\n"
           "property float z\nelement face 5\nproperty list uchar int vertex_indices\nend_header\n"
           "0 0 0\n3 0 0 0\n3 0 0 0 \r\n3 0000000000 0000000000 0000000000\n3 0 0 0\n3 0 0 0\n"),
    SAMPLE("textured.ply",
           "ply\nformat ascii 1.0\ncomment TextureFile a.tga\ncomment TextureFile b.png\n"
           "element vertex 1\nproperty float x\nproperty float y\nproperty float z\n"
           "property float s\nproperty float t\nproperty ushort red\nelement face 1\n"
           "property list uchar int vertex_indices\nproperty list uchar float texcoord\n"
           "property int texnumber\nend_header\n0 0 0 0 0 9\n3 0 0 0 6 0 0 1 0 0 1 1\n"),
    SAMPLE("model.colmap_txt",
           "1 OPENCV 64 48 50 50 32 24 0.1 0 0 0\n2 SIMPLE_RADIAL 8 8 9 4 4 0\n" SECOND_FILE
           "# images\n1 1 0 0 0 0 0 5 1 a b.png\n1 2 -1\n2 0 1 0 0 0 0 5 2 c/d.jpg\n\n"),
    SAMPLE("model.colmap_bin",
           ONE_64 ONE_32 ONE_32 ONE_64 ONE_64 ONE ONE ONE ONE SECOND_FILE ONE_64 ONE_32 ONE ZERO
               ZERO ZERO ZERO ZERO ONE ONE_32 "a.png\0" ONE_64 ONE ONE ONE_64),
    SAMPLE("transforms.nerf",
           "{\"camera_angle_x\":0.7,\"w\":64,\"h\":48,\"camera_model\":\"OPENCV\",\"k1\":0.1,"
           "\"frames\":[{\"file_path\":\"a\",\"fl_x\":50,\"fl_y\":50,\"cx\":3,\"cy\":4,"
           "\"transform_matrix\":[[1,0,0,0],[0,1,0,0],[0,0,1,5],[0,0,0,1]]}]}"),
};

static bool write_seed(const char *folder, const sample *seed) {
    char format[16] = {0}, path[4096];
    const char *extension = strrchr(seed->name, '.') + 1;
    for (size_t i = 0; extension[i]; i++)
        format[i] = (char)zt_lower_case(extension[i]);
    (void)snprintf(path, sizeof path, "%s/%s/%s", folder, format, seed->name);
    FILE *file = fopen(path, "wb");
    const bool written = file && fwrite(seed->bytes, 1, seed->size, file) == seed->size;
    return file && !fclose(file) && written;
}

int main(int count, char **arguments) {
    bool written = count == 2;
    for (size_t i = 0; written && i < sample_count; i++)
        written = write_seed(arguments[1], &samples[i]);
    for (size_t i = 0; written && i < sizeof seeds / sizeof *seeds; i++)
        written = write_seed(arguments[1], &seeds[i]);
    return !written;
}
