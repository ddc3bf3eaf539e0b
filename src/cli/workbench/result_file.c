#include "cli/workbench/result_file.h"

#include "base/output.h"
#include "cli/options/game.h"

bool write_result_file(const char *path, const Buffer *contents, Error *error) {
    Buffer warnings = {0};
    const bool written = output_write(path, contents, &warnings, error);
    print_warnings(&warnings);
    buffer_free(&warnings);
    return written;
}
