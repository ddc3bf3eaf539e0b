// Gets the draft through a part whose start has changed.
#include "base/memory.h"
#include "search/improve/improver.h"

enum {
    CHEAP_WAIT = 2, // a repair is unlikely to lose less
    COSTLY_WAIT = 32,
    REPAIRS_A_PART = 8, // each gets this share of an attempt's time
};

// When much is at stake, these are tried in turn: each style narrow, then one wide, and then a free search.
static const struct {
    uint32_t repairs; // as in Rejoin
    double share;     // of the part's time
} attempts[] = {{1, 1}, {2, 1}, {3, 1}, {2, 2}, {0, 2}};

// Puts a new way through the part in the draft, and the rest of the best movie after it.
static bool take_way(Improver *improver, uint32_t number, const Trajectory *way, Error *error) {
    MoviePart *part = &improver->parts[number];
    const uint32_t begin = draft_begin(improver, number);
    part->draft_end = begin + way->frames;
    return draft_splice(improver, begin, improver->draft_frames, way->inputs, way->frames, error) &&
           draft_splice(improver, part->draft_end, part->draft_end, improver->best.inputs + part->best_end,
                        improver->best.frames - part->best_end, error);
}

static bool follow_best(Improver *improver, uint32_t number, PartProblem *problem, Rejoin join, bool *joined,
                        Error *error) {
    const uint32_t best = best_begin(improver, number);
    Trajectory guide = {0};
    join.trajectory = &guide;
    const bool done =
        trajectory_record(&guide, &improver->best, best, improver->parts[number].best_end - best,
                          &problem->evaluator, error) &&
        part_rejoin(&problem->search, &join, joined, error);
    trajectory_free(&guide);
    return done;
}

// Forgets the best movie, and looks for any way through.
static bool find_any_way(PartSearch *search, uint32_t usual_frames, Rejoin join, bool *joined, Error *error) {
    const double seconds = search->deadline - effort_now(search->effort);
    const bool done = !part_can_search_freely(search, usual_frames, seconds) ||
                      part_search_freely(search, join.most_frames, seconds, error);
    const Trajectory *way = &search->recorder.trajectory;
    *joined = trajectory_end(way)->goal && way->frames <= join.most_frames;
    return done;
}

// Gets through the part by frame `latest`: along the best movie if the join has repairs, and otherwise
// freely.
static bool repair(Improver *improver, uint32_t number, Rejoin join, uint32_t latest, double deadline,
                   bool *joined, Error *error) {
    const uint32_t usual_frames = improver->parts[number].best_end - best_begin(improver, number);
    PartProblem problem;
    join.most_frames = latest - MIN(draft_begin(improver, number), latest);
    bool done = part_problem_open(&problem, improver, number, error);
    problem.search.deadline = deadline;
    done = done && (join.repairs > 0 ? follow_best(improver, number, &problem, join, joined, error)
                                     : find_any_way(&problem.search, usual_frames, join, joined, error));
    done = done && (!*joined || take_way(improver, number, &problem.search.recorder.trajectory, error));
    part_close(&problem.search);
    return done && greenzone_load(improver->greenzone, improver->draft, improver->draft_frames, error);
}

// The frame at which a movie passes a milestone of the part.
static uint32_t frame_of(const Improver *improver, Greenzone *movie, uint32_t begin, uint32_t first,
                         uint32_t milestone) {
    const Milestone *milestones = improver->result->milestones.items;
    greenzone_seek(movie, begin);
    for (uint32_t passed = first; movie->at < movie->frames; greenzone_seek(movie, movie->at + 1)) {
        passed = milestones_advance(milestones, milestone + 1, passed, &movie->worker.machine->batch, 0);
        if (passed > milestone) {
            break;
        }
    }
    return movie->at;
}

bool join_fall_back(Improver *improver, uint32_t number, bool keeps_start, Error *error) {
    const MoviePart *part = &improver->parts[number];
    const Milestone *milestones = improver->result->milestones.items;
    uint32_t own = draft_begin(improver, number);
    uint32_t best = best_begin(improver, number);
    uint32_t end = part->end;
    while (end > part->first && milestones[end - 1].frame == milestones[part->end - 1].frame) {
        end--;
    }
    if (keeps_start && end > part->first) {
        own = frame_of(improver, improver->greenzone, own, part->first, end - 1);
        best = frame_of(improver, &improver->best, best, part->first, end - 1);
    }
    return draft_splice(improver, own, improver->draft_frames, improver->best.inputs + best,
                        improver->best.frames - best, error);
}

bool join_part(Improver *improver, uint32_t part, JoinTime time, RestState *how, Error *error) {
    *how = REST_IN_SYNC;
    if (draft_is_in_sync(improver, part)) {
        return true;
    }
    ImproveEffort *effort = &improver->effort;
    const WaitChoice wait = waits_find_longer(improver, part);
    const size_t most = effort_is_timed(effort) && !time.is_hasty ? COUNT_OF(attempts) : REPAIR_STYLES;
    const size_t count = !wait.found || wait.shift > COSTLY_WAIT ? most : wait.shift > CHEAP_WAIT;
    const uint32_t latest = wait.found ? wait.end - 1 : draft_latest_end(improver, part);
    bool joined = false;
    for (size_t i = 0; i < count && !joined; i++) {
        const double deadline =
            MIN(effort_now(effort) + time.seconds * attempts[i].share / (wait.found ? 2 : 1), time.deadline);
        const Rejoin join = {.repairs = attempts[i].repairs,
                             .seconds = time.seconds * attempts[i].share / REPAIRS_A_PART,
                             .is_narrow = i < REPAIR_STYLES && count > 1};
        if (!effort_must_stop(effort, deadline) &&
            !repair(improver, part, join, latest, deadline, &joined, error)) {
            return false;
        }
    }
    *how = joined ? REST_REPAIRED : wait.found ? REST_DELAYED : REST_OUT_OF_SYNC;
    return *how != REST_DELAYED || waits_apply(improver, &wait, error);
}
