#pragma once

#include "cli/search/search_run.h"
#include "search/improve/improve.h"

// Writes the new movie, serves --report and --verify, and says what was gained where.
Status improve_finish(SearchCommand *command, const ImproveResult *result, Error *error);
