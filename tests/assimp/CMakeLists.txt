if(NOT TARGET ztile_io)
  return()
endif()

add_executable(assimp_impostor impostor.c)
target_include_directories(assimp_impostor PRIVATE ${PROJECT_SOURCE_DIR}/core)
set_target_properties(assimp_impostor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
# A sanitizer would catch the signals that it means to die of.
target_compile_options(assimp_impostor PRIVATE -fno-sanitize=all)
target_link_options(assimp_impostor PRIVATE -fno-sanitize=all)

ztile_add_test(assimp_faults SOURCES faults.c ../readers/fixture.c LIBRARIES ztile_io)
target_compile_definitions(test_assimp_faults PRIVATE IMPOSTOR="$<TARGET_FILE:assimp_impostor>")
add_dependencies(test_assimp_faults assimp_impostor)

if(TARGET ztile-assimp)
  ztile_add_test(assimp_formats SOURCES formats.c ../readers/fixture.c ../3mf/archive.c
                 LIBRARIES ztile_io z)
  ztile_add_test(assimp_callers SOURCES callers.c ../readers/fixture.c LIBRARIES ztile_io)
endif()
