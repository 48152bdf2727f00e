# The renderer, which needs only libm and OpenMP.
file(GLOB base_sources CONFIGURE_DEPENDS base/*.c)
add_library(ztile_base OBJECT ${base_sources})
ztile_use_internals(ztile_base)

file(GLOB sources CONFIGURE_DEPENDS geometry/*.c scene/*.c raster/*.c methods/*.c render/*.c)
add_library(ztile_core OBJECT ${sources})
ztile_use_internals(ztile_core)

add_library(ztile STATIC $<TARGET_OBJECTS:ztile_base> $<TARGET_OBJECTS:ztile_core>
            ${ZTILE_KERNEL_OBJECTS})
add_library(ztile::ztile ALIAS ztile)
target_include_directories(ztile PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(ztile PRIVATE OpenMP::OpenMP_C m)
