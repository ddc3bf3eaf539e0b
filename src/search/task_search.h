// A task's search, with care for its key: it is inferred if the profile has no `state`, and checked if it
// leaves anything out.
#pragma once

#include "search/learn/key_audit.h"
#include "search/task.h"

typedef struct {
    uint32_t inferred_bytes; // how many the inferred key leaves out; 0 if none was used
    bool has_registers;      // it is the full key
    bool would_be_shortest;  // had the key been beyond doubt
    KeyAudit audit;
} KeyReport;

// In place of search_run. A result is called the shortest only under the full key, which has all that can
// change later play, or under the profile's `state`; and never under a key that was seen to merge states
// which differ. An exhaustive search uses the full key. So does a second search, if the first one said that
// there is no route, or dropped no state and did not infer its key.
bool task_search(const SearchTask *task, const SearchOptions *options, bool infers, SearchResult *result,
                 KeyReport *report, Error *error);
