// A large array that is refilled again and again. It keeps its pages from one use to the next, because
// fresh ones are slow, but gives them back when it holds much more than it needs.
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef struct {
    void *bytes;
    size_t capacity;
    size_t resident; // the most that has been used since it was mapped
} Arena;

// Makes room for `size` bytes, holding at most `slack` more. The contents are lost.
bool arena_fit(Arena *arena, size_t size, size_t slack, Error *error);
// Makes room for `size` bytes, and keeps the contents.
bool arena_grow(Arena *arena, size_t size, Error *error);
// The same as arena_fit, for a use whose size is not known yet: tell it afterwards, with arena_touch.
bool arena_reserve(Arena *arena, size_t most, size_t slack, Error *error);
void arena_touch(Arena *arena, size_t size);
// The same, and gives back what it holds beyond that use if that is more than `slack`.
void arena_settle(Arena *arena, size_t size, size_t slack);
// Frees it if it holds more than `most`.
void arena_trim(Arena *arena, size_t most);
void arena_free(Arena *arena);
