find_package(Threads REQUIRED)
ztile_add_test(safety_embedding SOURCES embedding.c LIBRARIES ztile_test_support Threads::Threads)
ztile_add_test(safety_extremes SOURCES extremes.c LIBRARIES ztile_test_support)
set_tests_properties(safety_embedding safety_extremes PROPERTIES LABELS native)

# The linker sends the libraries' allocations through heap.c.
add_library(ztile_test_heap OBJECT heap.c)
ztile_use_internals(ztile_test_heap)
target_link_libraries(ztile_test_heap PUBLIC ztile_test_support Threads::Threads)
target_link_options(ztile_test_heap INTERFACE
                    LINKER:--wrap=posix_memalign,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)

ztile_add_test(safety_allocation SOURCES allocation.c LIBRARIES ztile_test_heap)
if(TARGET ztile_io)
  ztile_add_test(safety_file_allocation SOURCES file_allocation.c
                 LIBRARIES ztile_test_heap ztile_io ztile_test_scratch)
endif()
