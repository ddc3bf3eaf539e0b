#include "base/path_from.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

char *path_from(const char *file, const char *path, Error *error) {
    const size_t folder = (size_t)(path_name(file) - file);
    if (strncmp(file, path, folder) == 0 && path[folder] != '/') {
        return memory_format(error, "%s", path + folder);
    }
    char *here = getcwd(NULL, 0);
    char *inside = here ? memory_format(error, "%s/", here) : NULL;
    if (!here) {
        error_set(error, "the working folder: %s", strerror(errno));
    }
    char *absolute = inside ? path_beside(inside, path, error) : NULL;
    free(inside);
    free(here);
    return absolute;
}
