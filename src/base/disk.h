// The calls on files that differ between systems. Those that fail set errno.
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef enum { DISK_NOTHING, DISK_FILE, DISK_FOLDER, DISK_DEVICE } DiskKind;

// The characters that may stand between the parts of a path.
extern const char disk_separators[];
// The device that swallows what is written to it.
extern const char disk_nowhere[];
bool disk_is_absolute(const char *path);

// These three follow links.
DiskKind disk_kind(const char *path);
bool disk_same_file(const char *one, const char *other);
char *disk_real_path(const char *path); // absolute; the caller frees it

// Opens a file for writing, such that it can be removed while it is still open.
FILE *disk_create(const char *path);

// Removes a folder with all that is in it, as far as it can. It follows no links. `path` is a
// string, typed so that this can serve as an InterruptUndo.
void disk_remove_folder(const void *path);

bool disk_make_folder(const char *path);
// Returns when what has been flushed is on the disk.
bool disk_sync(FILE *stream);
// Renames in one step, over any file of the new name.
bool disk_replace(const char *from, const char *to);
