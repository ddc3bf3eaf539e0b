// The findings, written as a profile with comments.
#pragma once

#include "search/learn/learn.h"

// Texts to go into the profile. Only `rom` is needed.
typedef struct {
    const char *rom;
    const char *start; // a movie of the findings' `start_frames`
    const char *emulator;
    const char *core;
    const char *const *core_options; // each "NAME=VALUE"
    size_t core_option_count;
    const char *options; // of the command line, that a profile cannot hold
} DraftFiles;

void draft_write(const Findings *findings, const DraftFiles *files, Buffer *text);

// Finds the next run of addresses of one kind, from `*row` on, and moves `*row` past it.
bool draft_next_range(const Findings *findings, ByteUse kind, uint32_t *row, uint32_t *first, uint32_t *last);

extern const char *const byte_use_names[BYTE_SOUND + 1];
