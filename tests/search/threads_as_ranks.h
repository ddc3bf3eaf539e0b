// Runs a search on several ranks that are threads of this process, so that it can be tested without MPI.
#pragma once

#include "search/search.h"

// Fills the first rank's result, and checks that all ranks have the same route. One rank is a plain search.
bool search_on_ranks(const SearchProblem *problem, SearchOptions options, uint32_t ranks,
                     SearchResult *result, Error *error);

void assert_same_route(const Route *a, const Route *b);
