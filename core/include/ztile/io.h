/* Files: models and cameras in, images and drawings out. Link ztile::io. */
#ifndef ZTILE_IO_H
#define ZTILE_IO_H

#include <ztile/io/cache.h>
#include <ztile/io/cameras.h>
#include <ztile/io/generate.h>
#include <ztile/io/image.h>
#include <ztile/io/model.h>
#include <ztile/io/output.h>
#include <ztile/io/svg.h>

#endif
