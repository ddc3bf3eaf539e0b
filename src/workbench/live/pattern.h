// A run of bytes to look for, in which any digit may be a wildcard.
#pragma once

#include "base/text.h"

enum { PATTERN_LIMIT = 256, PATTERN_STRIDE = 64 };

typedef struct {
    uint32_t length;
    uint32_t test_count;
    struct {
        uint32_t at;
        uint8_t value;
        uint8_t mask;
    } tests[PATTERN_LIMIT]; // the likeliest to fail come first
} BytePattern;

// Takes `00 b0 ?? 1?`, `00B0??1?`, `0x00, 0xB0`, `$00 $B0` or `\x00\xB0`.
bool pattern_parse(BytePattern *pattern, const char *text, Error *error);
void pattern_of_bytes(BytePattern *pattern, const uint8_t *bytes, uint32_t length);

// Sets bit n of marks[w] if the pattern starts at bytes[64 * w + n], and clears it if not. It reads
// 64 * words + length - 1 bytes.
void pattern_mark(const BytePattern *pattern, const uint8_t *bytes, size_t words, uint64_t *marks);
