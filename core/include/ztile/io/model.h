/* Models: files read into meshes and their instances. */
#ifndef ZTILE_IO_MODEL_H
#define ZTILE_IO_MODEL_H

#include <ztile/framing.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Past these, a file is refused with ZT_ERROR_LIMIT. */
#define ZT_MAX_POLYGON_CORNERS 1000000
#define ZT_MAX_NODE_DEPTH 1024
#define ZT_MAX_PLY_ELEMENTS 64 /* kinds of element */
#define ZT_MAX_MTL_FILES 4096
/* What is read from a ZIP archive may take this many times the archive's size, plus the bytes. */
#define ZT_MAX_ZIP_EXPANSION 100
#define ZT_ZIP_SPARE_BYTES ((size_t)64 << 20)
#define ZT_MAX_3MF_RESOURCES 1048576
#define ZT_MAX_3MF_PLACEMENTS 4194304 /* of objects, by build items and components */
#define ZT_MAX_3MF_LAYERS 16
#define ZT_DEFAULT_TEXTURE_BYTES ((size_t)2 << 30) /* see zt_load_desc */

/* Owns its meshes with their arrays, materials and textures. */
typedef struct zt_model zt_model;

typedef struct zt_load_desc {
    int threads;        /* default: all */
    bool no_appearance; /* reads only what depth and ids depend on: geometry and cut-outs */
    zt_progress progress;
    /* Hears of what is amiss but not fatal, such as a missing texture. */
    void (*warn)(void *context, const char *message);
    /* Hears the path of each file that is opened: the model, its buffers, materials, textures. */
    void (*opened)(void *context, const char *path);
    void *context;
    /* A model reaches only the files in its own folder and below, and in these folders. */
    const char *const *asset_folders;
    size_t asset_folder_count;
    /* The most memory that the model's textures may take; default: ZT_DEFAULT_TEXTURE_BYTES. */
    size_t texture_bytes;
    /* Hears the path of each file that the model names, whether or not it is opened or exists. */
    void (*mentioned)(void *context, const char *path);
    /* Makes several models share `texture_bytes`. This running total counts against that limit, and
     * a load that succeeds adds its own textures to it. Default: the model has the limit to itself.
     */
    size_t *texture_bytes_in_use;
    bool keep_normals; /* reads the file's normals in spite of `no_appearance` */
    bool keep_uvs;     /* and its uvs */

    /* Lets meshes use the file's arrays where they lie, if its layout allows, so that they take no
     * private memory. The file stays mapped, and if it is shortened the process gets SIGBUS. */
    bool map;
    /* Takes the model from its cache if that is fresh, and warns of one that is not: see
     * ztile/io/cache.h. The cache and the model are mapped, with the same risk. */
    bool use_cache;
    const char *cache_folder; /* is searched first; default: only beside the model */
    /* For the large arrays of the model and its meshes, which it must outlive; default: malloc. */
    const zt_allocator *allocator;

    /* The path of ztile-assimp, which reads Assimp's formats in a process of its own. Default: the
     * environment's ZTILE_ASSIMP_PROGRAM, or else the one that came with the library. */
    const char *assimp_program;
    /* Multiplies that program's limits on time and memory, which docs/assimp.md states. Default:
     * the environment's ZTILE_ASSIMP_LIMIT_SCALE, or else 1. */
    double assimp_limit_scale;
} zt_load_desc;

/* The extension, or else the content, names the format. The file may be gzipped, or a pipe. `desc`
 * may be NULL. */
ZT_API zt_status zt_model_load(const char *path, const zt_load_desc *desc, zt_model **model,
                               zt_error *error);
ZT_API void zt_model_destroy(zt_model *model);

/* Appends the model's instances. The model must outlive the scene's last use. */
ZT_API zt_status zt_model_add_to_scene(const zt_model *model, zt_scene *scene, zt_error *error);

/* The same, with the whole model placed by `transform`: three rows of four, or NULL for none. */
ZT_API zt_status zt_model_add_to_scene_at(const zt_model *model, zt_scene *scene,
                                          const double transform[12], zt_error *error);

/* The distinct meshes; NULL past the last. */
ZT_API size_t zt_model_mesh_count(const zt_model *model);
ZT_API zt_mesh *zt_model_mesh(const zt_model *model, size_t number);

/* Whether the model came from its cache. Its meshes are then prepared, and all have normals. */
ZT_API bool zt_model_is_cached(const zt_model *model);

/* The axis that the file states, or else its format's custom. No coordinates are turned for it. */
ZT_API zt_up_axis zt_model_up_axis(const zt_model *model);

/* Whether that is +Z. */
ZT_API bool zt_model_z_up(const zt_model *model);

/* The millimetres in a unit of the model's coordinates: what a 3MF or FBX file states, 1000 for
 * glTF, Collada, IFC and X3D, and otherwise 1, as is the custom for STL. */
ZT_API double zt_model_unit_millimetres(const zt_model *model);

#ifdef __cplusplus
}
#endif
#endif
