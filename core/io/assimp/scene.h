/* The scene that ztile-assimp sends, and its conversion to a model. */
#ifndef ZT_IO_ASSIMP_SCENE_H
#define ZT_IO_ASSIMP_SCENE_H

#include "io/assimp/process.h"

typedef struct zt_assimp_messages {
    zt_assimp_message *items;
    size_t count, capacity;
} zt_assimp_messages;

/* Takes the messages of each kind, among them one of instances. It checks every count and index in
 * them, and frees the bytes of each mesh as it goes. */
zt_status zt_assimp_convert(zt_reader *reader, zt_assimp_messages scene[ZT_ASSIMP_KIND_COUNT]);

#endif
