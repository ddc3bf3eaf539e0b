// What the readers of the three kinds of image share.
#pragma once

#include "workbench/patch/code/image.h"

enum { EXECUTABLE_SECTION_LIMIT = 256 };

static inline bool image_has(const ProgramImage *image, uint64_t offset, uint64_t size) {
    return offset <= image->file->size && size <= image->file->size - offset;
}

bool image_add_section(ProgramImage *image, const ProgramSection *section, Error *error);
bool image_add_relocations(ProgramImage *image, RelocationKind kind, uint64_t address, uint64_t size,
                           Error *error);

bool image_read_pe(ProgramImage *image, Error *error);
bool image_read_elf(ProgramImage *image, Error *error);
bool image_read_nes(ProgramImage *image, Error *error);
