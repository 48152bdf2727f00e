/* glTF 2.0, as text or as GLB. */
#include "io/read/formats.h"

zt_status zt_read_gltf(zt_reader *reader) { return zt_read_with_assimp(reader); }
