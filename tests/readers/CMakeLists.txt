if(NOT TARGET ztile_io)
  return()
endif()

add_library(reader_samples STATIC samples.c)
ztile_use_internals(reader_samples)

foreach(subject formats damage appearance images reach polygons hierarchies packages real_files generators
                memory origin zeros)
  ztile_add_test(readers_${subject} SOURCES ${subject}.c fixture.c
                 LIBRARIES reader_samples ztile_io)
endforeach()
target_link_options(test_readers_memory PRIVATE LINKER:--wrap=posix_memalign,--wrap=realloc)
target_link_libraries(test_readers_packages PRIVATE z)
target_link_libraries(test_readers_images PRIVATE spng)
# Some of their inputs are in Assimp's formats.
if(NOT TARGET ztile-assimp)
  set_tests_properties(readers_damage readers_reach readers_memory PROPERTIES DISABLED TRUE)
endif()

# A locale with a decimal comma, compiled here since few machines have one installed.
add_test(NAME readers_comma_locale_setup
         COMMAND localedef -i de_DE -f UTF-8 ${CMAKE_CURRENT_BINARY_DIR}/de_DE.UTF-8)
if(NOT EXISTS /usr/share/i18n/locales/de_DE)
  set_tests_properties(readers_comma_locale_setup PROPERTIES DISABLED TRUE)
endif()
set_tests_properties(readers_comma_locale_setup PROPERTIES FIXTURES_SETUP comma_locale)
set_tests_properties(readers_formats PROPERTIES FIXTURES_REQUIRED comma_locale
                     ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})
