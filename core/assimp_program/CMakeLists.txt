# ztile-assimp, the only part of ztile that links Assimp. The file library runs it.
pkg_check_modules(ASSIMP REQUIRED IMPORTED_TARGET assimp)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(ztile-assimp ${sources})
target_include_directories(ztile-assimp PRIVATE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core ${PROJECT_SOURCE_DIR}/core/include)
target_link_libraries(ztile-assimp PRIVATE PkgConfig::ASSIMP m)
# The generator expression keeps a multi-config generator from adding a folder to the path.
set_target_properties(ztile-assimp PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${ZTILE_BUILT_HELPERS}>
                      INSTALL_RPATH_USE_LINK_PATH ON)
# Sanitizers need more address space than the program allows itself.
target_compile_options(ztile-assimp PRIVATE -fno-sanitize=all)
target_link_options(ztile-assimp PRIVATE -fno-sanitize=all)
add_dependencies(ztile_io ztile-assimp)
add_dependencies(ztile_io_shared ztile-assimp)
