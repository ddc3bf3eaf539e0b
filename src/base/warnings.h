// Things that the user should know but that stop nothing. The library collects them, one a line, in a
// Buffer that the command line prints.
#pragma once

#include "base/buffer.h"

// `place` is what the warning is about, usually a file.
void warnings_add(Buffer *warnings, const char *place, const char *format, ...) PRINTF_LIKE(3, 4);
