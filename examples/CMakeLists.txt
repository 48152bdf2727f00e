# A project of its own that uses ztile: installed, or fetched from -DZTILE_GIT_URL=...
cmake_minimum_required(VERSION 3.22)
project(draw LANGUAGES C)

if(ZTILE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(ztile GIT_REPOSITORY ${ZTILE_GIT_URL} GIT_TAG ${ZTILE_GIT_TAG})
  FetchContent_MakeAvailable(ztile)
else()
  find_package(ztile 0.2 REQUIRED)
endif()

foreach(example draw toon)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE ztile::ztile ztile::io)
endforeach()
