/* Finds the vertices of a mesh that stand at the same place. */
#ifndef ZT_SCENE_TWINS_H
#define ZT_SCENE_TWINS_H

#include "scene/mesh.h"

/* For each vertex, the first one with its position. NULL if memory runs out; else free() it. */
uint32_t *zt_first_twins(const zt_mesh_desc *mesh, int threads);

#endif
