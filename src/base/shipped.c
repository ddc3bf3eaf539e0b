#include "base/shipped.h"

#include <string.h>

#define EMBED(symbol, path)                                                                                  \
    __asm__(".data\n" #symbol ":\n.incbin \"" path "\"\n" #symbol "_end:\n.byte 0\n.text");                  \
    extern const uint8_t(symbol)[], symbol##_end[]

#include "shipped_blobs.inc"

const ShippedFile shipped_files[] = {
#include "shipped_rows.inc"
    {NULL, NULL, NULL},
};

const ShippedFile *shipped_find(const char *name) {
    for (const ShippedFile *file = shipped_files; file->name; file++) {
        if (strcmp(file->name, name) == 0) {
            return file;
        }
    }
    return NULL;
}
