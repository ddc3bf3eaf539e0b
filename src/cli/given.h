#pragma once

#include "cli/command.h"

// The first option of the table that the call gives, for refusing those that would do nothing; NULL if none.
const Option *call_first_given(const Call *call, const Option *table);
