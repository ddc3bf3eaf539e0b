#include "machine/native/setup.h"

#include <stdio.h>
#include <xxhash.h>

#include "base/disk.h"
#include "base/memory.h"

bool native_is_program(const char *path) {
    char magic[4] = {0};
    FILE *file = disk_kind(path) == DISK_FILE ? fopen(path, "rb") : NULL;
    const bool is_elf =
        file && fread(magic, sizeof magic, 1, file) == 1 && memcmp(magic, "\177ELF", sizeof magic) == 0;
    if (file) {
        fclose(file);
    }
    return is_elf;
}

NativeSetup *native_setup_new(const NativeOrder *order, Error *error) {
    NativeSetup *setup = memory_new(1, sizeof *setup, error);
    if (!setup) {
        return NULL;
    }
    setup->order = *order;
    for (size_t bit = 0; bit < INPUT_BUTTON_BITS; bit++) {
        setup->button_names[bit] = order->buttons[bit].name[0] ? setup->order.buttons[bit].name : NULL;
    }
    setup->identity = order->file_hash;
    for (uint32_t i = 0; i < order->argument_count; i++) {
        setup->identity =
            XXH3_64bits_withSeed(order->arguments[i], strlen(order->arguments[i]), setup->identity);
    }
    for (const NativeAction *action = order->start.items; action < order->start.items + order->start.count;
         action++) {
        setup->identity =
            XXH3_64bits_withSeed(&action->value, sizeof action->value, setup->identity + action->target);
    }
    return setup;
}
