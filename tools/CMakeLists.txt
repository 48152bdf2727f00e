# The commands, and the code that they and ztile-bench share: include it as "shared/view.h".
file(GLOB shared_sources CONFIGURE_DEPENDS shared/*.c)
add_library(ztile_command_line STATIC ${shared_sources})
target_include_directories(ztile_command_line PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ztile_command_line PUBLIC ztile_io OpenMP::OpenMP_C m)

file(GLOB command_sources CONFIGURE_DEPENDS *.c)
add_executable(ztile_command EXCLUDE_FROM_ALL ${command_sources})
set_target_properties(ztile_command PROPERTIES OUTPUT_NAME ztile)
target_include_directories(ztile_command SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(ztile_command PRIVATE ztile_command_line)
