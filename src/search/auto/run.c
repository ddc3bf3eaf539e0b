#include "search/auto/run.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"
#include "search/cluster.h"

enum { SLOW_FACTOR = 64, MAP_SHARE = 2 };

#define LEAST_SECONDS 1e-3 // since 0 would mean no limit

bool auto_is_past(AutoRun *run, double deadline) {
    const SearchOptions *options = run->options;
    uint64_t shared[] = {(uint64_t)((system_seconds() - run->began) * 1e9),
                         options->interrupted && options->interrupted()};
    cluster_reduce(options->cluster, shared, COUNT_OF(shared), REDUCE_MAX);
    run->now = (double)shared[0] * 1e-9;
    run->result->interrupted |= shared[1] != 0;
    return run->result->interrupted || (deadline > 0 && run->now >= deadline);
}

uint64_t auto_scale_steps(const AutoRun *run, uint64_t steps) {
    return run->options->pool->traits.slow ? steps / SLOW_FACTOR : steps;
}

uint64_t auto_map_memory(const AutoRun *run) {
    return search_budget(run->options) / MAP_SHARE;
}

void auto_report(AutoRun *run, SearchProgress part) {
    SearchProgress *progress = &run->progress;
    *progress = (SearchProgress){.depth = run->reports++, // the log is spaced by this
                                 .stage = part.stage,
                                 .score = part.score,
                                 .states = part.states,
                                 .steps = run->result->steps + part.steps,
                                 .memory = part.memory,
                                 .seconds = system_seconds() - run->began,
                                 .best_frames = progress->best_frames,
                                 .level = progress->level,
                                 .level_frames = progress->level_frames,
                                 .pass = progress->pass};
    search_log_add(&run->result->log, progress);
    progress->depth = part.depth;
    if (run->options->watch) {
        run->options->watch(run->options->watch_context, progress);
    }
}

static void add_work(SearchResult *sum, const SearchResult *part) {
    sum->steps += part->steps;
    sum->threads = part->threads;
    sum->lanes = part->lanes;
    sum->work.instructions += part->work.instructions;
    sum->work.lane_instructions += part->work.lane_instructions;
    sum->widest = MAX(sum->widest, part->widest);
    sum->state_bytes = MAX(sum->state_bytes, part->state_bytes);
    sum->narrowed |= part->narrowed;
    sum->crash = part->crash.text[0] ? part->crash : sum->crash;
}

void auto_release_pool(AutoRun *run) {
    SearchResult part = {.steps = pool_steps(run->options->pool)};
    pool_describe(run->options->pool, &part);
    pool_unbind(run->options->pool);
    add_work(run->result, &part);
}

typedef struct {
    AutoRun *run;
    BeamLimits limits;
    Error *error;
    bool failed;
} BeamWatch;

static void watch_beam(void *context, const SearchProgress *progress) {
    BeamWatch *watch = context;
    if (watch->limits.between_frames && !watch->failed) {
        watch->failed = !watch->limits.between_frames(watch->limits.context, progress->depth, watch->error);
    }
    auto_report(watch->run, *progress);
}

static bool add_blank_frames(Route *route, Error *error) {
    size_t capacity = route->frames;
    if (!memory_reserve(&route->inputs, &capacity, (size_t)route->frames + route->coast, sizeof(Input),
                        error)) {
        return false;
    }
    for (; route->coast > 0; route->coast--) {
        route->inputs[route->frames++] = 0;
    }
    return true;
}

bool auto_run_beam(AutoRun *run, const SearchProblem *problem, BeamLimits limits, BeamOutcome *outcome,
                   Error *error) {
    const SearchOptions *whole = run->options;
    BeamWatch watch = {run, limits, error, false};
    auto_is_past(run, 0);
    const SearchOptions options = {
        .pool = whole->pool,
        .memory = MAX(whole->memory - auto_map_memory(run), SEARCH_LEAST_MEMORY),
        .seconds = limits.deadline > 0 ? MAX(limits.deadline - run->now, LEAST_SECONDS) : 0,
        .one_pass = true,
        .patience = limits.patience,
        .max_steps = limits.max_steps,
        .cluster = whole->cluster,
        .interrupted = whole->interrupted,
        .watch = watch_beam,
        .watch_context = &watch};
    SearchResult part;
    const bool ran =
        search_run(problem, &options, &part, error) && !watch.failed && add_blank_frames(&part.route, error);
    add_work(run->result, &part);
    *outcome = (BeamOutcome){part.end, part.route, part.dropped, part.narrowed, part.depth};
    return ran;
}
