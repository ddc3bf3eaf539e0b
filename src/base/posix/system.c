#include "base/system.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"

double system_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

uint32_t system_cores(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
}

uint64_t system_memory(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

char *system_program_path(Error *error) {
    char *path = realpath("/proc/self/exe", NULL);
    if (!path) {
        error_set(error, "cannot find the program's own file");
    }
    return path;
}

bool system_is_terminal(FILE *stream) {
    return isatty(fileno(stream));
}

void system_prepare_streams(void) {
}

void *pages_new(size_t size, Error *error) {
    void *pages = mmap(NULL, MAX(size, 1), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
        error_set(error, "out of memory");
        return NULL;
    }
    return pages;
}

bool pages_allow_code(void *pages, size_t size) {
    return mprotect(pages, size, PROT_READ | PROT_WRITE | PROT_EXEC) == 0;
}

void pages_free(void *pages, size_t size) {
    if (pages) {
        munmap(pages, MAX(size, 1));
    }
}
