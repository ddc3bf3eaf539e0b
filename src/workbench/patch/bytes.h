// Comparing, resizing and spelling out the bytes of files.
#pragma once

#include <string.h>

#include "base/buffer.h"
#include "base/bytes.h"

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
