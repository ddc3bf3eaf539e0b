// A log that is written in place as it grows, so that a crash or a full disk loses no row before it.
#pragma once

#include <stdio.h>

#include "base/buffer.h"

// A zeroed one is closed.
typedef struct {
    FILE *stream;
    const char *path;
    size_t size; // of its whole lines
    int failure; // the errno of the first write that failed
} CsvLog;

// A file that is there is first kept beside it; see output_keep.
bool csv_log_open(CsvLog *log, const char *path, Buffer *warnings, Error *error);
// Writes the whole line or none of it. After one failure it writes no more.
bool csv_log_add(CsvLog *log, const Buffer *line);
// Reports any failed write. Harmless on a closed log.
bool csv_log_close(CsvLog *log, Error *error);
