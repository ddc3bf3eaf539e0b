// One search of `improve`, and the clock that they all go by.
#include "base/memory.h"
#include "base/random.h"
#include "base/system.h"
#include "search/cluster.h"
#include "search/improve/improver.h"
#include "search/strategies.h"

// A level of the narrowest beam takes about as long as one frame for each input and this many more.
enum { LEVEL_OVERHEAD = 4 };

// A lead that lasts less long is often only that of states about to hit a wall.
enum { PEAK_FRAMES = 24 };

#define LEAST_SECONDS 1e-3

static uint64_t agree(const Improver *improver, uint64_t value) {
    return improver->options->cluster ? cluster_max(improver->options->cluster, value) : value;
}

double improver_now(const Improver *improver) {
    return (double)agree(improver, (uint64_t)((system_seconds() - improver->began) * 1e9)) * 1e-9;
}

bool improver_is_timed(const Improver *improver) {
    return improver->options->seconds > 0;
}

bool improver_must_stop(Improver *improver) {
    const SearchOptions *options = improver->options;
    if (agree(improver, options->interrupted && options->interrupted())) {
        improver->result->search.end = SEARCH_INTERRUPTED;
    }
    return improver->result->search.end == SEARCH_INTERRUPTED ||
           (improver_is_timed(improver) && improver_now(improver) >= improver->deadline);
}

double improver_allow(const Improver *improver, uint32_t frames, double seconds) {
    if (!improver_is_timed(improver)) {
        return 0;
    }
    const double least = improver->frame_seconds * frames * (improver->problem->input_count + LEVEL_OVERHEAD);
    const double left = improver->deadline - improver_now(improver);
    return MAX(MIN(MAX(seconds, least), left), LEAST_SECONDS);
}

typedef struct {
    Improver *improver;
    const Follower *follower;
    double began;
    bool logs;
} Watcher;

// Restates a search's progress as that of the whole job.
static void watch(void *context, const SearchProgress *progress) {
    const Watcher *watcher = context;
    Improver *improver = watcher->improver;
    SearchProgress whole = *progress;
    whole.depth += watcher->follower->depth;
    whole.score = (int32_t)(follower_progress(watcher->follower, progress->score) / GUIDE_UNIT);
    whole.steps += improver->standing.steps;
    whole.seconds += watcher->began;
    if (watcher->logs) {
        search_log_add(&improver->result->search.log, &whole);
    }
    if (improver->options->watch) {
        improver->options->watch(improver->options->watch_context, &whole);
    }
}

static void add_up(Improver *improver, const SearchResult *part) {
    SearchResult *sum = &improver->result->search;
    improver->standing.steps += part->steps;
    improver->standing.widest = MAX(improver->standing.widest, part->widest);
    sum->end = part->end == SEARCH_INTERRUPTED ? part->end : sum->end;
    sum->widest = MAX(sum->widest, part->widest);
    sum->narrowed |= part->narrowed;
    sum->threads = part->threads;
    sum->lanes = part->lanes;
    sum->crash = part->crash.text[0] != '\0' ? part->crash : sum->crash;
}

static SearchProblem pose(const Improver *improver, const Foray *foray) {
    const Follower *follower = &foray->follower;
    const Line *line = follower->guide->line;
    SearchProblem problem = *improver->problem;
    problem.start = improver->state;
    problem.start_stage = line_end(&improver->deck.line)->stage;
    problem.start_carried = track_pack(follower->start);
    problem.evaluator = follower_evaluator(follower);
    problem.strategy = SEARCH_BEAM;
    problem.width = foray->width;
    problem.max_frames = foray->frames;
    problem.coast = foray->coasts ? problem.coast : 0;
    problem.reference = line->inputs + follower->start.frame;
    problem.reference_frames = line->frames - follower->start.frame;
    problem.fingerprint = random_mix(improver->fingerprint + improver->standing.searches);
    return problem;
}

// In whole frames, of the best state at that depth over the line.
static int64_t lead_at(const Follower *follower, const SearchProgress *sample) {
    const uint32_t frame = MIN(follower->depth + sample->depth, follower->guide->line->frames);
    return (follower_progress(follower, sample->score) - guide_progress_at(follower->guide, frame)) /
           GUIDE_UNIT;
}

static uint32_t find_peak(const Follower *follower, const SearchLog *log) {
    const uint32_t span = PEAK_FRAMES / MAX(log->spacing, 1) + 1;
    int64_t highest = log->count > 0 ? MAX(lead_at(follower, log->samples), 0) : 0;
    uint32_t peak = 0;
    for (uint32_t first = 0; first + span < log->count; first++) {
        int64_t held = INT64_MAX;
        for (uint32_t i = first; i <= first + span; i++) {
            held = MIN(held, lead_at(follower, &log->samples[i]));
        }
        peak = held > highest ? log->samples[first + span / 2].depth : peak;
        highest = MAX(highest, held);
    }
    return peak;
}

bool foray_run(Improver *improver, Foray *foray, Route *route, Error *error) {
    foray->follower.rules = &improver->problem->evaluator;
    foray->follower.depth = improver->deck.line.frames;
    batch_get(&improver->deck.machine->batch, 0, improver->state);
    const SearchProblem problem = pose(improver, foray);
    Watcher watcher = {improver, &foray->follower, improver_now(improver), foray->is_window};
    SearchOptions options = *improver->options;
    options.seconds = foray->seconds;
    options.one_pass = true;
    options.checkpoint = foray->is_window ? improver->window_folder : NULL;
    options.resume = true;
    options.watch = watch;
    options.watch_context = &watcher;
    SearchResult result;
    const bool ran = search_run(&problem, &options, &result, error);
    add_up(improver, &result);
    *route = result.route;
    foray->peak = find_peak(&foray->follower, &result.log);
    return ran;
}

bool foray_play(Improver *improver, const Follower *follower, const Route *route, uint32_t frames,
                Track *track, bool *sound, Error *error) {
    Deck *deck = &improver->deck;
    *sound = true;
    for (uint32_t frame = 0; frame < frames && *sound; frame++) {
        if (!deck_step(deck, frame < route->frames ? route->inputs[frame] : 0, error)) {
            return false;
        }
        const Point *point = line_end(&deck->line);
        *track = follower_track(follower, *track, point, deck->line.frames);
        *sound = !follower_rejects(follower, *track, point);
        if (point->goal && !follower->past_goal) {
            break;
        }
    }
    return true;
}
