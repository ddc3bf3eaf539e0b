// A movie with a goal: the way to the goal is searched, and the rest is joined on.
#include "base/memory.h"
#include "search/improve/improver.h"

#define REST_SHARE 0.1 // of the time, kept back for repairs after the goal

// A place may be passed on the way by chance, so the draft must also end there. If not, it ends at the place.
static bool end_at_place(Improver *improver, Error *error) {
    const Milestones *milestones = &improver->result->milestones;
    const uint32_t end = improver->parts[improver->part_count - 1].draft_end;
    const uint32_t last_input = inputs_until_last(improver->draft, improver->draft_frames);
    const Milestone *last = &milestones->items[milestones->count - 1];
    greenzone_seek(improver->greenzone, MAX(last_input, end));
    if (last->kind != MILESTONE_PLACE ||
        milestone_holds(last, &improver->greenzone->worker.machine->batch, 0)) {
        return true;
    }
    improver->result->rest = REST_REPAIRED;
    return draft_splice(improver, end, improver->draft_frames, NULL, improver->padding, error);
}

static bool join_rest(Improver *improver, Error *error) {
    ImproveResult *result = improver->result;
    for (uint32_t part = 1; part < improver->part_count && result->rest != REST_OUT_OF_SYNC; part++) {
        RestState how = REST_NONE;
        if (!join_part(improver, part,
                       (JoinTime){(improver->deadline - effort_now(&improver->effort)) / 2,
                                  improver->deadline, false},
                       &how, error)) {
            return false;
        }
        result->rest = how > REST_IN_SYNC ? MAX(result->rest, how) : result->rest;
    }
    const uint32_t longest =
        MAX(inputs_until_last(improver->old, improver->old_frames), improver->parts[0].old_end);
    if (result->rest == REST_OUT_OF_SYNC ||
        inputs_until_last(improver->draft, improver->draft_frames) > longest) {
        result->rest = REST_OUT_OF_SYNC;
        result->cuts_rest = true;
        return draft_keep_lost_gains(improver, 1, error);
    }
    return !improver->has_place || end_at_place(improver, error);
}

bool improver_reach_goal(Improver *improver, Error *error) {
    ImproveResult *result = improver->result;
    const uint32_t goal = improver->parts[0].old_end;
    const bool has_rest = !result->cuts_rest && inputs_until_last(improver->old, improver->old_frames) > goal;
    result->rest = has_rest ? REST_IN_SYNC : REST_NONE;
    const double deadline = improver->deadline * (has_rest ? 1 - REST_SHARE : 1);
    return (improver->job->profile->moves ? improver_search_shots(improver, deadline, error)
                                          : improver_shorten_part(improver, 0, deadline, error)) &&
           (result->cuts_rest || join_rest(improver, error));
}
