// live_guest FILE [hidden]: maps the file, so that a test can change this process's memory by writing to it.
// Prints where the file is, and waits to be killed.
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

// So far into .bss that it lies in the nameless mapping.
static volatile struct {
    uint8_t padding[1 << 16];
    uint32_t mark;
    void *volatile arena;
} state;

int main(int argc, char **argv) {
    const int file = argc > 1 ? open(argv[1], O_RDONLY) : -1;
    if (file < 0) {
        return 1;
    }
    state.arena = mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ, MAP_SHARED, file, 0);
    state.mark = 0x5EED;
    state.mark = state.mark * state.mark;
    prctl(PR_SET_DUMPABLE, argc == 2);
    printf("%p\n", state.arena);
    fflush(stdout);
    alarm(120);
    return pause();
}
