# Ambient occlusion and edges.
foreach(subject ambient_occlusion edges passes)
  ztile_add_test(effects_${subject} SOURCES ${subject}.c pictures.c LIBRARIES ztile_test_support)
endforeach()
target_link_libraries(test_effects_passes PRIVATE ztile_emulated)
