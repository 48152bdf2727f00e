/* Loading a model from bytes that are already at hand. */
#ifndef ZT_IO_READ_LOAD_H
#define ZT_IO_READ_LOAD_H

#include "io/read/file.h"

#include <ztile/io/model.h>

/* As zt_model_load, for a file that is open; closes it. Assimp's formats are read by path. */
zt_status zt_model_read(zt_file file, const zt_load_desc *desc, zt_model **model, zt_error *error);

#endif
