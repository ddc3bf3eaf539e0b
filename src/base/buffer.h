// Bytes that grow. A zeroed Buffer is empty. Once it holds anything, a NUL follows the last byte, so text
// can be read in place. Running out of memory is sticky: append freely, then ask buffer_ok() once.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"

typedef struct {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed;
} Buffer;

// Adds `size` bytes for the caller to fill, and returns them; NULL when out of memory.
uint8_t *buffer_extend(Buffer *buffer, size_t size);

// Inline, so that where there is room a small constant size is copied without a call.
static inline void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
    uint8_t *room = NULL;
    if (size < buffer->capacity - buffer->size && !buffer->failed) {
        room = buffer->data + buffer->size;
        buffer->size += size;
        room[size] = 0;
    } else {
        room = buffer_extend(buffer, size);
    }
    if (room && size > 0) {
        memcpy(room, bytes, size);
    }
}

void buffer_append_byte(Buffer *buffer, uint8_t byte);
void buffer_append_text(Buffer *buffer, const char *text);
void buffer_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_truncate(Buffer *buffer, size_t size);
const char *buffer_text(const Buffer *buffer);
bool buffer_ok(const Buffer *buffer, Error *error);
void buffer_free(Buffer *buffer);
