// Runs the passes over a part, and shares out its time among them.
#include "search/improve/part_search.h"

#include <stdlib.h>

#include "base/memory.h"

// With a time limit, the passes go through the styles twice. The cheap turn makes the guide better for the
// other.
enum { PLANNED_PASSES = 2 * PATH_STYLES, SECOND_TURN_GROWTH = 5 };

#define EXTRA_PASS_SHARE 0.7 // of the time that is left, for each pass after those
#define FREE_SHARE 0.5       // of the time that is left, for a free search that always gains

// A kind of pass gets time by how often it has gained, in this part and in earlier ones.
static double odds_of(PassRecord record) {
    return (record.wins + 1.0) / (record.tries + 2.0);
}

static void note_pass(PassRecord *record, bool gained) {
    record->tries++;
    record->wins += gained;
}

static double weight_of(const PartSearch *part, uint32_t pass) {
    return odds_of(part->effort->styles[pass % PATH_STYLES]) * (pass < PATH_STYLES ? 1 : SECOND_TURN_GROWTH);
}

static double seconds_for_pass(const PartSearch *part, double now) {
    const uint32_t pass = part->state.passes;
    const uint32_t planned =
        part->settings.passes > 0 ? MIN(part->settings.passes, PLANNED_PASSES) : PLANNED_PASSES;
    double total = 0;
    for (uint32_t later = pass; later < planned; later++) {
        total += weight_of(part, later);
    }
    return (part->deadline - now) * (pass < planned ? weight_of(part, pass) / total : EXTRA_PASS_SHARE);
}

static bool end_pass(PartSearch *part, double began, Error *error) {
    PassState *state = &part->state;
    const uint32_t cost = part_cost(part, &part->best);
    const ImproveProgress progress = {.pass = ++state->passes,
                                      .frames = cost,
                                      .gained = (int32_t)(state->pass_began - cost),
                                      .widest = state->widest,
                                      .seconds = effort_now(part->effort) - began};
    note_pass(&part->effort->styles[(state->passes - 1) % PATH_STYLES], progress.gained > 0);
    state->stale = progress.gained > 0 ? 0 : state->stale + 1;
    if (part->settings.tell) {
        part->settings.tell(part->settings.tell_context, &progress);
    }
    return part_begin_pass(part, error);
}

static bool run_pass(PartSearch *part, Error *error) {
    const double began = effort_now(part->effort);
    part->pass_seconds = seconds_for_pass(part, began);
    part->pass_deadline = began + part->pass_seconds;
    // A pass that would be hardly wider than the narrowest is left out, and its time goes to the next.
    if (effort_is_timed(part->effort) && part->settings.passes == 0 &&
        part->state.passes + 1 < PLANNED_PASSES && part->state.passes != PATH_STYLES &&
        part->pass_seconds <
            part_least_seconds(part, part_pass_end(part) - MIN(part->settings.from, part_pass_end(part)))) {
        part->state.passes++;
        return part_begin_pass(part, error);
    }
    part->effort->sum->log = (SearchLog){0};
    for (bool over = false; !over && !part_must_stop(part);) {
        if (!part_search_window(part, &over, error)) {
            return false;
        }
        if (effort_was_interrupted(part->effort)) {
            break;
        }
        part->state.searches++;
        if (over && !end_pass(part, began, error)) {
            return false;
        }
        part_save(part);
    }
    return true;
}

// It comes between the two turns, and only if all of the part may change.
static bool run_free_search(PartSearch *part, Error *error) {
    PassRecord *record = &part->effort->free_searches;
    const double seconds = (part->deadline - effort_now(part->effort)) * FREE_SHARE * odds_of(*record);
    const uint32_t cost = part_cost(part, &part->best);
    if (part->state.passes != PATH_STYLES || part->state.cursor.frame > 0 || part->settings.from > 0 ||
        part_pass_end(part) < part->best.frames ||
        !part_can_search_freely(part, part->best.frames, seconds)) {
        return true;
    }
    if (!part_search_freely(part, 0, seconds, error) || !part_offer_recorder(part, error)) {
        return false;
    }
    note_pass(record, part_cost(part, &part->best) < cost);
    return part_begin_pass(part, error);
}

// Once every style has failed, only a wider beam can help.
static bool is_worth_a_pass(const PartSearch *part) {
    const PassState *state = &part->state;
    const uint32_t passes = part->settings.passes;
    const bool widens = effort_is_timed(part->effort) && state->passes < PLANNED_PASSES;
    return (passes == 0 || state->passes < passes) && (state->stale < PATH_STYLES || widens);
}

bool part_shorten(PartSearch *part, Error *error) {
    const Trajectory *old = &part->recorder.trajectory;
    for (uint32_t frame = 1; frame <= old->frames; frame++) {
        part->old_fails |= old->points[frame].failed;
    }
    part->state.passes = part->was_searched && part->settings.passes == 0 ? PATH_STYLES : 0;
    bool done = trajectory_copy(&part->old, old, old->frames, error) && part_set_best(part, old, error) &&
                part_begin_pass(part, error) && part_resume(part, error);
    while (done && is_worth_a_pass(part) && !part_must_stop(part)) {
        done = (run_free_search(part, error) && run_pass(part, error)) || effort_run_out(part->effort, error);
    }
    return done && (part->effort->sum->end == SEARCH_OUT_OF_MEMORY || part_settle(part, error));
}

void part_close(PartSearch *part) {
    part->effort->sum->steps += part->state.steps;
    path_free(&part->path);
    free(part->shares);
    trajectory_free(&part->old);
    trajectory_free(&part->best);
    recorder_close(&part->recorder);
    free(part->window_folder);
}
