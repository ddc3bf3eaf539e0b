# frameshave-mpi is built only where MPI is installed. Its ranks.c takes the place of the one in frameshave_cli.
find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND AND NOT CMAKE_CROSSCOMPILING)
  add_executable(frameshave-mpi src/cli/mpi/main.c src/cli/mpi/ranks.c)
  target_link_libraries(frameshave-mpi PRIVATE frameshave_cli MPI::MPI_C)
endif()
