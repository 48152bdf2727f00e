# The file library.
set(modules libturbojpeg spng jansson zlib draco libwebp libzip expat)
ztile_can_build("The file library" ZTILE_IO MODULES ${modules}
                HEADERS fast_float/fast_float.h stb/stb_image_write.h meshoptimizer.h)
if(NOT can_build)
  return()
endif()

enable_language(CXX)
pkg_check_modules(IO_DEPENDENCIES REQUIRED ${modules})
# Debian 13's draco.pc names its folders by relative paths, which lead nowhere.
list(FILTER IO_DEPENDENCIES_INCLUDE_DIRS INCLUDE REGEX "^/")
list(FILTER IO_DEPENDENCIES_LDFLAGS EXCLUDE REGEX "^-L[^/]")
set(IO_DEPENDENCIES_LDFLAGS ${IO_DEPENDENCIES_LDFLAGS} PARENT_SCOPE)
find_library(MESHOPTIMIZER_LIBRARY meshoptimizer REQUIRED)
find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
add_library(ztile_io_objects OBJECT ${sources})
ztile_use_internals(ztile_io_objects)
target_include_directories(ztile_io_objects SYSTEM PRIVATE ${STB_INCLUDE_DIR}
                           ${ZTILE_fast_float_fast_float_h} ${ZTILE_meshoptimizer_h}
                           ${IO_DEPENDENCIES_INCLUDE_DIRS})
target_compile_options(ztile_io_objects PRIVATE ${IO_DEPENDENCIES_CFLAGS_OTHER})

# The C++ library is named outright, since the programs that link this one are C.
ztile_add_libraries(ztile_io io OBJECTS $<TARGET_OBJECTS:ztile_io_objects>
                    LINK ${IO_DEPENDENCIES_LINK_LIBRARIES} ${MESHOPTIMIZER_LIBRARY} stdc++
                         ${CMAKE_DL_LIBS})
target_link_libraries(ztile_io PUBLIC ztile)
target_link_libraries(ztile_io_shared PUBLIC ztile_shared)

# The places where ztile-assimp is sought: see assimp/locate.c.
file(RELATIVE_PATH from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${ZTILE_INSTALLED_HELPERS})
file(RELATIVE_PATH from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${ZTILE_INSTALLED_HELPERS})
set_property(SOURCE assimp/locate.c APPEND PROPERTY COMPILE_DEFINITIONS
             ZT_HELPERS_FROM_PROGRAMS="${from_programs}" ZT_HELPERS_FROM_LIBRARIES="${from_libraries}"
             ZT_BUILT_HELPERS="${ZTILE_BUILT_HELPERS}" ZT_INSTALLED_HELPERS="${ZTILE_INSTALLED_HELPERS}"
             ZT_BUILT_WITH_ASSIMP=$<TARGET_EXISTS:ztile-assimp>)

# gcc 14 suspects stb's code of using values before they are set, once it is inlined into ours.
set_property(SOURCE read/image.c write/bmp_tga.c APPEND PROPERTY
             COMPILE_OPTIONS $<$<C_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
