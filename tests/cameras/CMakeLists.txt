# Camera files.
if(NOT TARGET ztile_io)
  return()
endif()
ztile_add_test(camera_files SOURCES camera_files.c colmap_binary.c
               LIBRARIES ztile_io ztile_test_scratch)
