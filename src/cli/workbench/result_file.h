#pragma once

#include "base/buffer.h"

// Writes a command's output. A different file that is there is kept beside it, with a warning that says
// where.
bool write_result_file(const char *path, const Buffer *contents, Error *error);
