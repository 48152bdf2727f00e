# What a caller can change in the pipeline, or take out of it.
foreach(name editing cancelling opengl_camera surfaces interpolation bands)
  ztile_add_test(pipeline_${name} SOURCES ${name}.c LIBRARIES ztile_test_support)
endforeach()
