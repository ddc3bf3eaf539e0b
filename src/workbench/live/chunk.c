#include "workbench/live/chunk.h"

#include <string.h>

#include "base/memory.h"

bool chunk_read(ScanChunk *chunk, const Process *process, uint32_t first, uint32_t end, uint64_t *total,
                Error *error) {
    memset(chunk->unread, 0, sizeof chunk->unread);
    const uint32_t stop = end + PATTERN_LIMIT;
    for (uint32_t at = first; at < stop;) {
        size_t got = 0;
        if (!process_read(process, chunk->address + at, chunk->bytes + at, stop - at, &got, error)) {
            return false;
        }
        *total += at < end ? MIN(got, end - at) : 0;
        at += (uint32_t)got;
        if (got == 0) {
            const uint32_t next = MIN(stop, at - at % PROCESS_PAGE + PROCESS_PAGE);
            chunk->unread[at / PROCESS_PAGE] = true;
            memset(chunk->bytes + at, 0, next - at);
            at = next;
        }
    }
    return true;
}

void chunk_drop(ScanChunk *chunk, uint32_t first, uint32_t end) {
    for (uint32_t at = first; at < MIN(end, chunk->size);) {
        const uint32_t count = MIN(MARK_BITS - at % MARK_BITS, end - at);
        chunk->marks[at / MARK_BITS] &= ~(UINT64_MAX >> (MARK_BITS - count) << at % MARK_BITS);
        at += count;
    }
}

void chunk_drop_unread(ScanChunk *chunk, uint32_t length) {
    for (uint32_t start = 0; start <= chunk->size; start += PROCESS_PAGE) {
        if (chunk->unread[start / PROCESS_PAGE]) {
            chunk_drop(chunk, start - MIN(start, length - 1), start + PROCESS_PAGE);
        }
    }
}

uint64_t chunk_count(const ScanChunk *chunk) {
    uint64_t count = 0;
    for (uint32_t word = 0; word < chunk_words(chunk); word++) {
        if (chunk->marks[word] != 0) {
            count += (uint64_t)__builtin_popcountll(chunk->marks[word]);
        }
    }
    return count;
}
