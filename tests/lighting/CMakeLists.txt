foreach(subject lights shadows sameness)
  ztile_add_test(lighting_${subject} SOURCES ${subject}.c yard.c LIBRARIES ztile_test_support)
endforeach()
