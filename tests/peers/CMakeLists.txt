# llvmpipe and Embree as oracles, and ztile-bench itself.
if(NOT TARGET ztile_bench)
  return()
endif()
ztile_add_test(peers SOURCES oracles.c LIBRARIES ztile_peers)

pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
ztile_add_test(bench SOURCES report.c LIBRARIES ztile_peers PkgConfig::JANSSON)
target_compile_definitions(test_bench PRIVATE ZTILE_BENCH="$<TARGET_FILE:ztile_bench>")
add_dependencies(test_bench ztile_bench)
