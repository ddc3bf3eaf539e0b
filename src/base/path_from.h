#pragma once

#include "base/error.h"

// The reverse of path_beside: how `file` should name `path`. That is short if `path` lies in or below the
// file's folder as they are spelt, and else absolute. The caller frees it.
char *path_from(const char *file, const char *path, Error *error);
