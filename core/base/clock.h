/* Wall time. */
#ifndef ZT_BASE_CLOCK_H
#define ZT_BASE_CLOCK_H

#include <omp.h>

static inline double zt_now_ms(void) { return omp_get_wtime() * 1e3; }

#endif
