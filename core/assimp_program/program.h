/* The parts of ztile-assimp, which imports one file for the file library: see io/assimp/protocol.h.
 * It lives for that one file, so it keeps what it is sent, and it ends at once when anything goes
 * wrong. */
#ifndef ZT_ASSIMP_PROGRAM_H
#define ZT_ASSIMP_PROGRAM_H

#include "io/assimp/protocol.h"

#include <assimp/cfileio.h>
#include <assimp/scene.h>
#include <ztile/io/model.h>

/* ---- channel.c: messages to and from the library ---- */

/* A message is its header and then its `size` bytes, in any number of pieces. */
void send_header(zt_assimp_kind kind, uint64_t value, uint64_t size);
void send_bytes(const void *bytes, size_t size);
void send_text(zt_assimp_kind kind, uint64_t value, const char *text);
void flush_messages(void);

/* Returns the message's bytes, with a zero after them. A file brings a new limit on memory. */
char *receive(zt_assimp_header *header);

_Noreturn void refuse(zt_status status, const char *cause);

/* Zeroed, and never NULL. */
void *allocate(size_t count, size_t size);

/* ---- files.c: Assimp's file system ---- */

/* Receives the model, and returns its name. */
const char *receive_model(void);

/* Whether Assimp reads the format that a path's extension names. */
bool names_a_model(const char *path);

extern struct aiFileIO library_files;

/* ---- fbx.c ---- */

/* Changes a file in place so that Assimp passes on its nodes' visibility, if it is FBX. */
void expose_fbx_visibility(char *bytes, size_t size);

/* Whether a node hides its own meshes. `*invisible` comes from its parent, and is for its children.
 */
bool is_hidden_fbx_node(const struct aiNode *node, bool *invisible);

/* ---- formats.c: what differs among Assimp's importers ---- */

bool is_from_importer(const struct aiScene *scene, const char *name);

/* A number of any type in a scene's or a node's metadata. */
double number_in(const struct aiMetadata *metadata, const char *key, double otherwise);

/* Gives the root's transform without any turn that Assimp added to bring +Y up. */
zt_up_axis restore_axes(const struct aiScene *scene, double root[12]);

/* The millimetres in a unit of the coordinates that are sent; 1 if the format does not say. */
double unit_millimetres(const struct aiScene *scene);

void copy_transform(const struct aiNode *node, double transform[12]);

/* ---- materials.c, meshes.c and nodes.c: the scene ---- */

void send_materials(const struct aiScene *scene);

/* Whether Assimp made the material up, for meshes that the file gives none. */
bool is_stand_in(const struct aiScene *scene, const struct aiMaterial *material);

/* The slot of the texture that gives a material its colour. */
enum aiTextureType color_slot(const struct aiMaterial *material);

int integer_of(const struct aiMaterial *material, const char *key, unsigned type, unsigned index);

void send_mesh(const struct aiScene *scene, const struct aiMesh *mesh);

/* Sends each mesh that is shown, and then the instances. */
void send_nodes(const struct aiScene *scene);

#endif
