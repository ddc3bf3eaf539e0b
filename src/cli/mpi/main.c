#include <mpi.h>
#include <stdio.h>
#include <string.h>

#include "cli/dispatch.h"

int main(int argc, char **argv) {
    if (argc < 2 || (strcmp(argv[1], "search") != 0 && strcmp(argv[1], "improve") != 0 &&
                     strcmp(argv[1], "--version") != 0)) {
        fputs("usage: mpirun -n RANKS frameshave-mpi search PROFILE -o MOVIE [OPTION]...\n"
              "       mpirun -n RANKS frameshave-mpi improve PROFILE MOVIE -o MOVIE [OPTION]...\n"
              "The options are those of frameshave. Use frameshave for all other commands.\n",
              stderr);
        return argc == 2 && strcmp(argv[1], "--help") == 0 ? STATUS_DONE : STATUS_BAD_INPUT;
    }
    int threading = 0;
    int ranks = 1;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const Status status = dispatch(argc, argv);
    if (status == STATUS_BAD_INPUT && ranks > 1) {
        MPI_Abort(MPI_COMM_WORLD, (int)status); // the others may be waiting for this rank
    }
    MPI_Finalize();
    return (int)status;
}
