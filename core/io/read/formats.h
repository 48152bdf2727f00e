/* The formats that hold a whole scene. Each reader fills the reader's model. */
#ifndef ZT_IO_READ_FORMATS_H
#define ZT_IO_READ_FORMATS_H

#include "io/read/reader.h"

zt_status zt_read_gltf(zt_reader *reader);
zt_status zt_read_3mf(zt_reader *reader);

/* For any other extension. It refuses one that Assimp does not know: see io/assimp/. */
zt_status zt_read_with_assimp(zt_reader *reader);

#endif
