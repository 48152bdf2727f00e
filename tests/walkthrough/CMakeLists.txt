# docs/walkthrough.md and its figures, held to the library and the command.
if(NOT TARGET ztile_command)
  return()
endif()
ztile_add_test(walkthrough SOURCES walkthrough.c LIBRARIES ztile_io ztile_test_shell)
target_compile_definitions(test_walkthrough PRIVATE ZTILE_DOCS_DIR="${PROJECT_SOURCE_DIR}/docs")
