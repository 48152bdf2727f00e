# The renderer, which needs only libm and OpenMP.
file(GLOB base_sources CONFIGURE_DEPENDS base/*.c)
add_library(ztile_base OBJECT ${base_sources})
ztile_use_internals(ztile_base)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS geometry/*.c scene/*.c raster/*.c methods/*.c render/*.c)
add_library(ztile_core OBJECT ${sources})
ztile_use_internals(ztile_core)

ztile_add_libraries(ztile ztile OBJECTS $<TARGET_OBJECTS:ztile_core> ${ZTILE_KERNEL_OBJECTS}
                    STATIC_OBJECTS $<TARGET_OBJECTS:ztile_base>)
