/* 3MF. */
#include "io/read/formats.h"

zt_status zt_read_3mf(zt_reader *reader) {
    reader->model->z_up = true;
    return zt_read_with_assimp(reader);
}
