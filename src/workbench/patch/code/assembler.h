// Turns the user's source into bytes at their true address, with NASM or with ca65 and ld65.
#pragma once

#include "workbench/patch/code/image.h"
#include "workbench/patch/code/source.h"

enum { ASSEMBLY_DEFINE_LIMIT = 64, ASSEMBLY_SOURCE_LIMIT = 4 << 20 };

typedef struct {
    Span name;
    int64_t value;
} AsmDefine;

typedef struct {
    ProcessorKind processor;
    uint64_t origin;
    AsmSource source;
    const AsmDefine *defines;
    size_t define_count;
} Assembly;

// Fills `code`, which must be empty, and adds to `warnings`.
bool assembler_run(const Assembly *assembly, Buffer *code, Buffer *warnings, Error *error);
