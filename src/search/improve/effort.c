#include "search/improve/effort.h"

#include "base/memory.h"
#include "base/system.h"
#include "search/cluster.h"

static uint64_t agree(const ImproveEffort *effort, uint64_t value) {
    return effort->options.cluster ? cluster_max(effort->options.cluster, value) : value;
}

double effort_now(const ImproveEffort *effort) {
    return (double)agree(effort, (uint64_t)((system_seconds() - effort->began) * 1e9)) * 1e-9;
}

bool effort_is_past(const ImproveEffort *effort, double deadline) {
    return effort_is_timed(effort) && effort_now(effort) >= deadline;
}

bool effort_must_stop(ImproveEffort *effort, double deadline) {
    if (agree(effort, effort->options.interrupted && effort->options.interrupted())) {
        effort->sum->end = SEARCH_INTERRUPTED;
    }
    return effort->sum->end != SEARCH_FOUND || effort_is_past(effort, deadline);
}

bool effort_run_out(ImproveEffort *effort, const Error *error) {
    effort->sum->end = SEARCH_OUT_OF_MEMORY;
    return search_note_cut_short(effort->sum, error);
}

void effort_add(ImproveEffort *effort, const SearchResult *result) {
    SearchResult *sum = effort->sum;
    sum->end = result->end == SEARCH_INTERRUPTED ? result->end : sum->end;
    sum->widest = MAX(sum->widest, result->widest);
    sum->narrowed |= result->narrowed;
    sum->threads = result->threads;
    sum->lanes = result->lanes;
    sum->crash = result->crash.text[0] != '\0' ? result->crash : sum->crash;
    sum->mishap = result->mishap.text[0] != '\0' ? result->mishap : sum->mishap;
}
