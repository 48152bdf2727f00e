if(NOT TARGET ztile_io)
  return()
endif()

foreach(subject geometry appearance slicers refusals memory)
  ztile_add_test(3mf_${subject} SOURCES ${subject}.c package.c archive.c ../readers/fixture.c
                 LIBRARIES ztile_io z)
endforeach()
target_link_libraries(test_3mf_memory PRIVATE ztile_test_heap)
