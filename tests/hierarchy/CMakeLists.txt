if(NOT TARGET ztile_io)
  return()
endif()
ztile_add_test(hierarchy SOURCES hierarchy.c LIBRARIES ztile_io)
