// A lesson, written as a profile with comments.
#pragma once

#include "search/learn/learn.h"

// Texts to go into the profile. Only `rom` is needed.
typedef struct {
    const char *rom;
    const char *movie;
    size_t movie_frames;
    const char *emulator;
    const char *core;
    const char *const *core_options; // each "NAME=VALUE"
    size_t core_option_count;
    const char *options; // of the command line, that a profile cannot hold
} StarterFiles;

void starter_write(const Lesson *lesson, const StarterFiles *files, Buffer *text);

// An expression, such as "u16[$25]".
void starter_coordinate(const Coordinate *coordinate, Buffer *text);

// Finds the next run of addresses of one kind, from `*row` on, and moves `*row` past it.
bool starter_next_range(const Lesson *lesson, InertKind kind, uint32_t *row, uint32_t *first, uint32_t *last);

extern const char *const inert_kind_names[INERT_KINDS];
