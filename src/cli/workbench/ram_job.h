// What the jobs of `ram` share. The search is in commands/ram.c, and the others are beside this file.
#pragma once

#include "cli/options/symbol.h"
#include "movie/game.h"

enum { RAM_USUAL_LISTED = 40 };

typedef struct {
    const Call *call;
    Game *game;
    Machine *machine; // at power-on
    CallNames names;
} RamJob;

Status ram_watch(RamJob *job, Error *error);
Status ram_rare(RamJob *job, Error *error);
Status ram_dump(RamJob *job, Error *error);
Status ram_find(RamJob *job, Error *error);

// Opens the machine again if the expressions that were compiled need watchpoints.
bool ram_take_watchpoints(RamJob *job, Error *error);
// Writes the file of --wch.
bool ram_write_wch(const RamJob *job, const Symbols *list, Error *error);
// Says so if a frame lies past the movie's end.
void ram_warn_past_movie(const RamJob *job, size_t frame);
