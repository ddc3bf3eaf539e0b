#include "cli/options/process.h"

#include <inttypes.h>
#include <stdio.h>

enum { WAIT_FOR_LAUNCH = 60 };

const Option process_options[] = {
    {"pid", "N", "the process to read", 'p'},
    {"wait", "TIME",
     "keep looking for a first match this long (default 0; 60s in a program that scan starts)", 0},
    {"limit", "N", "list this many matches (default 20; with --json, 10000), or watch for this many rows", 0},
    {0},
};

bool call_open_process(const Call *call, Process *process, double *wait, Error *error) {
    int64_t id = 0;
    *wait = call->word_count > 0 ? WAIT_FOR_LAUNCH : 0;
    if (!call_seconds(call, "wait", wait, error) || !call_integer(call, "pid", 1, INT32_MAX, &id, error)) {
        return false;
    }
    if (id > 0 && call->word_count > 0) {
        return FAIL(error, "with --pid, '%s' cannot be a program to start; quote a pattern as one word",
                    call->words[0]);
    }
    if (id > 0) {
        return process_open(process, (int32_t)id, error);
    }
    if (call->word_count == 0) {
        return FAIL(error, "give --pid, which `pidof NAME` tells, or a program to start after --");
    }
    if (!process_launch(process, call->words, call->word_count, error)) {
        return false;
    }
    fprintf(stderr, "started %s as process %" PRId32 "\n", call->words[0], process->id);
    return true;
}
