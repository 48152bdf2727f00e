# ztile-view, which `ztile view` runs. Only launch.c is part of the ztile command itself.
pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd)
find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.c ../page/*.c)
list(FILTER sources EXCLUDE REGEX "/launch\\.c$")
add_executable(ztile-view ${sources})
target_link_libraries(ztile-view PRIVATE ztile_command_line PkgConfig::JANSSON PkgConfig::MICROHTTPD
                      Threads::Threads)
file(GLOB page CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} page/*)
ztile_embed_page(ztile-view viewer_files.h ${page})
