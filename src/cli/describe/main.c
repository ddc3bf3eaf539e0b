#include <stdio.h>
#include <string.h>

#include "cli/describe/describe.h"

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*print)(void);
    } kinds[] = {{"man", describe_man}, {"bash", describe_bash}, {"zsh", describe_zsh}};
    for (size_t i = 0; argc == 2 && i < COUNT_OF(kinds); i++) {
        if (strcmp(argv[1], kinds[i].name) == 0) {
            kinds[i].print();
            return fflush(stdout) == 0 && !ferror(stdout) ? STATUS_DONE : STATUS_BAD_INPUT;
        }
    }
    fputs("usage: describe man|bash|zsh\n", stderr);
    return STATUS_BAD_INPUT;
}
