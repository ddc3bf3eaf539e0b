// A task's search, with care for its key: it is inferred if the profile has no `state`, and checked if it
// leaves anything out.
#pragma once

#include "search/learn/key_audit.h"
#include "search/task.h"

typedef struct {
    uint32_t inferred_bytes; // how many the inferred key leaves out; 0 if none was used
    bool would_be_shortest;  // had the key been beyond doubt
    KeyAudit audit;
} KeyReport;

// In place of search_run. Without `infers` the key is the profile's own. A result is never called the
// shortest under a key that was inferred, or that was seen to merge states which differ.
bool keyed_search_run(const SearchTask *task, const SearchOptions *options, bool infers, SearchResult *result,
                      KeyReport *report, Error *error);
