# Scenes and pictures for the tests of the renderer.
add_library(ztile_test_support STATIC picture.c random_world.c world.c)
ztile_use_internals(ztile_test_support)
target_link_libraries(ztile_test_support PUBLIC ztile PkgConfig::CMOCKA)
