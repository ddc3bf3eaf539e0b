#include "base/child.h"

#include <stdlib.h>

#include "base/disk.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"

void scratch_folder_remove(char *folder) {
    if (folder) {
        disk_remove_folder(folder);
    }
    interrupt_drop_undo(folder);
    free(folder);
}

bool scratch_folder_write(const char *folder, const char *name, const void *bytes, size_t size,
                          Error *error) {
    char *path = memory_format(error, "%s/%s", folder, name);
    const bool written = path && file_write(path, bytes, size, error);
    free(path);
    return written;
}
