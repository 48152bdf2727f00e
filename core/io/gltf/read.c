/* glTF 2.0, as text or as GLB: the container, the version and the required extensions. */
#include "io/gltf/gltf.h"

#include "base/memory.h"
#include "io/read/formats.h"

#include <stdlib.h>

/* ---- GLB ---- */

typedef struct glb_header {
    char magic[4];
    uint32_t version, file_bytes;
} glb_header;

typedef struct chunk_header {
    uint32_t bytes;
    char type[4];
} chunk_header;

static bool cut_off(zt_gltf *gltf, size_t needed) {
    return zt_gltf_malformed(gltf, "the file is cut off: it has %zu bytes of %zu",
                             zt_text_size(gltf->reader->file.bytes), needed);
}

/* The JSON is the first chunk, and a buffer may follow. Chunks of other types are passed over. */
static bool read_chunks(zt_gltf *gltf, glb_header header, zt_text *json) {
    const zt_text file = gltf->reader->file.bytes;
    const size_t size = zt_text_size(file), first = sizeof header + sizeof(chunk_header);
    if (size < first || size < header.file_bytes)
        return cut_off(gltf, header.file_bytes > first ? header.file_bytes : first);
    if (header.version != 2)
        return zt_gltf_fail(gltf, ZT_ERROR_UNSUPPORTED, "GLB version %u is not supported",
                            header.version);
    for (size_t start = first; start <= size && !gltf->binary_chunk.at;) {
        chunk_header chunk;
        memcpy(&chunk, file.at + start - sizeof chunk, sizeof chunk);
        const bool is_binary = !memcmp(chunk.type, "BIN", sizeof chunk.type);
        if (start == first && memcmp(chunk.type, "JSON", sizeof chunk.type) != 0)
            return zt_gltf_malformed(gltf, "the first chunk is not JSON");
        if (chunk.bytes > size - start)
            return start == first || is_binary ? cut_off(gltf, start + chunk.bytes) : true;
        const zt_text content = {file.at + start, file.at + start + chunk.bytes};
        if (start == first)
            *json = content;
        else if (is_binary)
            gltf->binary_chunk = content;
        /* Chunks should be padded to four bytes. Some writers leave the padding out, and some pad
         * without counting it. */
        start += chunk.bytes + sizeof chunk;
        const size_t padded = (start + 3) / 4 * 4;
        if (padded <= size && !memcmp(file.at + padded - 4, "BIN", 4))
            start = padded;
    }
    return true;
}

/* ---- Versions and extensions ---- */

static bool check_version(zt_gltf *gltf, bool *is_version_1) {
    const json_t *asset = json_object_get(gltf->root, "asset");
    const char *version = zt_gltf_string(asset, "version");
    const char *least = zt_gltf_string(asset, "minVersion");
    /* Version 1 has dictionaries where version 2 has lists. */
    *is_version_1 = json_is_object(gltf->lists[ZT_GLTF_MESHES]) && *version != '2';
    if (*is_version_1)
        return false;
    if (!json_is_object(asset))
        return zt_gltf_malformed(gltf, "is not glTF: it has no \"asset\"");
    if (*least && strcmp(least, "2.0") != 0)
        version = least;
    else if (!*version || !strcmp(version, "2") || !strncmp(version, "2.", 2))
        return true;
    return zt_gltf_fail(gltf, ZT_ERROR_UNSUPPORTED, "glTF version %.20s is not supported", version);
}

static const char *const supported_extensions[] = {
    "EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "EXT_texture_webp",
    "KHR_draco_mesh_compression", "KHR_materials_emissive_strength", "KHR_materials_ior",
    "KHR_materials_iridescence", "KHR_materials_pbrSpecularGlossiness", "KHR_materials_sheen",
    "KHR_materials_specular", "KHR_materials_transmission", "KHR_materials_unlit",
    "KHR_materials_volume", "KHR_mesh_quantization", "KHR_meshopt_compression",
    "KHR_node_visibility", "KHR_texture_transform",
    /* These change nothing in a still picture under our own lights. */
    "EXT_lights_ies", "EXT_lights_image_based", "KHR_animation_pointer", "KHR_interactivity",
    "KHR_lights_punctual", "KHR_materials_anisotropy", "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission", "KHR_materials_dispersion", "KHR_materials_variants",
    "KHR_node_hoverability", "KHR_node_selectability", "KHR_xmp", "KHR_xmp_json_ld", NULL};

/* Depth and ids can mostly do without these. materials.c refuses the file where they cannot. */
static const char *const image_extensions[] = {"EXT_texture_astc", "EXT_texture_avif",
                                               "KHR_texture_basisu", "MSFT_texture_dds", NULL};

static bool is_among(const char *name, const char *const *names) {
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names;
}

static bool check_extensions(zt_gltf *gltf) {
    const json_t *required = zt_gltf_array(gltf, gltf->root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (!name)
            return zt_gltf_malformed(gltf, "\"extensionsRequired\" is not a list of names");
        if (gltf->reader->desc.no_appearance && is_among(name, image_extensions))
            gltf->unread_images = name;
        else if (!is_among(name, supported_extensions))
            return zt_gltf_refuse_extension(gltf, name);
    }
    return true;
}

/* ---- The load ---- */

static void mention_files(const zt_gltf *gltf, zt_gltf_list list) {
    for (size_t i = 0; i < zt_gltf_count(gltf, list); i++) {
        const char *uri = zt_gltf_string(json_array_get(gltf->lists[list], i), "uri");
        if (!zt_gltf_is_data_uri(uri))
            zt_reader_mention(gltf->reader, gltf->reader->file.path, zt_text_of(uri));
    }
}

static void *table_for(zt_gltf *gltf, zt_gltf_list list, size_t size) {
    return zt_gltf_zeroed_scratch(gltf, zt_gltf_count(gltf, list) + 1, size);
}

static bool make_tables(zt_gltf *gltf) {
    gltf->files = table_for(gltf, ZT_GLTF_BUFFERS, sizeof *gltf->files);
    gltf->buffers = table_for(gltf, ZT_GLTF_BUFFERS, sizeof *gltf->buffers);
    gltf->views = table_for(gltf, ZT_GLTF_VIEWS, sizeof *gltf->views);
    gltf->accessors = table_for(gltf, ZT_GLTF_ACCESSORS, sizeof *gltf->accessors);
    gltf->materials = table_for(gltf, ZT_GLTF_MATERIALS, sizeof *gltf->materials);
    gltf->skins = table_for(gltf, ZT_GLTF_SKINS, sizeof *gltf->skins);
    return !gltf->status;
}

/* Only what is drawn has its textures and its compressed data decoded. */
static bool mark_what_is_drawn(zt_gltf *gltf) {
    bool *marked = table_for(gltf, ZT_GLTF_MESHES, sizeof *marked);
    for (size_t i = 0; marked && i < gltf->placement_count; i++) {
        const zt_gltf_item mesh = gltf->placements[i].mesh;
        if (gltf->placements[i].hidden || marked[mesh.number])
            continue;
        marked[mesh.number] = true;
        const json_t *primitives = zt_gltf_array(gltf, mesh.json, "primitives");
        for (size_t k = 0; k < json_array_size(primitives); k++) {
            const json_t *primitive = json_array_get(primitives, k);
            if (zt_gltf_has_triangles(gltf, primitive)) {
                zt_gltf_material_of(gltf, primitive)->used = true;
                zt_gltf_want_draco(gltf, primitive);
            }
        }
    }
    return !gltf->status;
}

static bool read_document(zt_gltf *gltf, bool *is_version_1) {
    zt_reader *reader = gltf->reader;
    const size_t size = zt_text_size(reader->file.bytes);
    glb_header header = {0};
    memcpy(&header, reader->file.bytes.at, size < sizeof header ? size : sizeof header);
    const bool is_glb = !memcmp(header.magic, "glTF", sizeof header.magic);
    *is_version_1 = is_glb && header.version == 1;
    zt_text json = {0};
    if (*is_version_1 ||
        !(is_glb ? read_chunks(gltf, header, &json)
                 : zt_gltf_check(gltf, zt_file_text(&reader->file, &json, reader->error))))
        return false;
    gltf->own_file.file = reader->file;
    gltf->input_bytes = size;
    if (!zt_gltf_parse(gltf, json) || !check_version(gltf, is_version_1))
        return false;
    mention_files(gltf, ZT_GLTF_BUFFERS);
    mention_files(gltf, ZT_GLTF_IMAGES);
    zt_reader_report(reader, 0.2);
    return check_extensions(gltf);
}

zt_status zt_read_gltf_2(zt_reader *reader, size_t free_bytes, bool *is_version_1) {
    zt_gltf gltf = {.reader = reader, .free_bytes = free_bytes};
    reader->model->unit_millimetres = 1000; /* the format is in metres */
    if (read_document(&gltf, is_version_1) && make_tables(&gltf) && zt_gltf_walk_scene(&gltf) &&
        mark_what_is_drawn(&gltf) && zt_gltf_make_materials(&gltf) && zt_gltf_decode_dracos(&gltf))
        zt_gltf_add_instances(&gltf);
    zt_gltf_release_dracos(&gltf);
    zt_gltf_close_files(&gltf);
    for (size_t i = 0; i < gltf.scratch.count; i++)
        zt_release_to(reader->desc.allocator, gltf.scratch.items[i]);
    free(gltf.scratch.items);
    free(gltf.placements);
    json_decref(gltf.root);
    return gltf.status;
}

zt_status zt_read_gltf(zt_reader *reader) {
    bool is_version_1;
    const zt_status status = zt_read_gltf_2(reader, ZT_GLTF_FREE_BYTES, &is_version_1);
    return is_version_1 ? zt_read_with_assimp(reader) : status;
}
