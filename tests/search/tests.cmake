if(TARGET frameshave-mpi)
  add_dependencies(search_mpi frameshave-mpi)
endif()
