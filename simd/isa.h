/* Names that differ with the instruction set that a kernel file is being compiled for. */
#ifndef ZT_SIMD_ISA_H
#define ZT_SIMD_ISA_H

#ifndef ZT_ISA
#define ZT_ISA scalar
#endif

#define ZT_JOIN(name, isa) zt_##name##_##isa
#define ZT_EXPAND_AND_JOIN(name, isa) ZT_JOIN(name, isa)

/* PER_ISA(draw_large) is zt_draw_large_avx2, and so on. */
#define PER_ISA(name) ZT_EXPAND_AND_JOIN(name, ZT_ISA)

#endif
