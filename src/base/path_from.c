#include "base/path_from.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/disk.h"
#include "base/file.h"
#include "base/memory.h"

char *path_from(const char *file, const char *path, Error *error) {
    const size_t folder = (size_t)(path_name(file) - file);
    if (strncmp(file, path, folder) == 0 && !disk_is_absolute(path + folder)) {
        return memory_format(error, "%s", path + folder);
    }
    if (disk_is_absolute(path)) {
        return memory_format(error, "%s", path);
    }
    char *here = disk_real_path(".");
    if (!here) {
        error_set(error, "the working folder: %s", strerror(errno));
        return NULL;
    }
    char *absolute = memory_format(error, "%s/%s", here, path);
    free(here);
    return absolute;
}
