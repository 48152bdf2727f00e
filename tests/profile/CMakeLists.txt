# ztile profile: its text, its trace and its page.
if(NOT TARGET ztile_test_shell)
  return()
endif()
ztile_add_test(profile_command SOURCES command.c LIBRARIES ztile_test_shell)
ztile_add_test(profile_page SOURCES page.c LIBRARIES ztile_test_shell)
ztile_add_test(profile_scaling SOURCES scaling.c ${PROJECT_SOURCE_DIR}/tools/profile/scaling.c)
target_include_directories(test_profile_scaling PRIVATE ${PROJECT_SOURCE_DIR}/tools)
