/* 3MF's multiproperties, which lay colours and textures over one another. A material has only one
 * texture, so the layers of each triangle are blended beforehand, into its cell of an atlas. */
#ifndef ZT_IO_3MF_LAYERS_H
#define ZT_IO_3MF_LAYERS_H

#include "io/3mf/document.h"

/* A triangle's properties in a group of multiproperties. */
typedef struct zt_3mf_stack {
    const zt_3mf_group *group;
    uint32_t indices[3];
    float *uvs; /* six, which are to lead to its cell */
} zt_3mf_stack;

/* The index that a corner has in the group of one layer. It may be out of range. */
uint32_t zt_3mf_layer_index(const zt_3mf_stack *stack, size_t layer, int corner);

/* The blended colours at the corners of a stack that has no textures. */
void zt_3mf_blend_corners(const zt_3mf_stack *stack, uint32_t colors[3]);

typedef struct zt_3mf_atlas {
    uint8_t *bgra; /* to be freed, even on failure */
    int width, height;
} zt_3mf_atlas;

/* The images of the stacks' textures have been sought. */
zt_status zt_3mf_bake(const zt_3mf_document *document, const zt_3mf_stack *stacks, size_t count,
                      zt_3mf_atlas *atlas);

#endif
