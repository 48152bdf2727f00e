# The extension ztile._core. In the build it lies among links to the package's Python files, so that
# PYTHONPATH=build/python imports the whole.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB sources CONFIGURE_DEPENDS extension/*.c)
add_library(ztile_python MODULE ${sources})
set(package ${CMAKE_CURRENT_BINARY_DIR}/ztile)
set_target_properties(ztile_python PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY $<1:${package}> LINKER_LANGUAGE C)
# The stable ABI, from the first version that has the buffer protocol in it.
target_compile_definitions(ztile_python PRIVATE Py_LIMITED_API=0x030B0000)
# A type's slots hold functions as void pointers, which POSIX allows and ISO C does not.
target_compile_options(ztile_python PRIVATE -Wno-pedantic)
target_link_libraries(ztile_python PRIVATE Python::Module ztile_io)
# The library's own names stay inside, so another copy of it in the process cannot stand in for them.
target_link_options(ztile_python PRIVATE LINKER:--exclude-libs,ALL)

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS ztile/*.py ztile/*.pyi ztile/py.typed)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS ztile_python DESTINATION ${CMAKE_INSTALL_LIBDIR})
  if(TARGET ztile-assimp)
    install(TARGETS ztile-assimp DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/ztile)
  endif()
endif()

if(ZTILE_TESTS AND TARGET ztile_command)
  add_test(NAME python COMMAND Python::Interpreter -B -m pytest -p no:cacheprovider
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_property(TEST python PROPERTY ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR}
               ZTILE_COMMAND=$<TARGET_FILE:ztile_command>)
endif()
