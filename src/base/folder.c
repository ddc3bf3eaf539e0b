#include "base/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"

static bool make_one(const char *path) {
#ifdef _WIN32
    return mkdir(path) == 0;
#else
    return mkdir(path, 0777) == 0;
#endif
}

bool folder_create(const char *path, Error *error) {
    char *parent = memory_format(error, "%s", path);
    if (!parent) {
        return false;
    }
    // A parent that cannot be made shows in the failure of the last step.
    for (char *slash = strchr(parent, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        make_one(parent);
        *slash = '/';
    }
    free(parent);
    if (make_one(path)) {
        return true;
    }
    const int cause = errno;
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        return true;
    }
    return FAIL(error, "%s: cannot make this folder: %s", path, strerror(cause));
}
