# The forms in which people have their models: other programs' dialects, gzip and pipes.
if(NOT TARGET ztile_io)
  return()
endif()

foreach(subject colors materials streams)
  ztile_add_test(dialects_${subject} SOURCES ${subject}.c ../readers/fixture.c
                 LIBRARIES reader_samples ztile_io z)
endforeach()
