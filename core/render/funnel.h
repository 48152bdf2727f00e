/* A count that the funnel and the stages' costs both need. */
#ifndef ZT_RENDER_FUNNEL_H
#define ZT_RENDER_FUNNEL_H

#include <ztile/profile.h>

/* The triangles that tiles looked at one by one, each once for each such tile. */
uint64_t zt_tested_triangles(const zt_profile *profile);

#endif
