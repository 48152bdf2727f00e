# The commands, and the code that they and ztile-bench share: include it as "shared/view.h".
file(GLOB shared_sources CONFIGURE_DEPENDS shared/*.c)
add_library(ztile_command_line STATIC ${shared_sources})
target_include_directories(ztile_command_line PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ztile_command_line PUBLIC ztile_io OpenMP::OpenMP_C m)

# `render`, which both commands run.
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
file(GLOB render_sources CONFIGURE_DEPENDS render/*.c)
add_library(ztile_render_command STATIC ${render_sources})
target_link_libraries(ztile_render_command PUBLIC ztile_command_line PkgConfig::JANSSON)

file(GLOB command_sources CONFIGURE_DEPENDS ztile.c compare/*.c draw/*.c generate/*.c info/*.c
     page/*.c prepare/*.c profile/*.c view/launch.c)
add_executable(ztile_command ${command_sources})
set_target_properties(ztile_command PROPERTIES OUTPUT_NAME ztile)
target_include_directories(ztile_command SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(ztile_command PRIVATE ztile_render_command)
include(page/embed.cmake)
ztile_embed_page(ztile_command report_files.h profile/report.html profile/report.css profile/data.js
                 profile/decisions.js profile/report.js)

option(ZTILE_VIEW "Build ztile-view, which is `ztile view`, if libmicrohttpd is installed" ON)
ztile_can_build("ztile-view" ZTILE_VIEW MODULES libmicrohttpd)
if(can_build)
  add_subdirectory(view)
endif()

option(ZTILE_MPI "Build ztile-mpi, if MPI is installed" ON)
if(ZTILE_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(ZTILE_MPI AND MPI_C_FOUND)
  file(GLOB mpi_sources CONFIGURE_DEPENDS mpi/*.c)
  add_executable(ztile-mpi ${mpi_sources})
  target_link_libraries(ztile-mpi PRIVATE ztile_render_command MPI::MPI_C)
elseif(ZTILE_MPI)
  message(STATUS "ztile-mpi is left out: MPI was not found (Debian: libopenmpi-dev)")
else()
  message(STATUS "ztile-mpi is left out: ZTILE_MPI is off")
endif()
