// Tables of test vectors: tab-separated, with the columns' names in the first line.
#pragma once

#include "support/support.h"

// `path` is under tests/. The rows last until the tests end, and there is at least one.
const json_t *const *vectors_load(const char *path);

#define VECTORS_EACH(path, row)                                                                              \
    for (const json_t *const *row##_next = vectors_load(path), *(row) = NULL; ((row) = *row##_next++);)

// Both fail the test if there is no such column.
const char *vector_text(const json_t *row, const char *column);
int64_t vector_number(const json_t *row, const char *column);
