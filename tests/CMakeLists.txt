# Tests by subject: each folder has a list of its own.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(ZTILE_SHARED_DIR ${PROJECT_SOURCE_DIR}/../shared CACHE PATH
    "Other people's meshes/ and formats/; tests that need them are skipped without")

# ztile_add_test(NAME SOURCES files... [LIBRARIES targets...]) makes one cmocka program.
function(ztile_add_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(test_${name} ${TEST_SOURCES})
  ztile_use_internals(test_${name})
  target_link_libraries(test_${name} PRIVATE ${TEST_LIBRARIES} ztile PkgConfig::CMOCKA)
  target_compile_definitions(test_${name} PRIVATE ZTILE_DATA_DIR="${PROJECT_SOURCE_DIR}/data"
                             ZTILE_SHARED_DIR="${ZTILE_SHARED_DIR}")
  set_target_properties(test_${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH subject)
  add_subdirectory(${subject})
endforeach()
