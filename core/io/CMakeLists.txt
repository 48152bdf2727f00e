# The file library.
enable_language(CXX)
find_package(FastFloat REQUIRED)
pkg_check_modules(IO_DEPENDENCIES REQUIRED IMPORTED_TARGET assimp libdeflate spng jansson)
find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)
find_library(TINYEXR_LIBRARY tinyexr REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
if(NOT sources)
  return()
endif()
add_library(ztile_io STATIC ${sources})
add_library(ztile::io ALIAS ztile_io)
ztile_use_internals(ztile_io)
target_include_directories(ztile_io SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(ztile_io PUBLIC ztile
                      PRIVATE PkgConfig::IO_DEPENDENCIES ${TINYEXR_LIBRARY} FastFloat::fast_float)
# Named outright, since the programs that link this library are C.
target_link_libraries(ztile_io PRIVATE stdc++)
