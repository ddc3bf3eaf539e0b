// One pass over a process: over all its memory, or over the candidates that an earlier pass saved.
// Memory use is the same whatever the size of the process and the number of candidates.
#pragma once

#include "workbench/live/criteria.h"
#include "workbench/live/saved.h"

enum { SCAN_LIMIT_GIB = 256, SCAN_HITS_LIMIT = 100000 };

typedef struct {
    const Process *process;
    const ScanCriteria *criteria;
    bool writable_only;
    SavedScan *from;  // NULL for a first pass
    FileWriter *to;   // begun by saved_scan_begin; may be NULL
    size_t most_hits; // to list; all are counted and saved
} ScanRequest;

typedef struct {
    uint64_t address;
    int32_t value;
    int32_t old;
} ScanHit;

typedef struct {
    uint64_t count;
    uint64_t bytes_read;
    ScanHit *hits; // the first few, by address
    size_t hit_count;
    ProcessMap map;
} ScanResult;

// Free the result even after a failure.
bool scan_run(const ScanRequest *request, ScanResult *result, Error *error);
// The same, again and again until there is a match, the time is up or the user interrupts.
bool scan_await(const ScanRequest *request, double seconds, ScanResult *result, Error *error);
void scan_result_free(ScanResult *result);

// Rests between two passes that wait for a game to load. False once system_seconds() has reached `end`, or
// the user has interrupted.
bool scan_pause(double end);

// "libgame.so+0x1A40", which holds from one launch to the next; "[heap]"; or "".
typedef struct {
    char text[320];
} ScanPlace;

ScanPlace scan_place(const ProcessMap *map, uint64_t address);
