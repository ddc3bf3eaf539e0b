// How a PE or ELF executable, or an NES ROM, lies in memory: addresses to file offsets and back.
#pragma once

#include "base/buffer.h"

enum { ANY_BANK = -1, IMAGE_RELOCATION_TABLES = 4 };

typedef enum { IMAGE_PE, IMAGE_ELF, IMAGE_NES } ImageKind;
typedef enum { PROCESSOR_OTHER, PROCESSOR_X86, PROCESSOR_X86_64, PROCESSOR_6502 } ProcessorKind;

extern const char *const image_kind_names[IMAGE_NES + 1];

// A stretch of the file and where it appears. An NES bank has one for each place where it can be switched in.
typedef struct {
    char name[24];
    uint64_t address;
    size_t offset;
    size_t size;
    int32_t bank; // ANY_BANK outside an NES ROM
    bool code;
} ProgramSection;

typedef enum { RELOCATIONS_PE, RELOCATIONS_REL, RELOCATIONS_RELA, RELOCATIONS_RELR } RelocationKind;

typedef struct {
    RelocationKind kind;
    const uint8_t *bytes;
    size_t size;
} RelocationTable;

// It points into the file. Every section and table lies inside the file.
typedef struct {
    const Buffer *file;
    ImageKind kind;
    ProcessorKind processor;
    size_t pointer_size;
    uint64_t base;  // what a PE's relative addresses count from
    uint64_t entry; // where a PE or ELF starts to run
    bool movable;   // the loader may put it at another address
    ProgramSection *sections;
    size_t section_count;
    size_t section_capacity;
    RelocationTable relocations[IMAGE_RELOCATION_TABLES];
    size_t relocation_count;
} ProgramImage;

// The caller closes the image whether or not this succeeds.
bool image_open(ProgramImage *image, const Buffer *file, Error *error);
void image_close(ProgramImage *image);

static inline bool section_holds(const ProgramSection *section, uint64_t address) {
    return address - section->address < section->size;
}

static inline size_t section_offset(const ProgramSection *section, uint64_t address) {
    return section->offset + (size_t)(address - section->address);
}

// The first section that holds the address, in `bank` or in any. It fails if there is none, or if the address
// alone does not tell the bank.
const ProgramSection *image_locate(const ProgramImage *image, uint64_t address, int32_t bank, Error *error);
// The `size` bytes at an address; NULL unless they lie in one section.
const uint8_t *image_bytes(const ProgramImage *image, uint64_t address, uint64_t size);

// Finds a place that the loader rewrites and that reaches into the addresses from `start` up to `end`.
bool image_find_relocation(const ProgramImage *image, uint64_t start, uint64_t end, uint64_t *address);
