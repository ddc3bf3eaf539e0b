// Another process's memory, read while it runs. Nothing here attaches to it, stops it or writes to it.
// Only Linux can do this; elsewhere process_open and process_launch say so.
#pragma once

#include "base/buffer.h"

enum { PROCESS_PAGE = 4096 }; // every page size is a multiple of this

typedef struct {
    int32_t id;
    uint64_t started; // tells it from a later process with the same id
} Process;

typedef struct {
    uint64_t start;
    uint64_t end;
    const char *name;     // of the program or library, or "[heap]" and the like; "" if it has none
    uint64_t module_base; // where the first mapping of that name starts
    bool writable;
} ProcessRegion;

// The readable mappings, by address.
typedef struct {
    ProcessRegion *regions;
    size_t count;
    Buffer text;
} ProcessMap;

bool process_open(Process *process, int32_t id, Error *error);
// Starts a program as a child, which the system lets us read. It outlives us, and prints to standard error.
bool process_launch(Process *process, char *const *words, size_t count, Error *error);
bool process_running(const Process *process);

// Reads up to the first page that cannot be read, which is no failure: `got` says how far it came.
// It fails when the process has gone or may not be read.
bool process_read(const Process *process, uint64_t address, void *bytes, size_t size, size_t *got,
                  Error *error);

bool process_map(const Process *process, ProcessMap *map, Error *error);
void process_map_free(ProcessMap *map);
