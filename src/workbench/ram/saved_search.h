// A RAM search as it is saved between calls: what was asked, and not what was found. Each call works it out
// again, so any step can be undone, and the type or the region can change without losing the filters.
#pragma once

#include <jansson.h>

#include "movie/game.h"
#include "workbench/ram/ram_search.h"

typedef struct {
    ExprType type;
    bool aligned;
    json_t *regions; // arrays of strings
    json_t *filters;
    json_int_t frames; // how many the filters need...
    json_int_t played; // ...and a hash of the ROM and of the inputs on those frames
} SavedSearch;

// A new one if `path` is NULL or no such file exists. The caller frees it either way.
bool saved_search_open(SavedSearch *asked, const char *path, Error *error);
bool saved_search_save(const SavedSearch *asked, const char *path, Error *error);
void saved_search_free(SavedSearch *asked);

// Turns the texts into a query, which the caller frees either way. It writes each filter back with its frames
// as numbers, and notes the game and inputs that they were written for.
bool saved_search_compile(SavedSearch *asked, const Game *game, const Machine *machine,
                          const ExprScope *symbols, RamQuery *query, Error *error);
// Whether those are still the same.
bool saved_search_suits(const SavedSearch *asked, const Game *game);
