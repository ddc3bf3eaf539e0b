// Small tools for the bytes of binary files.
#pragma once

#include <string.h>

#include "base/buffer.h"

static inline uint64_t bytes_little(const uint8_t *bytes, size_t width) {
    uint64_t value = 0;
    for (size_t i = width; i-- > 0;) {
        value = value << 8 | bytes[i];
    }
    return value;
}

static inline uint64_t bytes_big(const uint8_t *bytes, size_t width) {
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++) {
        value = value << 8 | bytes[i];
    }
    return value;
}

// `value` is `width` bytes wide.
static inline int64_t bytes_signed(uint64_t value, size_t width) {
    const uint64_t sign = (uint64_t)1 << (8 * width - 1);
    return (int64_t)((value ^ sign) - sign);
}

// How many bytes agree from the start, up to `limit`.
static inline size_t bytes_agreeing(const uint8_t *a, const uint8_t *b, size_t limit) {
    size_t count = 0;
    while (count + 8 <= limit && memcmp(a + count, b + count, 8) == 0) {
        count += 8;
    }
    while (count < limit && a[count] == b[count]) {
        count++;
    }
    return count;
}

// To IPS and UPS, a file goes on with zeros past its end.
static inline uint8_t bytes_at(const Buffer *file, size_t offset) {
    return offset < file->size ? file->data[offset] : 0;
}

// The first offset from `offset` on where bytes_at() differs for the two files; `end` if there is none.
size_t bytes_next_change(const Buffer *a, const Buffer *b, size_t offset, size_t end);
// Cuts the file, or grows it with zeros.
bool bytes_resize(Buffer *file, size_t size, Error *error);
// Appends "4E 45 53".
void bytes_write_hex(Buffer *text, const uint8_t *bytes, size_t size);

// Reads hex such as "4E45 ?? 1A". `known` gets 0 for each ?? and 1 for the rest; if it is NULL, ?? is
// refused.
bool bytes_read_hex(const char *text, Buffer *bytes, Buffer *known, Error *error);
