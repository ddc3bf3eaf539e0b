// Finds what to follow each part by, where the profile gives no position.
#include "base/memory.h"
#include "search/improve/improver.h"

enum {
    LEAST_PRESSES = 30, // frames with a button held. A part with fewer is only menus
    MOVING_SHARE = 5,   // a position suits a part if it changes once in so many of those
    MOST_ATTEMPTS = 12,
    PATIENCE = 120,
};

#define LEARNING_SHARE 0.15 // of the time

static uint32_t count_presses(const Improver *improver, uint32_t first, uint32_t end) {
    uint32_t presses = 0;
    for (uint32_t frame = first; frame < end; frame++) {
        presses += improver->best.inputs[frame] != 0;
    }
    return presses;
}

static uint32_t presses_in(const Improver *improver, uint32_t part) {
    return count_presses(improver, old_begin(improver, part), improver->parts[part].old_end);
}

// Gives the part that position, if the old movie moves by it there.
static bool try_position(Improver *improver, uint32_t number, const Evaluator *rules, Error *error) {
    MoviePart *part = &improver->parts[number];
    const uint32_t begin = old_begin(improver, number);
    Trajectory trajectory;
    const bool done =
        trajectory_record(&trajectory, &improver->best, begin, part->old_end - begin, rules, error);
    uint32_t moves = 0;
    for (uint32_t frame = 0; done && frame < trajectory.frames; frame++) {
        moves += !points_coincide(&trajectory.points[frame], &trajectory.points[frame + 1]);
    }
    part->rules = moves > 0 && moves * MOVING_SHARE >= presses_in(improver, number) ? rules : NULL;
    trajectory_free(&trajectory);
    return done;
}

// Experiments where the movie has made `third` thirds of its presses in the part.
static bool learn(Improver *improver, uint32_t number, uint32_t third, Error *error) {
    const uint32_t begin = old_begin(improver, number);
    uint32_t frame = begin;
    for (uint32_t left = presses_in(improver, number) * third / 3; left > 0; frame++) {
        left -= improver->best.inputs[frame] != 0;
    }
    const Input inputs[] = {0,     PAD_LEFT, PAD_RIGHT,        PAD_UP,           PAD_DOWN,
                            PAD_A, PAD_B,    PAD_LEFT | PAD_A, PAD_RIGHT | PAD_A};
    LearnedPosition *position = &improver->positions[improver->position_count];
    greenzone_seek(&improver->best, frame);
    const PositionQuery query = {greenzone_state(&improver->best), inputs, COUNT_OF(inputs), PATIENCE};
    if (!position_find(&improver->job->workspace.pool, &query, &position->found, error)) {
        return false;
    }
    improver->effort.sum->steps += position->found.steps;
    if (!position_is_found(&position->found)) {
        return true;
    }
    improver->position_count++;
    position->profile = profile_empty(error);
    if (!position->profile || !position_adopt(position->profile, &position->found, error)) {
        return false;
    }
    position->rules = (Rules){.profile = position->profile, .start = improver->job->task.start};
    position->evaluator = rules_evaluator(&position->rules);
    return try_position(improver, number, &position->evaluator, error);
}

static bool find_position(Improver *improver, uint32_t number, uint32_t *attempts, Error *error) {
    const MoviePart *part = &improver->parts[number];
    bool done = true;
    for (uint32_t i = 0; done && !part->rules && i < improver->position_count; i++) {
        done = try_position(improver, number, &improver->positions[i].evaluator, error);
    }
    for (uint32_t third = 1; done && !part->rules && third < 3 && *attempts < MOST_ATTEMPTS &&
                             improver->position_count < POSITION_LIMIT;
         third++) {
        if (*attempts > 0 && effort_must_stop(&improver->effort, improver->deadline * LEARNING_SHARE)) {
            break;
        }
        ++*attempts;
        done = learn(improver, number, third, error);
    }
    return done;
}

static bool has_own_guide(const Improver *improver) {
    const Profile *profile = improver->job->profile;
    bool has_score = true;
    for (size_t i = 0; i < profile->stage_count; i++) {
        has_score &= profile->stages[i].score != NULL;
    }
    return profile->position_count > 0 || has_score || profile->moves;
}

// The part with the most play goes first, so that the first position found is the game's main one.
static bool learn_all(Improver *improver, Error *error) {
    const uint32_t parts = improver->result->has_goal ? 1 : improver->part_count;
    uint32_t busiest = 0;
    uint32_t most = 0;
    for (uint32_t part = 0; part < parts; part++) {
        busiest = presses_in(improver, part) > most ? part : busiest;
        most = MAX(most, presses_in(improver, part));
    }
    uint32_t attempts = 0;
    bool done = find_position(improver, busiest, &attempts, error);
    for (uint32_t part = 0; done && part < parts; part++) {
        done = part == busiest || presses_in(improver, part) < LEAST_PRESSES ||
               find_position(improver, part, &attempts, error);
    }
    return done;
}

bool improver_find_positions(Improver *improver, Error *error) {
    SearchTask *task = &improver->job->task;
    if (!has_own_guide(improver)) {
        if (!learn_all(improver, error) ||
            (improver->position_count > 0 &&
             !position_adopt(improver->job->profile, &improver->positions[0].found, error))) {
            return false;
        }
        task->problem.evaluator = rules_evaluator(&task->rules);
    }
    for (uint32_t number = 0; number < improver->part_count; number++) {
        MoviePart *part = &improver->parts[number];
        part->rules = part->rules && !is_goal_part(improver, number) ? part->rules : &task->problem.evaluator;
    }
    return true;
}

typedef struct {
    const Machine *machine;
    Milestone milestone;
} Place;

static void add_test(void *context, uint32_t address) {
    Place *place = context;
    Milestone *milestone = &place->milestone;
    const int32_t row = machine_mirrored_row(place->machine, address);
    if (row != NO_ROW && milestone->test_count < MILESTONE_TEST_LIMIT) {
        const uint8_t value = *batch_row(&place->machine->batch, (uint32_t)row);
        milestone->tests[milestone->test_count++] = (ByteTest){(uint32_t)row, UINT8_MAX, value, value};
        milestone->needed++;
    }
}

bool improver_add_place(Improver *improver, Error *error) {
    MoviePart *part = &improver->parts[improver->part_count - 1];
    Milestones *milestones = &improver->result->milestones;
    const Profile *profile = improver->job->profile;
    for (const LearnedPosition *at = improver->positions; at < improver->positions + POSITION_LIMIT; at++) {
        profile = part->rules == &at->evaluator ? at->profile : profile;
    }
    const uint32_t frame = inputs_until_last(improver->old, improver->old_frames);
    Place place = {improver->best.worker.machine, {.kind = MILESTONE_PLACE, .frame = frame}};
    greenzone_seek(&improver->best, frame);
    for (size_t axis = 0; axis < profile->position_count; axis++) {
        expr_visit_reads(profile->position[axis], add_test, &place);
    }
    if (profile->position_count == 0 && profile->stages[profile->stage_count - 1].score) {
        expr_visit_reads(profile->stages[profile->stage_count - 1].score, add_test, &place);
    }
    if (place.milestone.test_count == 0) {
        return true;
    }
    if (!milestones_add(milestones, &place.milestone, error)) {
        return false;
    }
    Milestone *at = &milestones->items[milestones->count - 1];
    for (; at > milestones->items + part->first && at[-1].frame > frame; at--) {
        *at = at[-1];
    }
    *at = place.milestone;
    part->end++;
    improver->has_place = true;
    return true;
}
