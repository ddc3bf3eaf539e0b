// What the files of this folder share. They use the calls that end in A: program.manifest makes those take
// UTF-8.
#pragma once

#define WIN32_LEAN_AND_MEAN
#define NOGDI
#include <windows.h>

#include "base/error.h"

enum { PATH_BYTES = 4 * MAX_PATH };

// For a handle that children inherit.
#define INHERITED (&(SECURITY_ATTRIBUTES){sizeof(SECURITY_ATTRIBUTES), NULL, TRUE})

// The system's words for why the last call failed.
Error win32_cause(void);
DWORD win32_milliseconds(double seconds);

typedef struct {
    const char *program; // NULL to look for the line's first word on PATH
    char *line;
    char *environment; // NULL for ours
    const char *folder;
    HANDLE output; // for standard output and error; NULL for nowhere
} Launch;

// Starts a program with an empty standard input and no console, so that Ctrl-C does not reach it. Returns
// NULL if that fails, and leaves the cause to win32_cause().
HANDLE win32_launch(const Launch *launch);
// Ends the process if it still runs, closes the handle, and returns its exit code.
DWORD win32_reap(HANDLE process);
