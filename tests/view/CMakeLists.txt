# ztile view: its server, and its page in Chromium. They need only Python's standard library.
find_package(Python3 QUIET COMPONENTS Interpreter)
if(NOT TARGET ztile-view OR NOT Python3_Interpreter_FOUND)
  return()
endif()
foreach(name server page)
  add_test(NAME view_${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py -v)
  set_tests_properties(view_${name} PROPERTIES
                       ENVIRONMENT_MODIFICATION PATH=path_list_prepend:$<TARGET_FILE_DIR:ztile-view>)
endforeach()
