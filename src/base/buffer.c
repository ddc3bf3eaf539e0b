#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

uint8_t *buffer_extend(Buffer *buffer, size_t size) {
    Error unused;
    if (buffer->failed || size >= SIZE_MAX - buffer->size ||
        !memory_reserve(&buffer->data, &buffer->capacity, buffer->size + size + 1, 1, &unused)) {
        buffer->failed = true;
        return NULL;
    }
    buffer->size += size;
    buffer->data[buffer->size] = 0;
    return buffer->data + buffer->size - size;
}

void buffer_append_byte(Buffer *buffer, uint8_t byte) {
    buffer_append(buffer, &byte, 1);
}

void buffer_append_text(Buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    char *room = (char *)buffer_extend(buffer, length);
    if (room && length < sizeof line) {
        memcpy(room, line, length);
    } else if (room) {
        va_start(arguments, format);
        vsnprintf(room, length + 1, format, arguments);
        va_end(arguments);
    }
}

void buffer_truncate(Buffer *buffer, size_t size) {
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = 0;
    }
}

const char *buffer_text(const Buffer *buffer) {
    return buffer->data ? (const char *)buffer->data : "";
}

bool buffer_ok(const Buffer *buffer, Error *error) {
    return !buffer->failed || FAIL(error, "out of memory");
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}
