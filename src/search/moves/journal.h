// The checkpoint of a search with moves: the best plans of every sweep so far, in order.
//
// The search is deterministic, so a resumed one simply starts again and is given these answers in place of
// sweeping. An answer is used only if it was to the same question, and still plays as it says
// (planner_recall). From the first that is not used, the rest are worked out anew.
#pragma once

#include "search/checkpoint.h"
#include "search/moves/plan.h"
#include "search/search.h"

typedef struct {
    CheckpointName name; // with no folder, the journal keeps nothing
    CheckpointClock clock;
    Buffer entries;
    size_t next; // the entry to be recalled next
    bool resumed;
    SearchResult *result; // is told of a save that failed
} Journal;

// Close it even on failure.
bool journal_open(Journal *journal, const SearchOptions *options, uint64_t fingerprint, SearchResult *result,
                  Error *error);
void journal_close(Journal *journal);

// If the next entry answers `question`, offers its plans to the ranking and returns true.
bool journal_peek(const Journal *journal, uint64_t question, ShotRanking *ranking);
// Goes on to the entry after it.
void journal_accept(Journal *journal);
// Forgets that entry and all after it, and tells the result so.
void journal_reject(Journal *journal);
// Adds an entry, and saves the journal if that is due.
bool journal_add(Journal *journal, uint64_t question, const ShotRanking *ranking, Error *error);
void journal_save(Journal *journal);
