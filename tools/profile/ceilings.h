/* How far each stage of the examined frame is from what the machine can do. */
#ifndef TOOLS_PROFILE_CEILINGS_H
#define TOOLS_PROFILE_CEILINGS_H

#include "profile/study.h"

typedef struct ceilings {
    zt_limits limits;
    zt_stage_cost costs[ZT_STAGE_COUNT];
    zt_error refusal; /* its status is ZT_OK if there are counters, and otherwise it says why not */
    uint64_t cpu_counters[ZT_STAGE_COUNT][ZT_CPU_COUNTER_COUNT];
} ceilings;

int measure_ceilings(const profile_setup *setup, const trial *chosen, ceilings *results);

#endif
