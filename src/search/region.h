// A large array that is refilled again and again. It keeps its pages from one use to the next, because
// fresh ones are slow, but gives them back when it holds much more than it needs.
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef struct {
    void *bytes;
    size_t capacity;
    size_t resident; // the most that has been used since it was mapped
} Region;

// Makes room for `size` bytes, holding at most `slack` more. The contents are lost.
bool region_fit(Region *region, size_t size, size_t slack, Error *error);
// Makes room for `size` bytes, and keeps the contents.
bool region_grow(Region *region, size_t size, Error *error);
// The same as region_fit, for a use whose size is not known yet: tell it afterwards, with region_touch.
bool region_reserve(Region *region, size_t most, size_t slack, Error *error);
void region_touch(Region *region, size_t size);
// Frees it if it holds more than `most`.
void region_trim(Region *region, size_t most);
void region_free(Region *region);
