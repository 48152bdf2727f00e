# The ztile command, run as users run it.
if(NOT TARGET ztile_command)
  return()
endif()
pkg_check_modules(JSON_READER REQUIRED IMPORTED_TARGET GLOBAL jansson)
add_library(ztile_test_shell STATIC shell.c)
ztile_use_internals(ztile_test_shell)
target_compile_definitions(ztile_test_shell PRIVATE ZTILE_BIN_DIR="$<TARGET_FILE_DIR:ztile_command>")
target_link_libraries(ztile_test_shell PUBLIC ztile_test_scratch PkgConfig::JSON_READER)
add_dependencies(ztile_test_shell ztile_command)

foreach(subject IN ITEMS geometry views images usage files users_files loading warnings subcommands
                         pipes each placing look)
  ztile_add_test(command_${subject} SOURCES ${subject}.c LIBRARIES ztile_io ztile_test_shell)
endforeach()
# One of its inputs is in a format of Assimp's.
if(NOT TARGET ztile-assimp)
  set_tests_properties(command_loading PROPERTIES DISABLED TRUE)
endif()
target_sources(test_command_views PRIVATE ../cameras/colmap_binary.c)

ztile_add_test(command_signals SOURCES signals.c ${PROJECT_SOURCE_DIR}/tools/generate/command.c
               LIBRARIES ztile_command_line ztile_test_scratch)
target_link_options(test_command_signals PRIVATE LINKER:--wrap=linkat)
