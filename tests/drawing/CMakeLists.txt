ztile_add_test(against_zbuffer SOURCES against_zbuffer.c soup.c
               ${PROJECT_SOURCE_DIR}/tools/compare/verdict.c)
target_include_directories(test_against_zbuffer PRIVATE ${PROJECT_SOURCE_DIR}/tools)
ztile_add_test(drawings SOURCES drawings.c soup.c)
if(TARGET ztile_io)
  ztile_add_test(svg SOURCES svg.c LIBRARIES ztile_io ztile_test_scratch)
endif()
