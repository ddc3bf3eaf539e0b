// One beam search along a trajectory.
#include "base/memory.h"
#include "base/random.h"
#include "search/improve/part_search.h"
#include "search/strategies.h"

// A level of the narrowest beam takes about as long as one frame for each input and this many more.
enum { LEVEL_OVERHEAD = 4 };

// A lead that lasts less long is often only that of states about to hit a wall.
enum { PEAK_FRAMES = 24 };

double part_least_seconds(const PartSearch *part, uint32_t frames) {
    return part->effort->frame_seconds * frames * (part->common_inputs + LEVEL_OVERHEAD);
}

double part_allow(const PartSearch *part, uint32_t frames, double seconds) {
    if (!effort_is_timed(part->effort)) {
        return 0;
    }
    const double least = part_least_seconds(part, frames);
    const double left = part->deadline - effort_now(part->effort);
    return MAX(MIN(MAX(seconds, least), left), LEAST_SECONDS);
}

// In whole frames, of the best state at that depth over the trajectory.
static int64_t lead_at(const ProgressHeuristic *heuristic, const SearchProgress *sample) {
    return (int64_t)heuristic->start.frame - heuristic->depth +
           (heuristic_lead(sample->score) + PROGRESS_UNIT / 4) / PROGRESS_UNIT;
}

typedef struct {
    PartSearch *part;
    const ProgressHeuristic *heuristic;
    double began;
    bool logs;
} Watcher;

// Restates a search's progress as that of the whole job.
static void watch(void *context, const SearchProgress *progress) {
    const Watcher *watcher = context;
    PartSearch *part = watcher->part;
    SearchProgress whole = *progress;
    whole.depth += part->recorder.origin + watcher->heuristic->depth;
    whole.stage %= milestone_stages(part->milestones);
    whole.score = (int32_t)(whole.depth + lead_at(watcher->heuristic, progress));
    whole.steps += part->effort->sum->steps + part->state.steps;
    whole.seconds += watcher->began;
    if (watcher->logs) {
        search_log_add(&part->effort->sum->log, &whole);
    }
    if (part->effort->options.watch) {
        part->effort->options.watch(part->effort->options.watch_context, &whole);
    }
}

static SearchProblem pose(const PartSearch *part, const WindowSearch *search) {
    const ProgressHeuristic *heuristic = &search->heuristic;
    const Trajectory *trajectory = heuristic->path->trajectory;
    SearchProblem problem = part->problem;
    problem.start = greenzone_state(part->recorder.greenzone);
    problem.start_stage = trajectory_end(&part->recorder.trajectory)->stage;
    problem.start_carried = cursor_pack(heuristic->start, problem.start_stage);
    problem.evaluator = heuristic_evaluator(heuristic);
    problem.strategy = SEARCH_BEAM;
    problem.width = search->width;
    problem.max_frames = search->frames;
    problem.coast = search->coasts ? problem.coast : 0;
    problem.reference = trajectory->inputs + heuristic->start.frame;
    problem.reference_frames = trajectory->frames - heuristic->start.frame;
    problem.fingerprint = random_mix(part->fingerprint + part->state.searches);
    return problem;
}

static uint32_t find_peak(const ProgressHeuristic *heuristic, const SearchLog *log) {
    const uint32_t span = PEAK_FRAMES / MAX(log->spacing, 1) + 1;
    int64_t highest = log->count > 0 ? MAX(lead_at(heuristic, log->samples), 0) : 0;
    uint32_t peak = 0;
    for (uint32_t first = 0; first + span < log->count; first++) {
        int64_t held = INT64_MAX;
        for (uint32_t i = first; i <= first + span; i++) {
            held = MIN(held, lead_at(heuristic, &log->samples[i]));
        }
        peak = held > highest ? log->samples[first + span / 2].depth : peak;
        highest = MAX(highest, held);
    }
    return peak;
}

bool window_search_run(PartSearch *part, WindowSearch *search, Route *route, Error *error) {
    search->heuristic.rules = &part->problem.evaluator;
    search->heuristic.depth = part->recorder.trajectory.frames;
    search->heuristic.milestones = part->milestones;
    search->heuristic.choice =
        (InputChoice){part->problem.inputs, part->problem.input_count, part->common_inputs};
    SearchProblem problem = pose(part, search);
    uint8_t *shares = memory_new(search->frames, 1, error);
    if (!shares) {
        return false;
    }
    for (uint32_t depth = 0; depth < search->frames; depth++) {
        const uint32_t frame = MIN(search->heuristic.start.frame + depth, part->best.frames - 1);
        shares[depth] = search->heuristic.rejoin_at ? SEARCH_FULL_SHARE : part->shares[frame];
    }
    problem.width_shares = shares;
    Watcher watcher = {part, &search->heuristic, effort_now(part->effort), search->is_window};
    SearchOptions options = part->effort->options;
    options.seconds = search->seconds;
    options.one_pass = true;
    options.checkpoint = search->is_window ? part->window_folder : NULL;
    options.resume = true;
    options.watch = watch;
    options.watch_context = &watcher;
    SearchResult result;
    const bool ran = search_run(&problem, &options, &result, error);
    free(shares);
    part->state.steps += result.steps;
    part->state.widest = MAX(part->state.widest, result.widest);
    effort_add(part->effort, &result);
    *route = result.route;
    search->peak = find_peak(&search->heuristic, &result.log);
    return ran;
}

bool part_play_route(PartSearch *part, const ProgressHeuristic *heuristic, const Route *route,
                     uint32_t frames, PathCursor *cursor, bool *sound, Error *error) {
    Recorder *recorder = &part->recorder;
    *sound = true;
    for (uint32_t frame = 0; frame < frames && *sound; frame++) {
        if (!recorder_step(recorder, frame < route->frames ? route->inputs[frame] : 0, error)) {
            return false;
        }
        const PathPoint *point = trajectory_end(&recorder->trajectory);
        *cursor = heuristic_follow(heuristic, *cursor, &recorder->trajectory, recorder->trajectory.frames);
        *sound = !heuristic_rejects(heuristic, *cursor, point);
        if (point->goal) {
            break;
        }
    }
    return true;
}
