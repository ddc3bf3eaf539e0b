#include "base/child.h"

#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)place;
    // On Windows, remove() takes only files.
    (void)(type == FTW_DP ? rmdir(path) : remove(path));
    return 0;
}

void scratch_folder_remove(char *folder) {
    if (folder) {
        nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    }
    free(folder);
}

bool scratch_folder_write(const char *folder, const char *name, const void *bytes, size_t size,
                          Error *error) {
    char *path = memory_format(error, "%s/%s", folder, name);
    const bool written = path && file_write(path, bytes, size, error);
    free(path);
    return written;
}
