# docs/walkthrough.md and its figures, held to the library and the command.
if(NOT TARGET ztile_command)
  return()
endif()
ztile_add_test(walkthrough SOURCES walkthrough.c LIBRARIES ztile_io ztile_test_shell)
target_compile_definitions(test_walkthrough PRIVATE ZTILE_DOCS_DIR="${PROJECT_SOURCE_DIR}/docs")

# These still list a material's first fields by position.
target_compile_options(ztile_test_support PRIVATE -Wno-missing-field-initializers)
target_compile_options(test_safety_allocation PRIVATE -Wno-missing-field-initializers)
