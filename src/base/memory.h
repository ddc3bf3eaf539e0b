// Checked allocation. All of it is released with free().
#pragma once

#include <stddef.h>

#include "base/error.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// Zeroed. A count of 0 still gives a pointer.
void *memory_new(size_t count, size_t size, Error *error);

// Makes room for `needed` items in the array that `pointer_to_array` points at, doubling as it goes.
// New items are not zeroed. On failure the array is as it was.
bool memory_reserve(void *pointer_to_array, size_t *capacity, size_t needed, size_t size, Error *error);

char *memory_format(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
