// Gets the draft through a part whose start has changed.
#include "base/memory.h"
#include "search/improve/improver.h"

enum {
    CHEAP_WAIT = 2, // a repair is unlikely to lose less
    REPAIR_ATTEMPTS = 2,
    REPAIRS_A_PART = 8, // each gets this share of the part's time at first
    RETRY_GROWTH = 4,
};

// Follows the best movie through the part, and ends by frame `latest`.
static bool repair(Improver *improver, uint32_t number, Rejoin join, uint32_t latest, double deadline,
                   bool *joined, Error *error) {
    MoviePart *part = &improver->parts[number];
    const uint32_t begin = draft_begin(improver, number);
    const uint32_t best = best_begin(improver, number);
    PartProblem problem;
    Trajectory guide = {0};
    join.trajectory = &guide;
    join.most_frames = latest - MIN(begin, latest);
    bool done = part_problem_open(&problem, improver, number, error);
    problem.search.deadline = deadline;
    done =
        done &&
        trajectory_record(&guide, &improver->best, best, part->best_end - best, &problem.evaluator, error) &&
        part_rejoin(&problem.search, &join, joined, error);
    if (done && *joined) {
        const Trajectory *repaired = &problem.search.recorder.trajectory;
        part->draft_end = begin + repaired->frames;
        done =
            draft_splice(improver, begin, improver->draft_frames, repaired->inputs, repaired->frames,
                         error) &&
            draft_splice(improver, part->draft_end, part->draft_end, improver->best.inputs + part->best_end,
                         improver->best.frames - part->best_end, error);
    }
    part_close(&problem.search);
    trajectory_free(&guide);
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

bool join_part(Improver *improver, uint32_t part, double seconds, RestState *how, Error *error) {
    *how = REST_IN_SYNC;
    if (draft_is_in_sync(improver, part)) {
        return true;
    }
    ImproveEffort *effort = &improver->effort;
    const WaitChoice wait = waits_find_longer(improver, part);
    const uint32_t attempts = !wait.found ? REPAIR_ATTEMPTS : wait.shift > CHEAP_WAIT;
    bool joined = false;
    for (uint32_t attempt = 1; attempt <= attempts && !joined; attempt++) {
        // With no wait to fall back on, the whole lead is at stake.
        const double share = seconds / REPAIRS_A_PART * (attempt > 1 ? RETRY_GROWTH : 1);
        const double deadline =
            MIN(effort_now(effort) + share * REPAIRS_A_PART / (wait.found ? 2 : 1), improver->deadline);
        const uint32_t latest = wait.found ? wait.end - 1 : draft_latest_end(improver, part);
        if (!effort_must_stop(effort, deadline) &&
            !repair(improver, part, (Rejoin){.repairs = attempt, .seconds = share}, latest, deadline, &joined,
                    error)) {
            return false;
        }
    }
    *how = joined ? REST_REPAIRED : wait.found ? REST_DELAYED : REST_OUT_OF_SYNC;
    return *how != REST_DELAYED || waits_apply(improver, &wait, error);
}
