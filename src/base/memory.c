#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/page_hints.h"

void *memory_new(size_t count, size_t size, Error *error) {
    void *block = calloc(MAX(count, 1), MAX(size, 1));
    if (!block) {
        error_set(error, "out of memory");
    }
    return block;
}

bool memory_reserve(void *pointer_to_array, size_t *capacity, size_t needed, size_t size, Error *error) {
    if (needed <= *capacity) {
        return true;
    }
    const size_t count = MAX(needed, *capacity * 2);
    size_t bytes = 0;
    void *array = NULL;
    memcpy(&array, pointer_to_array, sizeof array);
    array = __builtin_mul_overflow(count, size, &bytes) ? NULL : realloc(array, bytes);
    if (!array) {
        return FAIL(error, "out of memory");
    }
    huge_pages_advise(array, bytes);
    memcpy(pointer_to_array, &array, sizeof array);
    *capacity = count;
    return true;
}

char *memory_format(Error *error, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        error_set(error, "out of memory");
        return NULL;
    }
    return text;
}
