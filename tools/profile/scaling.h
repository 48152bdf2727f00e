/* What in a frame's timeline would hold back a machine with more cores. */
#ifndef TOOLS_PROFILE_SCALING_H
#define TOOLS_PROFILE_SCALING_H

#include <ztile/profile.h>

/* The part of the frame that lies outside its parallel phases: placing, binning, and the tiles. */
double serial_ms(const zt_profile *profile);

#endif
