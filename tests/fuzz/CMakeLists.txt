# libFuzzer targets, built with -DZTILE_FUZZ=ON and clang: see docs/formats.md.
if(NOT ZTILE_FUZZ OR NOT TARGET ztile_io)
  return()
endif()

set(corpus ${PROJECT_BINARY_DIR}/corpus)
add_executable(fuzz_seeds seeds.c ../readers/samples.c)
ztile_use_internals(fuzz_seeds)
add_custom_command(TARGET fuzz_seeds POST_BUILD COMMAND fuzz_seeds ${corpus})

# One program a format, and a short seeded pass of each. What it finds goes to a folder of its own.
function(ztile_add_parser_fuzzer format source)
  add_executable(fuzz_${format} ${source})
  ztile_use_internals(fuzz_${format})
  target_compile_definitions(fuzz_${format} PRIVATE FORMAT="${format}")
  target_link_libraries(fuzz_${format} PRIVATE ztile_io)
  target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer ${ARGN})
  add_dependencies(fuzz_${format} fuzz_seeds)
  file(MAKE_DIRECTORY ${corpus}/${format} ${corpus}/${format}-found)
  add_test(NAME fuzz_${format} COMMAND fuzz_${format} -seed=1 -runs=20000 -timeout=10
           -malloc_limit_mb=256 ${corpus}/${format}-found ${corpus}/${format})
endfunction()

foreach(format obj off ply stl)
  ztile_add_parser_fuzzer(${format} models.c LINKER:--wrap=zt_file_open_as)
endforeach()
ztile_add_parser_fuzzer(gltf gltf.c LINKER:--wrap=zt_file_open_as)
ztile_add_parser_fuzzer(3mf 3mf.c)
target_sources(fuzz_3mf PRIVATE ../3mf/archive.c)
foreach(format colmap_txt colmap_bin nerf)
  ztile_add_parser_fuzzer(${format} cameras.c)
endforeach()

add_executable(fuzz_renderer renderer.c)
target_link_libraries(fuzz_renderer PRIVATE ztile m)
target_link_options(fuzz_renderer PRIVATE -fsanitize=fuzzer)
add_test(NAME fuzz_renderer COMMAND fuzz_renderer -seed=1 -runs=5000 -timeout=10 -max_len=400
         -len_control=0)
