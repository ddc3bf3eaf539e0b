// A piece of another process's memory, and the addresses in it that are still candidates.
#pragma once

#include "base/process.h"
#include "workbench/live/pattern.h"

// A chunk stays in the processor's cache between being read and being searched.
enum { CHUNK_SIZE = 256 << 10, MARK_BITS = PATTERN_STRIDE };

typedef struct {
    uint64_t address;
    uint32_t size;                          // like the address, a multiple of PROCESS_PAGE
    uint64_t marks[CHUNK_SIZE / MARK_BITS]; // a bit for each address
    bool unread[CHUNK_SIZE / PROCESS_PAGE + 1];
    uint8_t bytes[CHUNK_SIZE + PATTERN_LIMIT]; // a value that starts in the chunk may end after it
} ScanChunk;

static inline uint32_t chunk_words(const ScanChunk *chunk) {
    return chunk->size / MARK_BITS;
}

// Reads what values that start from offset `first` up to `end` can cover, skipping pages that cannot be read.
// Adds the number of bytes that arrived to `total`.
bool chunk_read(ScanChunk *chunk, const Process *process, uint32_t first, uint32_t end, uint64_t *total,
                Error *error);

// Unmarks the offsets from `first` up to `end`.
void chunk_drop(ScanChunk *chunk, uint32_t first, uint32_t end);
// Unmarks each address whose `length` bytes were not all read: unread is not zero.
void chunk_drop_unread(ScanChunk *chunk, uint32_t length);

uint64_t chunk_count(const ScanChunk *chunk);
