// Numbers of 1 to 8 bytes in binary files, the same on every machine.
#pragma once

#include <stddef.h>
#include <stdint.h>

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
