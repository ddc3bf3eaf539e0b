// What search_run calls, once it has filled in the options' defaults and the key, and what the strategies
// share. The pool is bound to the problem, except for auto_search.
#pragma once

#include "search/pool.h"

// Frames without a better score, after which a beam with no other limit gives up.
enum { BEAM_PATIENCE = 3600 };

bool beam_search(const SearchProblem *problem, const SearchOptions *options, SearchResult *result,
                 Error *error);
bool explore_search(const SearchProblem *problem, const SearchOptions *options, SearchResult *result,
                    Error *error);
bool auto_search(const SearchProblem *problem, const SearchOptions *options, SearchResult *result,
                 Error *error);

// The states that a beam keeps, if the problem gives no width and there is no time limit.
uint32_t search_default_width(const SearchOptions *options);

// Puts the problem's start in every lane, and evaluates lane 0.
void search_evaluate_start(const SearchProblem *problem, Worker *worker, Evaluation *evaluation);

// The bytes that a strategy may use for all that grows. The rest is for the program, the pool and slack.
uint64_t search_budget(const SearchOptions *options);

// Keeps every so many depths, and halves their number when the log is full.
void search_log_add(SearchLog *log, const SearchProgress *progress);
