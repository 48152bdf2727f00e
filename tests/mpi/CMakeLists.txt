# ztile-mpi on 1 to 4 ranks of this machine, under Open MPI's launcher.
if(NOT TARGET ztile-mpi)
  return()
endif()
ztile_add_test(mpi SOURCES ranks.c LIBRARIES ztile_test_shell)
target_compile_definitions(test_mpi PRIVATE ZTILE_MPIEXEC="${MPIEXEC_EXECUTABLE}")
add_dependencies(test_mpi ztile-mpi)
set_tests_properties(mpi PROPERTIES TIMEOUT 300)
