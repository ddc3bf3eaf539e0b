if(TARGET frameshave-mpi)
  add_dependencies(improve_resume frameshave-mpi)
endif()
