#include "search/improve/effort.h"

#include "base/memory.h"
#include "base/system.h"
#include "search/cluster.h"

static uint64_t agree(const ImproveEffort *effort, uint64_t value) {
    return effort->options.cluster ? cluster_max(effort->options.cluster, value) : value;
}

// Ranks that went by different times would part ways.
static double agree_on_seconds(const ImproveEffort *effort, double seconds) {
    return (double)agree(effort, (uint64_t)(seconds * 1e6)) * 1e-6;
}

ImproveEffort effort_begin(SearchOptions options, SearchResult *sum) {
    ImproveEffort effort = {.options = options, .sum = sum, .began = system_seconds()};
    effort.options.seconds =
        options.seconds > 0 ? agree_on_seconds(&effort, MAX(options.seconds, LEAST_SECONDS)) : 0;
    return effort;
}

double effort_now(const ImproveEffort *effort) {
    return agree_on_seconds(effort, system_seconds() - effort->began);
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
    if (effort->options.cluster && effort->options.cluster->ranks > 1) {
        return false;
    }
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

bool effort_find_checkpoint(const ImproveEffort *effort, const CheckpointName *name, bool *present,
                            Error *error) {
    if (!checkpoint_prepare(name, effort->options.resume, present, error)) {
        return false;
    }
    return agree(effort, *present) == *present ||
           FAIL(error, "%s: only some ranks can see the checkpoint; put it on a disk that they share",
                name->folder);
}

bool effort_write_checkpoint(const ImproveEffort *effort, bool (*write)(const void *context, Error *error),
                             const void *context, Error *error) {
    const Cluster *cluster = effort->options.cluster;
    agree(effort, 0); // no rank is still reading
    const bool written = (cluster && cluster->rank > 0) || write(context, error);
    agree(effort, 0);
    return written;
}
