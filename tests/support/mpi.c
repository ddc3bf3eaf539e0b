#include "support/mpi.h"

#include <stdlib.h>

#include "base/file.h"
#include "support/support.h"

void mpi_require(void) {
    if (!file_exists(BUILD_DIR "/frameshave-mpi") || shell("command -v mpirun").status != 0) {
        print_message("Open MPI is not installed\n");
        skip();
    }
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1); // MPI keeps much until the process ends
}
