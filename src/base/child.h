// Runs another program, with no shell in between, and gives it a folder to work in.
#pragma once

#include "base/buffer.h"

enum { CHILD_OUTPUT_LIMIT = 1 << 20 };

typedef struct {
    const char *const *arguments;   // the program, found on PATH, comes first; ended by NULL
    const char *const *environment; // "NAME=VALUE" on top of ours, ended by NULL; may be NULL
    const char *folder;             // NULL for ours
    double seconds;                 // it is killed after this long
} ChildRequest;

typedef struct {
    int status; // its exit code, or 128 plus the signal that ended it
    bool timed_out;
    Buffer output; // standard output and error as they came, up to CHILD_OUTPUT_LIMIT. The caller frees it
} ChildResult;

// Fails only if the program could not be started. Its standard input is empty.
bool child_run(const ChildRequest *request, ChildResult *result, Error *error);

// A new, private, empty folder. Returns its absolute path.
char *scratch_folder_new(Error *error);
// Removes the folder with all that is in it, and frees the path. Harmless on NULL.
void scratch_folder_remove(char *folder);
// Writes a file in such a folder.
bool scratch_folder_write(const char *folder, const char *name, const void *bytes, size_t size, Error *error);
