/* Telling a model's format from its content. */
#ifndef ZT_IO_READ_SNIFF_H
#define ZT_IO_READ_SNIFF_H

#include "io/read/text.h"

/* The usual extension of the format that the bytes are plainly in, with its dot; or NULL. */
const char *zt_sniff_format(zt_text bytes);

#endif
