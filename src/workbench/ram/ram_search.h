// Narrows a machine's addresses by filters, in one replay of a movie.
#pragma once

#include "movie/movie.h"
#include "profile/profile.h"
#include "workbench/ram/filter.h"

typedef struct {
    ExprType type;
    bool aligned; // only addresses that are a multiple of the type's size
    // Where to look. With none: work RAM, and each other area that the game has written to.
    AddressRanges within;
    RamFilter *filters; // at least one, in any order of frames
    size_t filter_count;
} RamQuery;

// How many frames the filters need.
size_t ram_query_frames(const RamQuery *query);
// Whether a value at that address of one of the machine's areas is to be looked at.
bool ram_query_covers(const RamQuery *query, const Machine *machine, size_t area, uint32_t address);
void ram_query_free(RamQuery *query);

typedef struct {
    uint32_t *addresses; // in ascending order
    size_t count;
    int32_t *values; // for each address, its value at the last frame of each filter
    uint32_t *slots; // likewise its address, if it was followed between slots; otherwise NULL
    size_t searched;
    size_t *left; // after each filter
} RamResult;

// `machine` has one lane and is at power-on. The caller frees the result either way.
bool ram_search(Machine *machine, const Movie *movie, const RamQuery *query, RamResult *result, Error *error);
void ram_result_free(RamResult *result);
// Adds a symbol to `list` for each address found, named as in `known` or else by its address.
bool ram_result_symbols(const RamResult *result, ExprType type, const Symbols *known, Symbols *list,
                        Error *error);

// A range of addresses, or the name of one of the machine's areas.
bool ram_region(const Machine *machine, const ExprScope *symbols, const char *text, AddressRange *range,
                Error *error);
