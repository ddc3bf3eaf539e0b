#pragma once

#include "cli/search/search_run.h"
#include "search/improve/improve.h"

// Writes the new movie, serves --report and --verify, and says what was gained where. The job takes over the
// result's search.
Status improve_finish(SearchCommand *command, ImproveResult *result, Error *error);
