# These link the renderer alone, so that they can be cross-compiled.
foreach(name arguments counters coverage edge_on instances prepared queries rows rules sameness)
  ztile_add_test(raster_${name} SOURCES ${name}.c fleet.c reference.c
                 LIBRARIES ztile_test_support ztile_emulated)
endforeach()
