// The default search, on a whole part. It is not tied to the old path, so it finds other routes and other
// orders.
#include <stdlib.h>

#include "base/memory.h"
#include "search/improve/part_search.h"

enum {
    LEAST_EFFORT = 48,   // times what the narrowest beam takes; with less, the passes gain more
    SURE_FRAMES = 64,    // by which a count may come before the part's end
    MANY_MILESTONES = 8, // so many lead the way as a score does
};

// A search that may go anywhere would take a death for a door, unless a count shows that the part is done.
static bool has_sure_goal(const MilestoneRules *rules) {
    bool is_sure = rules->obeys_rules;
    for (uint32_t i = 0; i < rules->count; i++) {
        const Milestone *milestone = &rules->milestones[i];
        is_sure |= milestone->kind != MILESTONE_SCENE && milestone->kind != MILESTONE_PLACE &&
                   milestone->frame + SURE_FRAMES >= rules->milestones[rules->count - 1].frame;
    }
    return is_sure;
}

bool part_can_search_freely(const PartSearch *part, uint32_t frames, double seconds) {
    return effort_is_timed(part->effort) && part->problem.evaluator.has_position &&
           has_sure_goal(part->milestones) && seconds >= LEAST_EFFORT * part_least_seconds(part, frames);
}

bool part_search_freely(PartSearch *part, uint32_t most_frames, double seconds, Error *error) {
    Recorder *recorder = &part->recorder;
    if (!recorder_load(recorder, NULL, 0, error)) {
        return false;
    }
    SearchProblem problem = part->problem;
    problem.evaluator.has_score |= part->milestones->count >= MANY_MILESTONES;
    problem.strategy = SEARCH_AUTO;
    problem.start = greenzone_state(recorder->greenzone);
    problem.start_stage = trajectory_end(&recorder->trajectory)->stage;
    problem.input_count = part->common_inputs;
    problem.max_frames = most_frames;
    problem.other_routes = 0;
    problem.reference = part->best.inputs;
    problem.reference_frames = part->best.frames;
    problem.fingerprint = part->fingerprint;
    SearchOptions options = part->effort->options;
    options.seconds = part_allow(part, 0, seconds);
    options.checkpoint = NULL;
    options.watch = NULL;
    options.save = NULL;
    SearchResult result;
    bool done = search_run(&problem, &options, &result, error);
    part->state.steps += result.steps;
    part->state.widest = MAX(part->state.widest, result.widest);
    effort_add(part->effort, &result);
    const Route *route = &result.route;
    const uint32_t frames = result.end == SEARCH_FOUND ? route->frames + route->coast : 0;
    for (uint32_t frame = 0; done && frame < frames && !trajectory_end(&recorder->trajectory)->goal;
         frame++) {
        done = recorder_step(recorder, frame < route->frames ? route->inputs[frame] : 0, error);
    }
    search_result_free(&result);
    return done;
}
