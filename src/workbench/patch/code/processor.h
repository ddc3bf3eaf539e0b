// What replacing a block needs to know of a processor.
#pragma once

#include "workbench/patch/code/image.h"

typedef struct {
    uint64_t address;
    uint32_t length;
    uint64_t absolute; // a 32-bit or 64-bit number in it that may be an address; else 0
    char text[96];
} CodeLine;

// The block that is to be replaced.
typedef struct {
    const ProgramImage *image;
    const ProgramSection *section;
    uint64_t start;
    size_t size;
    const bool *boundaries; // for each of its bytes, whether an instruction starts there
} BlockSite;

// A way into the middle of a site.
typedef struct {
    const char *kind; // "instruction", "pointer", ...; NULL if there is none
    uint64_t from;
    int32_t bank;
    uint64_t to;
} JumpIntoBlock;

typedef struct {
    JumpIntoBlock jump;       // the first that was found
    uint64_t cut_instruction; // an instruction that the site begins inside, or 0
} BlockReferences;

typedef struct {
    uint8_t nop;
    // There is at least one byte.
    CodeLine (*decode)(const ProgramImage *image, const uint8_t *bytes, size_t size, uint64_t address);
    // `references` starts zeroed.
    bool (*references)(const BlockSite *site, BlockReferences *references, Error *error);
} Processor;

extern const Processor x86_processor;
extern const Processor m6502_processor;

// Code may jump to the start: the new code takes over there.
static inline bool site_has_inside(const BlockSite *site, uint64_t address) {
    return address - site->start - 1 < site->size - 1;
}
