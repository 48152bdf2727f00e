if(NOT TARGET ztile_io)
  return()
endif()

enable_language(CXX)
add_library(gltf_builder STATIC builder.c ../readers/fixture.c)
ztile_use_internals(gltf_builder)
target_link_libraries(gltf_builder PUBLIC ztile_io PkgConfig::CMOCKA)

foreach(subject geometry poses materials limits real_files)
  ztile_add_test(gltf_${subject} SOURCES ${subject}.c LIBRARIES gltf_builder)
endforeach()
ztile_add_test(gltf_compression SOURCES compression.c draco_encoder.cpp LIBRARIES gltf_builder)
