/* This instruction set's shading kernels. */
#include "simd/kernels/shading/work.h"

const zt_shading_kernels PER_ISA(shading_kernels) = {.work_bytes = sizeof(workspace),
                                                     .begin_shading = PER_ISA(begin_shading),
                                                     .read_shape = PER_ISA(read_shape),
                                                     .shade_pixels = PER_ISA(shade_pixels),
                                                     .shade_samples = PER_ISA(shade_samples),
                                                     .survey_shadows = PER_ISA(survey_shadows),
                                                     .blend_layer = PER_ISA(blend_layer),
                                                     .blend_background = PER_ISA(blend_background),
                                                     .resolve_planes = PER_ISA(resolve_planes),
                                                     .resolve_row = PER_ISA(resolve_row),
                                                     .shade_geometry = PER_ISA(shade_geometry),
                                                     .blend_list = PER_ISA(blend_list)};
