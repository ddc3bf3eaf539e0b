// Running frameshave-mpi on this computer alone.
#pragma once

#define MPIRUN                                                                                               \
    "mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader --mca "                   \
    "oob_tcp_if_include lo --mca mpi_yield_when_idle 1"

// Skips the test if Open MPI is not installed.
void mpi_require(void);
