foreach(subject geometry colors textures transparency sameness normals)
  ztile_add_test(shading_${subject} SOURCES ${subject}.c stage.c)
endforeach()
