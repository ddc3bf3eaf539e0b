// The checkpoint of a search with moves: the best plans of every sweep so far, in order.
//
// The search is deterministic, so a resumed one simply starts again and is given these answers in place of
// sweeping. An answer is used only if it was to the same question. From the first that was not, the rest are
// worked out anew.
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
} Journal;

// Close it even on failure.
bool journal_open(Journal *journal, const SearchOptions *options, uint64_t fingerprint, Error *error);
void journal_close(Journal *journal);

// If the next entry answers `question`, offers its plans to the ranking and returns true.
bool journal_recall(Journal *journal, uint64_t question, ShotRanking *ranking);
// Adds an entry, and saves the journal if that is due.
bool journal_add(Journal *journal, uint64_t question, const ShotRanking *ranking, Error *error);
bool journal_save(Journal *journal, Error *error);
