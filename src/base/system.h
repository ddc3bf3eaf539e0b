// What the program asks of the computer that it runs on.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

// Seconds on a clock that never goes back.
double system_seconds(void);
// The cores that this process may use.
uint32_t system_cores(void);
uint64_t system_memory(void);
// The running program's own file. The caller frees it.
char *system_program_path(Error *error);
bool system_is_terminal(FILE *stream);
// Call it first. Streams then carry bytes as they are, and a terminal takes UTF-8 and ANSI escapes.
void system_prepare_streams(void);

// Zeroed, page-aligned memory that costs nothing until touched and really goes back when released.
void *pages_new(size_t size, Error *error);
void pages_free(void *pages, size_t size);
// Lets such pages also be run, as code that calls and is called in the System V way. False if they cannot be.
bool pages_allow_code(void *pages, size_t size);
