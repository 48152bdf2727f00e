# How optional parts are left out, and how each library is made twice from one set of objects.

# The soname's number rises whenever a program that was linked earlier has to be built again, as
# when a public struct grows. It is independent of the project's version.
set(ZTILE_ABI_VERSION 0.2)

# The folder of programs that only the libraries run, in the build and in an installation.
set(ZTILE_BUILT_HELPERS ${PROJECT_BINARY_DIR}/libexec/ztile)
set(ZTILE_INSTALLED_HELPERS ${CMAKE_INSTALL_FULL_LIBEXECDIR}/ztile)

# Sets `can_build` if the option is on and the targets, pkg-config modules and headers are all
# there. Otherwise says what is left out and why.
function(ztile_can_build what option)
  cmake_parse_arguments(NEEDS "" "" "TARGETS;MODULES;HEADERS" ${ARGN})
  set(missing "")
  foreach(target IN LISTS NEEDS_TARGETS)
    if(NOT TARGET ${target})
      list(APPEND missing ${target})
    endif()
  endforeach()
  foreach(module IN LISTS NEEDS_MODULES)
    if(PKG_CONFIG_FOUND)
      pkg_check_modules(ZTILE_${module} QUIET ${module})
    endif()
    if(NOT ZTILE_${module}_FOUND)
      list(APPEND missing ${module})
    endif()
  endforeach()
  foreach(header IN LISTS NEEDS_HEADERS)
    string(MAKE_C_IDENTIFIER ZTILE_${header} folder)
    find_path(${folder} ${header})
    if(NOT ${folder})
      list(APPEND missing ${header})
    endif()
  endforeach()
  list(JOIN missing ", " missing)
  set(can_build FALSE PARENT_SCOPE)
  if(NOT ${option})
    message(STATUS "${what} is left out: ${option} is off")
  elseif(missing)
    message(STATUS "${what} is left out for lack of: ${missing}")
  else()
    set(can_build TRUE PARENT_SCOPE)
  endif()
endfunction()

# Makes `name`, which is static and is what the commands and tests link, and `name`_shared. Users
# know them as ztile::`public`_static and ztile::`public`. Shared libraries hide core/base, so each
# has a copy.
function(ztile_add_libraries name public)
  cmake_parse_arguments(LIBRARY "" "" "OBJECTS;STATIC_OBJECTS;LINK" ${ARGN})
  add_library(${name} STATIC ${LIBRARY_OBJECTS} ${LIBRARY_STATIC_OBJECTS})
  add_library(${name}_shared SHARED ${LIBRARY_OBJECTS} $<TARGET_OBJECTS:ztile_base>)
  add_library(ztile::${public}_static ALIAS ${name})
  add_library(ztile::${public} ALIAS ${name}_shared)
  set_target_properties(${name} PROPERTIES EXPORT_NAME ${public}_static)
  set_target_properties(${name}_shared PROPERTIES EXPORT_NAME ${public} OUTPUT_NAME ${name}
                        SOVERSION ${ZTILE_ABI_VERSION} INSTALL_RPATH "$ORIGIN")
  target_link_options(${name}_shared PRIVATE
                      LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
  foreach(target ${name} ${name}_shared)
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
    target_include_directories(${target} INTERFACE
                               $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/core/include>)
    target_link_libraries(${target} PRIVATE ${LIBRARY_LINK} ${OpenMP_C_LIBRARIES} m)
  endforeach()
endfunction()
