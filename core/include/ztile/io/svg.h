/* Drawings as SVG. */
#ifndef ZTILE_IO_SVG_H
#define ZTILE_IO_SVG_H

#include <ztile/ztile.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif
#endif
