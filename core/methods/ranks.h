/* The methods that draw in an order with no depth test. Giving each sample the greatest rank that
 * covers it leaves the same picture as drawing by rising rank, and needs no sort. */
#ifndef ZT_METHODS_RANKS_H
#define ZT_METHODS_RANKS_H

#include "raster/pass.h"

/* NULL for a method that tests depth. */
zt_ranker *zt_ranker_for(zt_method method);

/* Puts the key of the depth that each sample's triangle has there in place of its rank. */
void zt_ranks_to_depths(const zt_pass *pass, const zt_tile *tile, const zt_surface *surface);

#endif
