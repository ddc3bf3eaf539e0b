// A hook, found in one process and read there.
#pragma once

#include "base/process.h"
#include "workbench/live/hook.h"

enum { PROBE_MATCHES_LISTED = 100 };

typedef struct {
    const Hook *hook;
    const Process *process;
    uint64_t address;
} Probe;

typedef struct {
    bool known; // false if the memory could not be read
    int64_t integer;
    double real;
} Reading;

typedef struct {
    Reading readings[HOOK_VALUES_LIMIT];
    bool valid; // all are known, and pass the hook's test
} Sample;

typedef struct {
    uint64_t count;
    uint64_t addresses[PROBE_MATCHES_LISTED]; // the first few
} ProbeMatches;

// Looks again and again, until there are `wanted` matches, the time is up or the user interrupts.
bool probe_await(const Hook *hook, const Process *process, uint64_t wanted, double seconds,
                 ProbeMatches *matches, Error *error);

bool probe_read(const Probe *probe, Sample *sample, Error *error);
// An expression in the hook's scope, on the sample's values. `reading` is unknown if any byte was.
bool probe_evaluate(const Probe *probe, const Sample *sample, const Expr *expr, Reading *reading,
                    Error *error);
bool probe_same(const Probe *probe, const Sample *a, const Sample *b);
