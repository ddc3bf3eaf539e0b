// What the auto strategy has found out about a game's bytes, as text, and as fields of the profile.
#pragma once

#include "search/job.h"

// Whether a row has this finding. One that steers or marks progress anywhere makes no twins.
bool findings_hold(const SearchResult *result, uint32_t row, ByteFinding finding);
// Appends ranges such as `$10-$14, $1A`, each between two of `quote`. Returns how many of the bytes have no
// address, and so are not among them.
uint32_t findings_list(const SearchJob *job, ByteFinding finding, const char *quote, Buffer *text);

// Adds `position`, `progress` and `ignore` to the profile's file, where it lacks them and something was
// found. The old file is kept beside it. Appends the names of the new fields to `added`.
bool findings_update_profile(SearchJob *job, Buffer *added, Error *error);
