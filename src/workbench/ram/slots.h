// A RAM search for a value that belongs to an object, which the game moves between the slots of a table.
#pragma once

#include "workbench/ram/ram_search.h"

enum { SLOTS_LIMIT = 64 };

typedef struct {
    uint32_t count;
    uint32_t stride; // from one slot to the next, in bytes
} SlotTable;

// Finds the tables in which some slot passes each filter, where `old` is from a slot that passed the filter
// before. The result's addresses are the lowest slots that were used. Otherwise it is as ram_search.
bool ram_search_slots(Machine *machine, const Movie *movie, const RamQuery *query, SlotTable table,
                      RamResult *result, Error *error);
