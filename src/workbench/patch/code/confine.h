// A recipe is often a stranger's, and its output is often shared. So its code may copy nothing private into
// that output: no file from outside the recipe's folder, and no environment variable.
#pragma once

#include "base/error.h"

// `list` is the rule for make that an assembler wrote while it ran in `folder`. Every file in it must lie in
// `scratch`, or in `folder` and not be hidden.
bool confine_check_includes(const char *list, const char *folder, const char *scratch, Error *error);

// For a ChildRequest: "NAME=" for each variable that a program can start without. The caller frees it, once.
const char **confine_blank_environment(Error *error);
