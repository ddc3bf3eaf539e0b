#include "libretro/rows.h"

#include <string.h>

#include "base/memory.h"

// Nearly all of a state stays as it was, and the C library compares long stretches fastest.
enum { LONG_STRETCH = 2048, SHORT_STRETCH = 128 };

typedef uint8_t Vector __attribute__((vector_size(16), aligned(1), may_alias));

static void update_bytes(uint8_t *rows, uint8_t *touched, const uint8_t *bytes, size_t size) {
    size_t i = 0;
    for (; i + sizeof(Vector) <= size; i += sizeof(Vector)) {
        const Vector fresh = *(const Vector *)(bytes + i);
        *(Vector *)(touched + i) |= (Vector)(*(Vector *)(rows + i) != fresh) & 1;
        *(Vector *)(rows + i) = fresh;
    }
    for (; i < size; i++) {
        touched[i] |= rows[i] != bytes[i];
        rows[i] = bytes[i];
    }
}

static void update_stretches(Batch *batch, size_t row, const uint8_t *bytes, size_t size, size_t stretch) {
    for (size_t at = 0; at < size; at += stretch) {
        const size_t length = MIN(stretch, size - at);
        if (memcmp(batch->rows + row + at, bytes + at, length) == 0) {
            continue;
        }
        if (stretch == LONG_STRETCH) {
            update_stretches(batch, row + at, bytes + at, length, SHORT_STRETCH);
        } else {
            update_bytes(batch->rows + row + at, batch->touched + row + at, bytes + at, length);
        }
    }
}

void rows_update(Batch *batch, uint32_t row, const void *bytes, size_t size) {
    update_stretches(batch, row, bytes, size, LONG_STRETCH);
}
