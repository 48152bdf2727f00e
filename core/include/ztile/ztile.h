/* ztile: meshes, scenes, cameras and rendering.
 *
 * Descriptors are meant for designated initialisers: a field left zero takes the default that
 * stands beside it. A function that can fail returns a status and, if `error` is not NULL, fills it
 * in; its objects stay usable. Objects may be read by any number of threads at once, and changed by
 * one while nobody reads them. Drawing changes the renderer and only reads the scene. */
#ifndef ZTILE_ZTILE_H
#define ZTILE_ZTILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ZT_VERSION "0.2.0"
#define ZT_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors and limits ---- */

typedef enum zt_status {
    ZT_OK,
    ZT_ERROR_ARGUMENT,    /* a value that makes no sense */
    ZT_ERROR_MEMORY,      /* an allocation failed */
    ZT_ERROR_LIMIT,       /* past a stated limit */
    ZT_ERROR_UNSUPPORTED, /* not on this CPU, in this build or with this method */
    ZT_ERROR_FILE,        /* a file cannot be opened, read or written */
    ZT_ERROR_FORMAT,      /* a file's content is wrong */
    ZT_ERROR_CANCELLED    /* the caller asked for the work to stop */
} zt_status;

typedef struct zt_error {
    zt_status status;
    char message[1024];
} zt_error;

#define ZT_MAX_IMAGE_SIZE 16384
#define ZT_MAX_TEXTURE_SIZE 16384
#define ZT_MAX_MESH_TRIANGLES 2147483647
#define ZT_MAX_MESH_VERTICES 2147483647
#define ZT_MAX_INSTANCES 33554432
#define ZT_MAX_THREADS 1024

/* Hears of long work, `fraction` rising from 0 to 1, on the thread that asked for the work. */
typedef struct zt_progress {
    void (*report)(void *context, double fraction);
    void *context;
} zt_progress;

/* Stops long work from any thread. It is asked often, and by all of the work's threads at once.
 * After it has said true, the call soon returns ZT_ERROR_CANCELLED. */
typedef struct zt_cancellation {
    bool (*requested)(void *context);
    void *context;
} zt_cancellation;

/* Takes the place of malloc, for arrays that grow with a mesh. Several threads may call it at once.
 */
typedef struct zt_allocator {
    void *(*allocate)(void *context, size_t bytes); /* aligned to 64 bytes; NULL if it cannot */
    void (*release)(void *context, void *memory);
    void *context;
} zt_allocator;

/* ---- Textures and materials ---- */

typedef struct zt_texture zt_texture;

typedef enum zt_wrap { ZT_WRAP_REPEAT, ZT_WRAP_CLAMP, ZT_WRAP_MIRROR } zt_wrap;

typedef enum zt_filter {
    ZT_FILTER_LINEAR,            /* between texels, and between mip levels */
    ZT_FILTER_NEAREST_MAGNIFIED, /* the nearest texel, unless texels are smaller than pixels */
    ZT_FILTER_NEAREST            /* the nearest texel at any distance */
} zt_filter;

typedef struct zt_texture_desc {
    const uint8_t *pixels; /* sRGB red, green, blue and straight alpha; row 0 is v = 0; copied */
    int width, height;
    size_t row_stride;      /* bytes; default: packed */
    zt_wrap wrap_u, wrap_v; /* default: repeat */
    zt_filter filter;       /* default: linear */
} zt_texture_desc;

ZT_API zt_status zt_texture_create(const zt_texture_desc *desc, zt_texture **texture,
                                   zt_error *error);
ZT_API void zt_texture_destroy(zt_texture *texture);

/* Writes a texture's pixels, in the form that zt_texture_desc describes. */
typedef zt_status zt_pixel_writer(void *context, uint8_t *pixels, size_t row_stride,
                                  zt_error *error);

/* As zt_texture_create, but `write` takes the place of the descriptor's pixels. It puts them
 * straight into the texture's memory, so that a decoder needs no image of its own. If it fails,
 * its status is returned. */
ZT_API zt_status zt_texture_create_in_place(const zt_texture_desc *desc, zt_pixel_writer *write,
                                            void *context, zt_texture **texture, zt_error *error);

/* Makes a texture that has other wrap modes and the same texels, which are not copied. The two may
 * be destroyed in either order. */
ZT_API zt_status zt_texture_share(const zt_texture *source, zt_wrap wrap_u, zt_wrap wrap_v,
                                  zt_texture **texture, zt_error *error);

/* Textures that share its texels keep their own filters. */
ZT_API zt_status zt_texture_set_filter(zt_texture *texture, zt_filter filter, zt_error *error);

/* The memory that a texture's texels take with their mipmaps; 0 for an impossible size. */
ZT_API size_t zt_texture_bytes(int width, int height);

typedef enum zt_alpha_mode {
    ZT_ALPHA_OPAQUE,
    ZT_ALPHA_CUTOUT, /* absent from every output where alpha is below the cutoff */
    ZT_ALPHA_BLEND   /* solid in depth and ids; shows what is behind it in colour */
} zt_alpha_mode;

/* A part of a material's look besides its colour. Its texture takes the mesh's `term_uvs`. */
typedef struct zt_material_term {
    float factor[3];           /* linear RGB, times the texture; default: the term is absent */
    const zt_texture *texture; /* borrowed; default: none */
} zt_material_term;

typedef struct zt_material {
    float base_color[4];       /* linear RGBA, times texture and mesh colours; default: white */
    const zt_texture *texture; /* borrowed; default: none */
    zt_alpha_mode alpha_mode;  /* default: opaque */
    float alpha_cutoff;        /* default: 0.5 */

    zt_material_term emission; /* is added to the lit colour */
    zt_material_term specular; /* the colour that it mirrors, which displaces the base colour */
    zt_material_term sheen;    /* the colour that cloth takes on towards its outline */
    /* Glass, which is blended whatever its alpha mode. Only red counts, and is not taken as sRGB.
     */
    zt_material_term transmission;
    bool unlit; /* shows its colour as it is */
} zt_material;

/* ---- Meshes ---- */

typedef struct zt_mesh zt_mesh;

typedef enum zt_index_type { ZT_INDEX_UINT32, ZT_INDEX_UINT16 } zt_index_type;

typedef enum zt_rate {
    ZT_PER_VERTEX,  /* a value for each position */
    ZT_PER_CORNER,  /* three values for each triangle */
    ZT_PER_TRIANGLE /* a value for each triangle */
} zt_rate;

typedef struct zt_attribute {
    const void *values;      /* default: the mesh lacks this attribute */
    size_t stride;           /* bytes; default: packed */
    zt_rate rate;            /* default: per vertex */
    const uint32_t *indices; /* per corner only: which value each takes; default: in order */
    size_t count;            /* how many values there are; needed only with `indices` */
} zt_attribute;

/* Every array is borrowed until the mesh is destroyed. The contents may change between frames, but
 * a prepared mesh keeps the shape that it was prepared with until it is prepared again. */
typedef struct zt_mesh_desc {
    const void *positions;  /* three floats each */
    size_t position_stride; /* bytes; default: packed */
    size_t vertex_count;
    const void *indices;      /* three for each triangle; default: vertices in order */
    zt_index_type index_type; /* default: 32 bits */
    size_t triangle_count;    /* default without indices: vertex_count / 3 */

    zt_attribute normals; /* three floats; where absent or zero, the triangle's own normal */
    zt_attribute colors;  /* four bytes: sRGB red, green, blue and straight alpha */
    zt_attribute uvs;     /* two floats; (0, 0) is the start of a texture's first row */
    const zt_material *materials; /* default: a plain light grey, or white under `colors` */
    size_t material_count;
    const uint32_t *triangle_materials; /* a number for each triangle; default: material 0 */

    /* Bytes from one triangle's indices to the next; default: packed. They need not be aligned. */
    size_t index_stride;
    /* For computed normals and the prepared shape, and the work of making them; default: malloc. */
    const zt_allocator *allocator;

    zt_attribute term_uvs; /* two floats, for the textures of materials' terms; default: `uvs` */
    bool one_sided;        /* its materials have no back, under ZT_CULL_MATERIAL */
} zt_mesh_desc;

typedef struct zt_prepare_desc {
    int threads; /* default: all */
    zt_progress progress;
    zt_cancellation cancellation; /* a mesh whose work is cancelled stays as it was */
} zt_prepare_desc;

ZT_API zt_status zt_mesh_create(const zt_mesh_desc *desc, zt_mesh **mesh, zt_error *error);
ZT_API void zt_mesh_destroy(zt_mesh *mesh);

/* The descriptor with its defaults filled in, but for an `index_stride` of 0. */
ZT_API const zt_mesh_desc *zt_mesh_describe(const zt_mesh *mesh);

/* Gives the mesh normals of its own for smooth shading. Edges where faces meet at more than
 * `crease_degrees` (0: 40) stay sharp, and flat faces stay flat beside a fillet or a shallower
 * bend. It reads the positions as they are now, even if the mesh is prepared. `threads` 0 means
 * all. */
ZT_API zt_status zt_mesh_compute_normals(zt_mesh *mesh, double crease_degrees, int threads,
                                         zt_error *error);

/* Builds clusters and their hierarchy, so that a frame costs what is visible. `desc` may be NULL.
 */
ZT_API zt_status zt_mesh_prepare(zt_mesh *mesh, const zt_prepare_desc *desc, zt_error *error);

/* Frees the preparation, so that the mesh is streamed again and may deform. */
ZT_API void zt_mesh_unprepare(zt_mesh *mesh);

/* Memory that the preparation takes; 0 for a mesh that is streamed. */
ZT_API size_t zt_mesh_prepared_bytes(const zt_mesh *mesh);

/* A hash of the borrowed positions and indices as they are now. If it has changed, so have they,
 * and the prepared shape and computed normals are out of date. It may differ between releases. */
ZT_API uint64_t zt_mesh_fingerprint(const zt_mesh *mesh, int threads);

/* ---- Scenes ---- */

typedef struct zt_scene zt_scene;

/* What an instance's colour does. Neither changes a base colour's alpha, so holes stay. */
typedef enum zt_coloring {
    ZT_COLORING_NONE,
    ZT_COLORING_REPLACE, /* takes the place of the materials, textures and mesh colours */
    ZT_COLORING_TINT     /* multiplies the colours that those give */
} zt_coloring;

typedef struct zt_instance {
    zt_mesh *mesh;        /* borrowed; NULL once the instance is removed */
    double transform[12]; /* mesh to world, three rows of four */
    bool hidden;          /* or removed */
    uint8_t color[3];     /* sRGB */
    zt_coloring coloring;
} zt_instance;

typedef struct zt_bounds {
    double min[3], max[3]; /* min > max where there is nothing to bound */
} zt_bounds;

ZT_API zt_status zt_scene_create(zt_scene **scene, zt_error *error);
ZT_API void zt_scene_destroy(zt_scene *scene);

/* Instances are numbered from 0 as they are added. A NULL transform is the identity. */
ZT_API zt_status zt_scene_add(zt_scene *scene, zt_mesh *mesh, const double transform[12],
                              zt_error *error);
ZT_API zt_status zt_scene_move(zt_scene *scene, size_t instance, const double transform[12],
                               zt_error *error);

/* A hidden instance is in no image, drawing, shadow or bounds. */
ZT_API zt_status zt_scene_set_visible(zt_scene *scene, size_t instance, bool visible,
                                      zt_error *error);

/* Hides an instance for good, and stops borrowing its mesh. The others keep their numbers. */
ZT_API zt_status zt_scene_remove(zt_scene *scene, size_t instance, zt_error *error);

/* `color` is sRGB, and may be NULL with ZT_COLORING_NONE. */
ZT_API zt_status zt_scene_set_color(zt_scene *scene, size_t instance, zt_coloring coloring,
                                    const uint8_t color[3], zt_error *error);

/* How many instances have been added, whether or not they are still there. */
ZT_API size_t zt_scene_instance_count(const zt_scene *scene);

/* The triangles of the instances that are visible. */
ZT_API uint64_t zt_scene_triangle_count(const zt_scene *scene);

/* NULL past the last instance. The pointer holds until the next zt_scene_add. */
ZT_API const zt_instance *zt_scene_instance(const zt_scene *scene, size_t instance);

/* World bounds of the finite vertices that triangles use. `threads` 0 means all. */
ZT_API zt_bounds zt_scene_bounds(const zt_scene *scene, int threads);

/* Prepares each mesh of the scene that is not prepared yet. `desc` may be NULL. */
ZT_API zt_status zt_scene_prepare(zt_scene *scene, const zt_prepare_desc *desc, zt_error *error);

/* Calls zt_mesh_compute_normals, with its default crease, for each mesh of the scene that has no
 * normals. The commands do that before they shade smoothly. `desc` may be NULL. */
ZT_API zt_status zt_scene_add_missing_normals(zt_scene *scene, const zt_prepare_desc *desc,
                                              zt_error *error);

/* ---- Cameras ---- */

typedef enum zt_projection { ZT_PERSPECTIVE, ZT_ORTHOGRAPHIC } zt_projection;

/* OpenCV's lens models. A camera with any field set is drawn by ray casting. */
typedef struct zt_distortion {
    double k1, k2, p1, p2, k3, k4, k5, k6;
    bool fisheye; /* cv::fisheye, which takes k1 to k4 alone; default: the usual model */
    double r8;    /* the factor of r^8 beside k1 to k3, which is nerfstudio's k4 */
} zt_distortion;

/* A camera-space point (x right, y down, z forward) lands on (fx x/z + cx, fy y/z + cy), or on
 * (fx x + cx, fy y + cy) if orthographic. The top-left pixel's centre is (0.5, 0.5). */
typedef struct zt_camera {
    int width, height;
    zt_projection projection;
    double pose[12]; /* world to camera, three rows of four */
    double fx, fy, cx, cy;
    double near_distance; /* default: 1e-18, which costs no precision */
    double far_distance;  /* default: none */
    zt_distortion distortion;
} zt_camera;

typedef struct zt_view_desc {
    int width, height;
    double eye[3], target[3];
    double up[3];        /* default: +Y */
    double fov_degrees;  /* vertical; default: 45 */
    double ortho_height; /* world units from top to bottom; default: perspective */
    double near_distance, far_distance;
} zt_view_desc;

ZT_API zt_status zt_camera_look_at(const zt_view_desc *view, zt_camera *camera, zt_error *error);

/* The camera that sees what OpenGL would, in a viewport of this size, though row 0 is at the top.
 * The matrices are in OpenGL's column-major order, and clip space has z from -w to w. The
 * projection is one that glFrustum or glOrtho could make, or has its far plane at infinity, and its
 * depth is not reversed. If glOrtho's near plane is behind the eye, depths count from that plane.
 */
ZT_API zt_status zt_camera_from_opengl(const double view[16], const double projection[16],
                                       int width, int height, zt_camera *camera, zt_error *error);

/* ---- Shading of your own ---- */

/* A *fragment* is a pixel together with a triangle that is seen in it. Each array has `count`
 * values, taken at the pixels' centres, and each component has an array of its own. */
typedef struct zt_fragments {
    int count;
    int thread; /* below the renderer's number of threads; has one call at a time */
    const int32_t *x, *y;
    const int32_t *instances, *triangles;
    const float *barycentrics[3];
    const float *positions[3]; /* world space */
    const float *normals[3];   /* unit, world space, on the camera's side */
    const float *uvs[2];       /* 0 where the mesh has none */
    /* Linear red, green, blue and alpha. These come with the unlit base colour, and the shader
     * overwrites them with what is to be shown. Alpha counts only for blended materials. */
    float *colors[4];
} zt_fragments;

/* Takes the place of the lights. It is called on all of the frame's threads at once, with some of a
 * tile's visible fragments each time. Their order and grouping vary, and a fragment may come twice.
 */
typedef struct zt_fragment_shader {
    void (*shade)(void *context, const zt_fragments *fragments);
    void *context;
} zt_fragment_shader;

/* ---- Rendering ---- */

typedef struct zt_renderer zt_renderer;

typedef enum zt_isa {
    ZT_ISA_AUTO, /* the widest that the CPU has */
    ZT_ISA_SCALAR,
    ZT_ISA_SSE4,
    ZT_ISA_AVX2,
    ZT_ISA_AVX512,
    ZT_ISA_NEON,
    ZT_ISA_COUNT
} zt_isa;

ZT_API const char *zt_isa_name(zt_isa isa);
ZT_API bool zt_isa_available(zt_isa isa);
ZT_API int zt_default_threads(void);

/* None of these changes a byte of any image. */
typedef struct zt_renderer_desc {
    zt_isa isa;       /* default: auto */
    int threads;      /* default: all */
    int tile_size;    /* 16, 32, 64 or 128 pixels; default: chosen for each frame */
    bool no_hiz;      /* switches the hierarchical z tests off */
    size_t bin_bytes; /* budget for bins; default: 8 MiB a thread, and at least 64 MiB */
} zt_renderer_desc;

typedef enum zt_method {
    ZT_METHOD_ZBUFFER,
    ZT_METHOD_BACKFACE, /* front faces in file order, with no depth test */
    ZT_METHOD_PAINTER,  /* far to near by centroid, with no depth test */
    ZT_METHOD_RAYCAST,
    ZT_METHOD_PRIORITY, /* a true far-to-near order, splitting facets where there is none */
    ZT_METHOD_COUNT
} zt_method;

ZT_API const char *zt_method_name(zt_method method);

typedef enum zt_cull {
    ZT_CULL_NONE,
    ZT_CULL_BACK,
    ZT_CULL_FRONT,
    ZT_CULL_MATERIAL /* the backs of one-sided meshes, as a glTF file means them to be drawn */
} zt_cull;

typedef enum zt_winding { ZT_COUNTER_CLOCKWISE, ZT_CLOCKWISE } zt_winding;
typedef enum zt_shading { ZT_SHADING_SMOOTH, ZT_SHADING_FLAT } zt_shading;

/* What is measured: see ztile/profile.h. */
typedef enum zt_measure { ZT_MEASURE_NOTHING, ZT_MEASURE_COUNTERS, ZT_MEASURE_ALL } zt_measure;

typedef enum zt_lighting {
    ZT_LIGHTING_STUDIO, /* lights that move with the camera */
    ZT_LIGHTING_WORLD,  /* the same lights fixed in the world, so that all views agree */
    ZT_LIGHTING_NONE    /* the stored colours, exactly */
} zt_lighting;

typedef struct zt_frame_desc {
    zt_camera camera;
    zt_method method;       /* default: z-buffer */
    zt_cull cull;           /* default: none */
    zt_winding front_face;  /* on screen; default: counter-clockwise */
    zt_shading shading;     /* default: smooth */
    int samples;            /* for colour: 1, 4 or 8; default: 1 */
    uint8_t background[4];  /* sRGB and alpha; default: transparent */
    bool stream;            /* streams every mesh, prepared or not */
    bool occlusion_queries; /* keeps what zt_query_boxes needs */
    zt_measure measure;     /* default: nothing */

    zt_lighting lighting;      /* default: studio */
    double up[3];              /* where the sky is, for world lighting; default: +Y */
    double sun[3];             /* the direction towards a light that casts shadows; default: none */
    zt_fragment_shader shader; /* default: the lights */
    zt_cancellation cancellation; /* may leave the images partly written; default: none */
} zt_frame_desc;

/* The caller's memory, of the camera's size, row 0 at the top. */
typedef struct zt_image {
    void *pixels;      /* default: not computed */
    size_t row_stride; /* bytes; default: packed */
} zt_image;

typedef struct zt_images {
    zt_image color;        /* 4 bytes: sRGB red, green, blue and straight alpha */
    zt_image depth;        /* float: distance along the view axis; 0 for nothing */
    zt_image ids;          /* int32: the triangle's number in its mesh; -1 for nothing */
    zt_image instances;    /* int32: -1 for nothing */
    zt_image normals;      /* 3 floats: unit, world space, on the camera's side; 0 for nothing */
    zt_image barycentrics; /* 3 floats: the weights of the triangle's corners; 0 for nothing */

    /* For compositing frames of separate scenes: the greater key is nearer, and 0 is nothing. */
    zt_image keys;             /* uint32, at the pixel's centre */
    zt_image sample_keys;      /* `samples` uint32 */
    zt_image sample_instances; /* `samples` int32 */
    zt_image sample_colors;    /* `samples` times 4 uint16, background included */

    /* At the pixel's centre, and 0 for nothing. */
    zt_image base_colors; /* 4 bytes: unlit sRGB red, green, blue and straight alpha */
    zt_image uvs;         /* 2 floats; also 0 where the mesh has none */
    zt_image positions;   /* 3 floats: world space */
} zt_images;

/* `desc` may be NULL. */
ZT_API zt_status zt_renderer_create(const zt_renderer_desc *desc, zt_renderer **renderer,
                                    zt_error *error);
ZT_API void zt_renderer_destroy(zt_renderer *renderer);

/* The descriptor with the instruction set, threads and budget in use. */
ZT_API const zt_renderer_desc *zt_renderer_describe(const zt_renderer *renderer);

ZT_API zt_status zt_render(zt_renderer *renderer, const zt_scene *scene, const zt_frame_desc *frame,
                           const zt_images *images, zt_error *error);

/* Whether preparing the scene and then drawing `frame_count` such frames should finish sooner than
 * streaming them. */
ZT_API bool zt_worth_preparing(const zt_scene *scene, const zt_frame_desc *frame,
                               size_t frame_count);

/* Turns `sample_colors`, composited or not, into the colour image that zt_render would give. */
ZT_API zt_status zt_resolve_samples(zt_renderer *renderer, const zt_frame_desc *frame,
                                    zt_image sample_colors, zt_image color, zt_error *error);

/* Whether anything inside each world-space box could show at a pixel's centre in the last frame,
 * which must have asked for `occlusion_queries`. False is certain, and true is not. */
ZT_API zt_status zt_query_boxes(const zt_renderer *renderer, const zt_bounds *boxes, size_t count,
                                bool *could_be_visible, zt_error *error);

#ifdef __cplusplus
}
#endif
#endif
