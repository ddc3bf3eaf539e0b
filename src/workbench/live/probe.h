// A hook, found in one process and read there.
#pragma once

#include "base/process.h"
#include "workbench/live/hook.h"

enum { PROBE_MATCHES_LISTED = 100 };

typedef struct {
    const Hook *hook;
    const Process *process;
    uint64_t address;
} HookProbe;

typedef struct {
    bool known; // false if the memory could not be read
    int64_t integer;
    double real;
} HookReading;

typedef struct {
    HookReading readings[HOOK_VALUES_LIMIT];
    bool valid; // all are known, and pass the hook's test
} HookSample;

typedef struct {
    uint64_t count;
    uint64_t addresses[PROBE_MATCHES_LISTED]; // the first few
} ProbeMatches;

// Looks again and again, until there are `wanted` matches, the time is up or the user interrupts.
bool probe_await(const Hook *hook, const Process *process, uint64_t wanted, double seconds,
                 ProbeMatches *matches, Error *error);

bool probe_read(const HookProbe *probe, HookSample *sample, Error *error);
// An expression in the hook's scope, on the sample's values. `reading` is unknown if any byte was.
bool probe_evaluate(const HookProbe *probe, const HookSample *sample, const Expr *expr, HookReading *reading,
                    Error *error);
bool probe_same(const HookProbe *probe, const HookSample *a, const HookSample *b);
