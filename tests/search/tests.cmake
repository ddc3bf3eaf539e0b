if(TARGET frameshave-mpi)
  add_dependencies(search_mpi frameshave-mpi)
  add_dependencies(search_version_1 frameshave-mpi)
endif()
