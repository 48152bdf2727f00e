# Output files and image formats.
if(NOT TARGET ztile_io)
  return()
endif()
pkg_check_modules(DECODERS REQUIRED IMPORTED_TARGET stb)
add_library(ztile_test_scratch STATIC scratch.c)
ztile_use_internals(ztile_test_scratch)
target_link_libraries(ztile_test_scratch PUBLIC PkgConfig::CMOCKA PkgConfig::DECODERS)

ztile_add_test(output SOURCES output.c LIBRARIES ztile_io ztile_test_scratch)
target_link_options(test_output PRIVATE LINKER:--wrap=open)
ztile_add_test(image_files SOURCES image_files.c LIBRARIES ztile_io ztile_test_scratch)
