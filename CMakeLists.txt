cmake_minimum_required(VERSION 3.22)
project(ztile VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "A multithreaded, tile-based SIMD software rasterizer")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

option(ZTILE_IO "Build the file library" ON)
option(ZTILE_ASSIMP "Build ztile-assimp, through which the file library reads Assimp's formats" ON)
option(ZTILE_TOOLS "Build the commands" ${PROJECT_IS_TOP_LEVEL})
option(ZTILE_BENCH "Build ztile-bench" ${PROJECT_IS_TOP_LEVEL})
option(ZTILE_PYTHON "Build the Python package's extension" OFF)
option(ZTILE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ZTILE_INSTALL "Make install and package rules" ${PROJECT_IS_TOP_LEVEL})
option(ZTILE_FUZZ "Build everything for libFuzzer, under ASan and UBSan; needs clang" OFF)
option(ZTILE_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PkgConfig QUIET)

# The same bytes on every CPU need arithmetic exactly as it is written.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wvla -Wundef
                    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>
                    $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>
                    $<$<BOOL:${ZTILE_WERROR}>:-Werror>)
# Under sanitizers, clang complains of each `omp simd` loop that it cannot vectorise.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
add_compile_definitions(_GNU_SOURCE)
if(ZTILE_FUZZ)
  add_compile_options(-g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  # The check of virtual tables needs a runtime that C programs are not linked with.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize=vptr>)
  add_link_options(-fsanitize=address,undefined)
endif()
# Inside a project that names no build type, ztile is optimised all the same.
add_compile_options($<$<CONFIG:>:-O3>)

# Lets a target include the project's private headers, as "scene/mesh.h" or "simd/clusters.h".
function(ztile_use_internals target)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core ${PROJECT_SOURCE_DIR}/core/include)
  target_link_libraries(${target} PRIVATE OpenMP::OpenMP_C m)
endfunction()

include(GNUInstallDirs)
include(cmake/libraries.cmake)

add_subdirectory(simd)
add_subdirectory(core)
add_subdirectory(core/io)

ztile_can_build("ztile-assimp, which reads FBX, Collada and Assimp's other formats," ZTILE_ASSIMP
                TARGETS ztile_io MODULES assimp)
if(can_build)
  add_subdirectory(core/assimp_program)
endif()

ztile_can_build("The command" ZTILE_TOOLS TARGETS ztile_io)
if(can_build)
  add_subdirectory(tools)
endif()

ztile_can_build("ztile-bench" ZTILE_BENCH TARGETS ztile_command_line MODULES assimp)
if(can_build)
  add_subdirectory(bench)
endif()

ztile_can_build("The test suite" ZTILE_TESTS MODULES cmocka)
if(can_build)
  enable_testing()
  add_subdirectory(tests)
endif()

ztile_can_build("The Python package" ZTILE_PYTHON TARGETS ztile_io)
if(can_build)
  add_subdirectory(python)
elseif(SKBUILD)
  message(FATAL_ERROR "The Python package needs the file library: docs/python.md lists its packages")
endif()

if(ZTILE_INSTALL)
  include(cmake/install.cmake)
endif()
