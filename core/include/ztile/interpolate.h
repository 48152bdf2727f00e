/* Interpolating any attribute of a mesh over a frame's finished images. */
#ifndef ZTILE_INTERPOLATE_H
#define ZTILE_INTERPOLATE_H

#include <ztile/ztile.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ZT_MAX_CHANNELS 65536

/* The attribute of one instance. Its values are `channels` floats each, and need no alignment. */
typedef struct zt_interpolation_source {
    const zt_mesh *mesh;    /* default: the instance gets the background */
    zt_attribute attribute; /* at any rate, as in zt_mesh_desc */
} zt_interpolation_source;

typedef struct zt_interpolation_desc {
    int width, height;
    zt_image ids, barycentrics; /* as zt_render gave them */
    /* Picks each pixel's source. Default: there is one source, which serves all instances. */
    zt_image instances;
    const zt_interpolation_source *sources;
    size_t source_count;
    int channels;
    float background; /* for each channel where nothing is seen; default: 0 */
} zt_interpolation_desc;

/* Writes `channels` floats for each pixel, with the renderer's threads and instruction set. An id
 * or an instance that names nothing is an error. */
ZT_API zt_status zt_interpolate(zt_renderer *renderer, const zt_interpolation_desc *desc,
                                zt_image result, zt_error *error);

#ifdef __cplusplus
}
#endif
#endif
