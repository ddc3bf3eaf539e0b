// What BPS and UPS share: their numbers, the two sizes in front, and the three checksums behind.
#pragma once

#include "workbench/patch/patch.h"

enum { ENVELOPE_NUMBER_LIMIT = 9 }; // bytes; 63 bits cannot overflow

// Seven bits a byte, low bits first. The top bit marks the last byte, and each byte after the first adds one
// at its place, so that no number has two spellings. False if the number is cut short or too long.
static inline bool envelope_read_number(const uint8_t **at, const uint8_t *end, uint64_t *number) {
    *number = 0;
    for (uint32_t i = 0; i < ENVELOPE_NUMBER_LIMIT && *at < end; i++) {
        const uint8_t byte = *(*at)++;
        *number += (uint64_t)((byte & 0x7FU) + (i > 0 ? 1U : 0U)) << (7 * i);
        if (byte & 0x80) {
            return true;
        }
    }
    return false;
}

// Returns the length.
static inline size_t envelope_spell_number(uint64_t number, uint8_t bytes[ENVELOPE_NUMBER_LIMIT]) {
    size_t length = 0;
    for (; number > 0x7F; number = (number >> 7) - 1) {
        bytes[length++] = number & 0x7F;
    }
    bytes[length] = (uint8_t)(number | 0x80);
    return length + 1;
}

void envelope_write_number(Buffer *patch, uint64_t number);

// Checks the patch's own checksum, fills in both fingerprints, and narrows the body to what lies between.
bool envelope_open(Patch *patch, Error *error);
void envelope_begin(Buffer *patch, const Buffer *source, const Buffer *target);
void envelope_end(Buffer *patch, const Buffer *source, const Buffer *target);
