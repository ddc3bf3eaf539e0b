#include "workbench/live/csv_log.h"

#include <errno.h>
#include <unistd.h>

#include "base/output.h"

bool csv_log_open(CsvLog *log, const char *path, Buffer *warnings, Error *error) {
    if (!output_keep(path, warnings, error)) {
        return false;
    }
    *log = (CsvLog){.stream = fopen(path, "wb"), .path = path};
    if (!log->stream) {
        return FAIL(error, "%s: cannot write it: %s", path, strerror(errno));
    }
    setvbuf(log->stream, NULL, _IONBF, 0);
    return true;
}

bool csv_log_add(CsvLog *log, const Buffer *line) {
    if (log->failure == 0 && fwrite(line->data, 1, line->size, log->stream) == line->size) {
        log->size += line->size;
    } else if (log->failure == 0) {
        log->failure = errno;
        // Half a number would be read as another number. A device cannot be cut, and need not be.
        (void)!ftruncate(fileno(log->stream), (off_t)log->size);
    }
    return log->failure == 0;
}

bool csv_log_close(CsvLog *log, Error *error) {
    if (log->stream && fclose(log->stream) != 0 && log->failure == 0) {
        log->failure = errno;
    }
    log->stream = NULL;
    return log->failure == 0 || FAIL(error, "%s: cannot write it: %s; the rows before that are kept",
                                     log->path, strerror(log->failure));
}
