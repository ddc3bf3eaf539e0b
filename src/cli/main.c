#include "base/system.h"
#include "cli/dispatch.h"

int main(int argc, char **argv) {
    system_prepare_streams();
    return (int)dispatch(argc, argv);
}
