/* A 3MF package as it has been read, and the steps that turn it into a model. The words are those
 * of the 3MF Consortium's core specification and its materials and production extensions. */
#ifndef ZT_IO_3MF_DOCUMENT_H
#define ZT_IO_3MF_DOCUMENT_H

#include "io/3mf/xml.h"
#include "io/read/materials.h"
#include "io/read/polygons.h"

typedef struct zt_3mf_part zt_3mf_part;
typedef struct zt_3mf_resource zt_3mf_resource;

/* What a slicer says about a build item or a component. */
typedef enum zt_3mf_printing {
    ZT_3MF_UNSTATED,
    ZT_3MF_PRINTED,
    ZT_3MF_NOT_PRINTED
} zt_3mf_printing;

/* A build item or a component. */
typedef struct zt_3mf_reference {
    const zt_zip_member *member; /* the part that holds the object */
    uint32_t id;
    zt_3mf_printing printing;
    double transform[12];
    zt_3mf_resource *target; /* once it is resolved */
} zt_3mf_reference;

typedef struct zt_3mf_references {
    zt_3mf_reference *items;
    size_t count, capacity;
} zt_3mf_references;

/* The properties of a triangle: a group, and an index into it for each corner. */
typedef struct zt_3mf_properties {
    uint32_t group, indices[3];
} zt_3mf_properties;

typedef struct zt_3mf_object {
    bool has_mesh, has_beam_lattice;
    bool is_stand_in; /* a coarse mesh for a shape that is given by slices */
    bool is_other;    /* of the type that is never built */
    zt_3mf_references components;

    /* These three are from the load's allocator. */
    double *positions;
    size_t vertex_count, vertex_capacity;
    uint32_t *triangles;
    size_t triangle_count, triangle_capacity;
    zt_3mf_properties *properties; /* of the first triangles; the rest take the default */
    size_t property_count, property_capacity;
    zt_3mf_properties default_properties;

    size_t placements; /* itself and all below it; 0 until its components are resolved */
    int height;        /* of its tree of components */
    bool is_being_resolved, is_shown;
    zt_mesh *mesh;
    double origin[3]; /* of that mesh's coordinates */
} zt_3mf_object;

typedef struct zt_3mf_texture {
    const zt_zip_member *member; /* NULL if the package lacks it */
    zt_wrap wraps[2];
    zt_filter filter;
    bool clear_outside[2]; /* for the tile style "none" */
    /* The latest mesh that uses it, and the number of its material there. */
    const void *user;
    uint32_t material;
} zt_3mf_texture;

/* A group of properties. One that refers to something missing has a count of zero. */
typedef struct zt_3mf_group {
    size_t count;
    /* Colours as the library packs them, or the bits of uvs. Composites and multiproperties have a
     * list for each property, which ends where `ends` says. Linking turns composites to colours. */
    zt_words values, ends;
    uint32_t source;       /* the id of the texture, or of the base materials of composites */
    zt_words constituents; /* the indices of those materials, or the ids of the layers */
    uint32_t multiplied;   /* a bit for each layer that is not mixed */
    zt_3mf_texture *texture;
    const zt_3mf_resource *layers[ZT_MAX_3MF_LAYERS];
} zt_3mf_group;

typedef enum zt_3mf_kind {
    ZT_3MF_OBJECT,
    ZT_3MF_TEXTURE,
    ZT_3MF_BASE_MATERIALS,
    ZT_3MF_COMPOSITES,
    ZT_3MF_COLORS,
    ZT_3MF_TEXTURE_COORDINATES,
    ZT_3MF_MULTIPROPERTIES
} zt_3mf_kind;

struct zt_3mf_resource {
    uint32_t id;
    zt_3mf_kind kind;
    const zt_3mf_part *part;
    union {
        zt_3mf_object object;
        zt_3mf_texture texture;
        zt_3mf_group group;
    };
};

/* An image in the package, which several textures may share. */
typedef struct zt_3mf_image {
    bool was_sought;
    char *bytes; /* NULL if it is left out */
    zt_image_header header;
    uint8_t *rgba; /* decoded only for blending layers */
} zt_3mf_image;

/* A member of the archive, with what has been read from it as a model or as an image. */
struct zt_3mf_part {
    struct zt_3mf_document *document;
    const zt_zip_member *member; /* NULL until it is read as a model */
    double millimetres;          /* in its unit */
    zt_3mf_resource *resources;  /* sorted by id, once the part has been read */
    size_t resource_count, resource_capacity;
    zt_3mf_image image;
};

typedef struct zt_3mf_document {
    zt_reader *reader;
    zt_zip zip;
    zt_3mf_part *parts; /* one for each member */
    zt_3mf_part *root;
    zt_3mf_references items;
    size_t resource_count, reference_count;
} zt_3mf_document;

static inline zt_3mf_part *zt_3mf_part_of(const zt_3mf_document *document,
                                          const zt_zip_member *member) {
    return &document->parts[member - document->zip.members];
}

/* ---- part.c: the model parts ---- */

/* The places that part.c and groups.c share. */
enum { ZT_3MF_IN_RESOURCES = ZT_XML_FIRST_PLACE, ZT_3MF_FIRST_GROUP_PLACE = 64 };

/* Does nothing if the part has been read. */
zt_status zt_3mf_read_part(zt_3mf_document *document, const zt_zip_member *member);
void zt_3mf_release_part(zt_3mf_part *part);

/* NULL if the part has no resource of that id and kind. */
zt_3mf_resource *zt_3mf_find(const zt_3mf_part *part, uint32_t id, zt_3mf_kind kind);

/* The same for a group of properties of any kind. */
zt_3mf_resource *zt_3mf_find_group(const zt_3mf_part *part, uint32_t id);

/* For rules, whose context is the part. The result is NULL after a failure. */
zt_3mf_resource *zt_3mf_add_resource(zt_xml *xml, zt_3mf_kind kind);
const zt_zip_member *zt_3mf_find_member(const zt_xml *xml, zt_text path);

static inline zt_3mf_resource *zt_3mf_latest_resource(const zt_xml *xml) {
    const zt_3mf_part *part = xml->context;
    return &part->resources[part->resource_count - 1];
}

/* ---- groups.c: groups of properties, and textures ---- */

extern const zt_xml_rule zt_3mf_group_rules[];

/* Resolves the references among a part's groups and textures. */
void zt_3mf_link_groups(zt_3mf_part *part);

/* ---- slicers.c ---- */

/* Marks the components, and empties the triangles, that a slicer's project does not print. */
zt_status zt_3mf_apply_slicer_settings(zt_3mf_document *document);

/* ---- build.c ---- */

/* Reads the parts that the build items lead to, and makes the model's meshes and instances. */
zt_status zt_3mf_build(zt_3mf_document *document);

/* ---- appearance.c ---- */

/* Fills in the materials, colours and uvs of a descriptor for each of the objects. */
zt_status zt_3mf_describe_appearance(zt_3mf_document *document, zt_3mf_resource *const *objects,
                                     size_t count, zt_mesh_desc *meshes);

#endif
