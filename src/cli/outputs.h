#pragma once

#include "cli/command.h"

// Refuses an output, given as an option's value, that is a file which the call names anywhere else.
// `output` may be NULL.
bool call_check_output(const Call *call, const char *output, Error *error);
