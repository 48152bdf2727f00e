# The library's limits and CPU counters.
ztile_add_test(profile_limits SOURCES limits.c LIBRARIES ztile_test_support)
ztile_add_test(profile_cpu_counters SOURCES cpu_counters.c LIBRARIES ztile_test_support)
target_link_options(test_profile_cpu_counters PRIVATE LINKER:--wrap=syscall)

# ztile profile: its text, its documents, its advice and its comparison of builds.
if(NOT TARGET ztile_test_shell)
  return()
endif()
foreach(name command decisions against page)
  ztile_add_test(profile_${name} SOURCES ${name}.c LIBRARIES ztile_test_shell)
endforeach()
foreach(name scaling statistics)
  ztile_add_test(profile_${name} SOURCES ${name}.c ${PROJECT_SOURCE_DIR}/tools/profile/${name}.c)
  target_include_directories(test_profile_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tools)
endforeach()
