#include "base/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/disk.h"
#include "base/memory.h"

bool folder_create(const char *path, Error *error) {
    char *parent = memory_format(error, "%s", path);
    if (!parent) {
        return false;
    }
    // A parent that cannot be made shows in the failure of the last step.
    for (char *slash = parent; (slash = strpbrk(slash, disk_separators)); slash++) {
        *slash = '\0';
        disk_make_folder(parent);
        *slash = '/';
    }
    free(parent);
    if (disk_make_folder(path)) {
        return true;
    }
    const int cause = errno;
    if (disk_kind(path) == DISK_FOLDER) {
        return true;
    }
    return FAIL(error, "%s: cannot make this folder: %s", path, strerror(cause));
}
