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
    const Image *image;
    const Section *section;
    uint64_t start;
    size_t size;
    const bool *boundaries; // for each of its bytes, whether an instruction starts there
} Site;

// A way into the middle of a site.
typedef struct {
    const char *kind; // "instruction", "pointer", ...; NULL if there is none
    uint64_t from;
    int32_t bank;
    uint64_t to;
} Entrance;

typedef struct {
    Entrance entrance;  // the first that was found
    uint64_t straddler; // an instruction that the site begins inside, or 0
} Survey;

typedef struct {
    uint8_t nop;
    // There is at least one byte.
    CodeLine (*decode)(const Image *image, const uint8_t *bytes, size_t size, uint64_t address);
    // `survey` starts zeroed.
    bool (*survey)(const Site *site, Survey *survey, Error *error);
} Processor;

extern const Processor x86_processor;
extern const Processor m6502_processor;

// Code may jump to the start: the new code takes over there.
static inline bool site_has_inside(const Site *site, uint64_t address) {
    return address - site->start - 1 < site->size - 1;
}
