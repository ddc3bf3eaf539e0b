// The parts of a search's outcome that go beyond its route: what it found out, other routes, and where it
// stuck.
#pragma once

#include "cli/search/search_run.h"

extern const Option findings_options[];

// Each of these adds lines to `text` and fields to the command's JSON.

void search_describe_findings(SearchCommand *command, Buffer *text);
// Writes them beside the output.
bool search_write_other_routes(SearchCommand *command, Buffer *text, Error *error);
// Serves --update-profile.
bool search_update_profile(SearchCommand *command, Buffer *text, Error *error);
// For a search that found no route. It writes a screenshot beside the output.
bool search_describe_stuck(SearchCommand *command, Buffer *text, Error *error);
