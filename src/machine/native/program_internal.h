// What the parts of the program reader share.
#pragma once

#include <gelf.h>

#include "base/buffer.h"
#include "machine/native/program.h"

typedef struct {
    const char *name;
    uint32_t address; // for an import, of the pointer to it
    uint32_t size;
    enum { ENTRY_FUNCTION, ENTRY_VARIABLE, ENTRY_IMPORT } kind;
} ProgramEntry;

struct NativeProgram {
    char *path;
    Buffer file;
    Elf *elf;
    ProgramEntry *entries;
    size_t count;
    size_t capacity;
    NativeSpan image;
    bool stripped;
};

// The bytes of the file that are loaded at an address; NULL if there are not that many.
const uint8_t *program_bytes(const NativeProgram *program, uint32_t address, uint32_t size);
// Always false.
bool program_lacks(const NativeProgram *program, const char *function, Error *error);
bool program_visit_debug_variables(const NativeProgram *program, VariableVisitor *visit, void *context,
                                   Error *error);
