# What `cmake --install` and CPack deliver.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ztile)

# A pkg-config file finds the prefix from its own place, so that an installation can be moved.
function(ztile_install_pkg_config name description requires private_libraries)
  file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  string(REPLACE "-" "_" library ${name})
  configure_file(cmake/ztile.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install(TARGETS ztile ztile_shared EXPORT ztile INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
list(JOIN OpenMP_C_LIBRARIES " " openmp)
ztile_install_pkg_config(ztile "${PROJECT_DESCRIPTION}" "" "${openmp} -lm")

if(TARGET ztile_io)
  install(TARGETS ztile_io ztile_io_shared EXPORT ztile
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY core/include/ztile TYPE INCLUDE)
  list(JOIN IO_DEPENDENCIES_LDFLAGS " " dependencies)
  if(TARGET ztile-assimp)
    install(TARGETS ztile-assimp DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/ztile)
    # A program that links the static library may lie anywhere, so it is told at link time where the
    # installation then is. The folder goes on its run path, which the library searches.
    file(RELATIVE_PATH helpers ${CMAKE_INSTALL_PREFIX} ${ZTILE_INSTALLED_HELPERS})
    target_link_options(ztile_io INTERFACE
                        "$<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/${helpers}>")
    string(PREPEND dependencies "-Wl,-rpath,\${prefix}/${helpers} ")
  endif()
  ztile_install_pkg_config(ztile-io "Model, camera and image files for ztile" ztile
                           "${dependencies} -lmeshoptimizer -lstdc++ -ldl")
else()
  install(DIRECTORY core/include/ztile TYPE INCLUDE REGEX "/io(\\.h)?$" EXCLUDE)
endif()

foreach(target ztile-view ztile-mpi ztile_bench)
  if(TARGET ${target})
    # It may have failed to build, which tools/setup.sh allows.
    install(TARGETS ${target} OPTIONAL)
  endif()
endforeach()
if(TARGET ztile_command)
  install(TARGETS ztile_command)
  install(FILES tools/ztile.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
install(FILES LICENSE RENAME copyright TYPE DOC)

install(EXPORT ztile NAMESPACE ztile:: FILE ztileConfig.cmake DESTINATION ${package_dir})
# Source that was written for an earlier version keeps compiling.
write_basic_package_version_file(ztileConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/ztileConfigVersion.cmake DESTINATION ${package_dir})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ztile authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
if(TARGET ztile-mpi)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
endif()
include(CPack)
