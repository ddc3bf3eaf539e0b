#include "base/process.h"

static bool refuse(Error *error) {
    return FAIL(error, "reading a running process works only on Linux");
}

bool process_open(Process *process, int32_t id, Error *error) {
    (void)process, (void)id;
    return refuse(error);
}

bool process_launch(Process *process, char *const *words, size_t count, Error *error) {
    (void)process, (void)words, (void)count;
    return refuse(error);
}

bool process_running(const Process *process) {
    (void)process;
    return false;
}

bool process_read(const Process *process, uint64_t address, void *bytes, size_t size, size_t *got,
                  Error *error) {
    (void)process, (void)address, (void)bytes, (void)size;
    *got = 0;
    return refuse(error);
}

bool process_map(const Process *process, ProcessMap *map, Error *error) {
    (void)process;
    *map = (ProcessMap){0};
    return refuse(error);
}
