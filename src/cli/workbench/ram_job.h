// What the two halves of `ram` share: the search in commands/ram.c, and the watching in ram_watch.c.
#pragma once

#include "cli/options/symbol.h"
#include "movie/game.h"

typedef struct {
    const Call *call;
    Game *game;
    Machine *machine; // at power-on
    CallNames names;
} RamJob;

Status ram_watch(RamJob *job, Error *error);

// Writes the file of --wch.
bool ram_write_wch(const RamJob *job, const Symbols *list, Error *error);
// Says so if a frame lies past the movie's end.
void ram_warn_past_movie(const RamJob *job, size_t frame);
