# Models that are used in place, and their caches.
ztile_add_test(cache_borrowed SOURCES borrowed.c LIBRARIES ztile_test_support)
if(NOT TARGET ztile_command)
  return()
endif()

# tests/command and tests/writers come later in the list, but targets may be named before they exist.
foreach(subject IN ITEMS in_place sameness freshness files)
  ztile_add_test(cache_${subject} SOURCES ${subject}.c models.c LIBRARIES ztile_io ztile_test_shell)
endforeach()

ztile_add_test(cache_damage SOURCES damage.c damaged_frame.c LIBRARIES ztile_io)
target_link_options(test_cache_damage PRIVATE LINKER:--wrap=zt_file_open_as)

if(ZTILE_FUZZ)
  add_executable(fuzz_cache fuzz.c damaged_frame.c)
  ztile_use_internals(fuzz_cache)
  target_compile_definitions(fuzz_cache PRIVATE ZTILE_DATA_DIR="${PROJECT_SOURCE_DIR}/data")
  target_link_libraries(fuzz_cache PRIVATE ztile_io)
  target_link_options(fuzz_cache PRIVATE -fsanitize=fuzzer LINKER:--wrap=zt_file_open_as)
endif()
