// What `improve` finds out about the old movie before it searches.
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "search/improve/improver.h"

enum {
    SHORTEST_PART = 40,
    SHORTEST_LAST_PART = 64, // up to the last input
    GREENZONE_SHARE = 32,    // of the memory
    // The most that is held for each frame: of the movie in all its copies, and of the longest part.
    MOVIE_BYTES = 64,
    PART_BYTES = 200,
    FREE_SHARE = 16, // of the memory: the search leaves that much unused anyway
    REPLAYS = 8,     // of the whole movie, that even the shortest job takes
    GOAL_ONLY_REPLAYS = 4,
    CLOSING_REPLAYS = 3, // of those, the ones after the search
    CHECK_EVERY = 1024,  // frames
};

static uint32_t start_frames(const Improver *improver) {
    return (uint32_t)improver->job->game->movie.frames;
}

// Takes the movie's own memory from that of the searches.
static bool reserve_memory(Improver *improver, uint32_t longest_part, Error *error) {
    const uint64_t memory = improver->job->options.memory;
    const uint64_t own = improver->job->whole.frames * MOVIE_BYTES + (uint64_t)longest_part * PART_BYTES;
    const uint64_t taken = own > memory / FREE_SHARE ? own : 0;
    improver->effort.options.memory = memory - MIN(taken, memory);
    return improver->effort.options.memory >= SEARCH_LEAST_MEMORY ||
           FAIL(error, "--memory: a movie of %zu frames needs at least %lluM", improver->job->whole.frames,
                (unsigned long long)((own + SEARCH_LEAST_MEMORY) >> 20) + 1);
}

static bool fail_for_time(const Improver *improver, double seconds, Error *error) {
    return FAIL(error, "--time: this movie needs at least %.0fs, to play it and to check the result%s",
                ceil(seconds),
                improver->result->has_goal && !improver->settings->goal_only
                    ? "; with --goal-only, nothing after the goal is played"
                    : "");
}

// Judges by the frames that have been played so far.
static bool check_time(Improver *improver, uint32_t frames, Error *error) {
    ImproveEffort *effort = &improver->effort;
    effort->frame_seconds = effort_now(effort) / MAX(improver->best.at, 1U);
    const double needed =
        effort->frame_seconds * frames * (improver->result->cuts_rest ? GOAL_ONLY_REPLAYS : REPLAYS);
    return !effort_is_timed(effort) || needed <= effort->options.seconds ||
           fail_for_time(improver, needed + improver->job->options.seconds - effort->options.seconds, error);
}

bool improver_load_old(Improver *improver, Error *error) {
    const uint32_t frames = improver->old_frames + improver->padding;
    Input *inputs = memory_new(frames, sizeof *inputs, error);
    if (inputs && improver->old_frames > 0) {
        memcpy(inputs, improver->old, improver->old_frames * sizeof *inputs);
    }
    const bool loaded = inputs && greenzone_load(&improver->best, inputs, frames, error);
    free(inputs);
    return loaded;
}

// Sets `*goal` to the frames that it takes, if there is a goal.
static bool play_old(Improver *improver, uint32_t *goal, Error *error) {
    ImproveResult *result = improver->result;
    Greenzone *best = &improver->best;
    Evaluation evaluation = {.active = 1};
    bool done = worker_bind(&best->worker, &improver->job->task.problem.evaluator, NULL, error);
    while (done && best->at < best->frames && !(*goal > 0 && result->cuts_rest)) {
        const bool seeks_goal = result->has_goal && *goal == 0;
        evaluation.depth = best->at + 1;
        done = greenzone_step(best, best->inputs[best->at], &evaluation, error);
        *goal = seeks_goal && evaluation.goal ? best->at : *goal;
        result->old_failure =
            seeks_goal && evaluation.failed && !result->old_failure ? best->at : result->old_failure;
        if (done && machine_failure(best->worker.machine)) {
            done = FAIL(error, "the core died on the movie: %s", machine_failure(best->worker.machine));
        }
        done = done && (best->at % CHECK_EVERY != 0 ||
                        check_time(improver, result->cuts_rest ? best->at : best->frames, error));
    }
    worker_unbind(&best->worker);
    return done && check_time(improver, best->at, error);
}

static bool check_goal(const Improver *improver, uint32_t goal, Error *error) {
    if (goal == 0) {
        return FAIL(error,
                    "the movie never reaches the profile's goal, not even in %u blank frames after its end; "
                    "`frameshave play --watch` shows what it does",
                    improver->padding);
    }
    return goal > improver->settings->from ||
           FAIL(error, "the movie reaches the goal at frame %u, before frame %u, where the search begins",
                start_frames(improver) + goal - 1, start_frames(improver) + improver->settings->from);
}

static bool is_too_late(void *context) {
    Improver *improver = context;
    return effort_must_stop(&improver->effort, improver->deadline);
}

static bool find_milestones(Improver *improver, Error *error) {
    const SearchTask *task = &improver->job->task;
    const AddressRanges ranges = task->profile->ignore;
    uint8_t *ignored = memory_new(task->machine->batch.size, 1, error);
    for (size_t i = 0; ignored && i < ranges.count; i++) {
        for (uint64_t address = ranges.items[i].first; address <= ranges.items[i].last; address++) {
            ignored[machine_row(task->machine, (uint32_t)address)] = true; // the task has checked it
        }
    }
    // What a program skips in a search leaves other bytes than in a replay. Only its `state` is sure to be
    // play.
    for (uint32_t row = 0; ignored && task->profile->program && row < task->machine->batch.size; row++) {
        ignored[row] |= task->roles[row] == ROLE_HIDDEN;
    }
    // The stage must have room for the place too, and for the profile's own stages.
    const MilestoneQuery query = {.spec = &task->game->spec,
                                  .greenzone = &improver->best,
                                  .lanes = task->workspace->pool.workers,
                                  .ignored = ignored,
                                  .limit =
                                      MAX(MILESTONE_LIMIT / (uint32_t)task->profile->stage_count, 2U) - 2,
                                  .must_stop = is_too_late,
                                  .context = improver};
    const bool found = ignored && milestones_find(&query, &improver->result->milestones, error);
    free(ignored);
    if (found && is_too_late(improver)) {
        return effort_was_interrupted(&improver->effort)
                   ? FAIL(error, "it was interrupted before the search began")
                   : fail_for_time(improver, 2 * improver->job->options.seconds, error);
    }
    return found;
}

// Other shots pocket other balls, and fewer of them are played. So up to the goal, only the goal counts.
static void drop_milestones_before(Milestones *milestones, uint32_t goal) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < milestones->count; i++) {
        milestones->items[kept] = milestones->items[i];
        kept += milestones->items[i].frame > goal;
    }
    milestones->count = kept;
}

static void add_part(Improver *improver, uint32_t end, uint32_t frame) {
    const uint32_t first = improver->part_count > 0 ? improver->parts[improver->part_count - 1].end : 0;
    improver->parts[improver->part_count++] = (MoviePart){.first = first, .end = end, .old_end = frame};
}

static bool split(Improver *improver, uint32_t goal, Error *error) {
    const Milestones *milestones = &improver->result->milestones;
    const uint32_t last_input = inputs_until_last(improver->old, improver->old_frames);
    improver->parts = memory_new((size_t)milestones->count + 2, sizeof(MoviePart), error);
    if (!improver->parts) {
        return false;
    }
    uint32_t passed = 0;
    while (goal > 0 && passed < milestones->count && milestones->items[passed].frame <= goal) {
        passed++;
    }
    if (goal > 0) {
        add_part(improver, passed, goal);
    }
    // Of milestones that come close together, the last ends the part.
    for (bool is_break = false; passed + 1 < milestones->count; passed++) {
        const Milestone *milestone = &milestones->items[passed];
        is_break |= milestone->is_break;
        if (milestone[1].frame >= milestone->frame + SHORTEST_PART) {
            if (is_break && milestone->frame + SHORTEST_LAST_PART <= last_input) {
                add_part(improver, passed + 1, milestone->frame);
            }
            is_break = false;
        }
    }
    if (!improver->result->cuts_rest) {
        add_part(improver, milestones->count, MAX(last_input, goal));
    }
    return true;
}

// The last part ends at the last milestone. That may be the player's place, which needs the parts' positions.
static bool close_last_part(Improver *improver, Error *error) {
    const ImproveResult *result = improver->result;
    const uint32_t last = improver->part_count - 1;
    MoviePart *part = &improver->parts[last];
    const bool plays_on = part->old_end > old_begin(improver, last);
    if (!result->milestones.has_ending && plays_on && !improver_add_place(improver, error)) {
        return false;
    }
    improver->keeps_tail = result->has_goal || !(result->milestones.has_ending || improver->has_place);
    part->best_end = improver->best.frames;
    if (!draft_reset(improver, error)) {
        return false;
    }
    draft_passes(improver, last, improver->best.frames);
    part->old_end = part->best_end = part->draft_end;
    return part->end > 0 || result->has_goal ||
           FAIL(error, "nothing lasting happens in this movie, and the player's position was not found; give "
                       "improve a profile with a 'goal'");
}

// The movie's milestones show which bytes matter to play, unless the profile says so.
static bool choose_key(Improver *improver, Error *error) {
    const SearchTask *task = &improver->job->task;
    const uint8_t *watched = improver->result->milestones.watched;
    const bool is_given = task->profile->state.count > 0 || improver->job->request.full_key || !watched;
    improver->roles = memory_new(task->machine->batch.size, 1, error);
    for (uint32_t row = 0; improver->roles && row < task->machine->batch.size; row++) {
        improver->roles[row] = is_given || watched[row] ? task->roles[row] : ROLE_HIDDEN;
    }
    return improver->roles != NULL;
}

static bool make_parts(Improver *improver, uint32_t goal, Error *error) {
    if (!split(improver, goal, error)) {
        return false;
    }
    uint32_t longest = 0;
    for (uint32_t number = 0; number < improver->part_count; number++) {
        MoviePart *part = &improver->parts[number];
        part->best_end = part->old_end;
        longest = MAX(longest, part->old_end - old_begin(improver, number));
    }
    return reserve_memory(improver, longest, error) && improver_find_positions(improver, error) &&
           (improver->result->cuts_rest ? draft_reset(improver, error) : close_last_part(improver, error));
}

bool improver_study(Improver *improver, Error *error) {
    const SearchJob *job = improver->job;
    ImproveResult *result = improver->result;
    ImproveEffort *effort = &improver->effort;
    uint32_t goal = 0;
    if (!reserve_memory(improver, 0, error) ||
        !greenzone_open(&improver->best, &job->game->spec, job->task.start,
                        job->options.memory / GREENZONE_SHARE, error) ||
        !improver_load_old(improver, error) || !play_old(improver, &goal, error) ||
        (result->has_goal && !check_goal(improver, goal, error))) {
        return false;
    }
    const uint32_t end = result->has_goal ? goal : improver->old_frames;
    const bool coasts = !result->has_goal || job->task.problem.coast > 0;
    result->old_frames = coasts ? inputs_until_last(improver->best.inputs, end) : goal;
    improver->deadline =
        effort->options.seconds - CLOSING_REPLAYS * effort->frame_seconds * improver->best.at;
    result->cuts_rest |=
        job->profile->moves && inputs_until_last(improver->old, improver->old_frames) <= goal;
    if (!result->cuts_rest && !find_milestones(improver, error)) {
        return false;
    }
    if (job->profile->moves) {
        drop_milestones_before(&result->milestones, goal);
    }
    if (!choose_key(improver, error) || !make_parts(improver, goal, error)) {
        return false;
    }
    const uint32_t reached = result->has_goal ? goal : improver->parts[improver->part_count - 1].old_end;
    result->old_coast = reached - MIN(result->old_frames, reached);
    return true;
}
