# Each kernel alone against scalar, and the scalar kernels' machine code.
set(cases ${PROJECT_SOURCE_DIR}/bench/kernels)
ztile_add_test(kernels SOURCES kernels.c ${cases}/cases.c ${cases}/rig.c)
target_include_directories(test_kernels PRIVATE ${PROJECT_SOURCE_DIR}/bench)

# A sanitizer adds code of its own, which may be packed.
if(NOT CMAKE_OBJDUMP OR CMAKE_C_FLAGS MATCHES "-fsanitize")
  return()
endif()
if(TARGET ztile_neon)
  set(narrowest ztile_neon)
else()
  set(narrowest ztile_sse4)
endif()
foreach(objects ztile_scalar ${narrowest})
  add_custom_command(OUTPUT ${objects}.txt DEPENDS ${objects} $<TARGET_OBJECTS:${objects}>
    COMMAND ${CMAKE_OBJDUMP} -d --no-show-raw-insn $<TARGET_OBJECTS:${objects}> > ${objects}.txt
    COMMAND_EXPAND_LISTS)
endforeach()
ztile_add_test(scalar_code SOURCES scalar_code.c ztile_scalar.txt ${narrowest}.txt)
target_compile_definitions(test_scalar_code PRIVATE
  SCALAR_LISTING="${CMAKE_CURRENT_BINARY_DIR}/ztile_scalar.txt"
  VECTOR_LISTING="${CMAKE_CURRENT_BINARY_DIR}/${narrowest}.txt")
