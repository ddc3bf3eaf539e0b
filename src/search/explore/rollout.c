#include "search/explore/rollout.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

// An input is held for 1 frame up to a limit that is itself random, so taps and long runs both occur.
enum { HOLD_SCALES = 7 };

typedef struct {
    const Outing *outing;
    Hand *hand;
    Rollout *rollouts;
    Ruling ruling;
    uint32_t held_for[LANES_LIMIT]; // frames until the next choice
    int32_t x[LANES_LIMIT];
    int32_t y[LANES_LIMIT];
    LaneSet *allowed; // for each input, if the judge has a say
} Play;

static Cell describe(const Ruling *ruling, uint32_t lane, uint64_t name, uint32_t frames) {
    return (Cell){.name = name,
                  .carried = ruling->carried[lane],
                  .frames = frames,
                  .score = ruling->score[lane],
                  .x = ruling->x[lane],
                  .y = ruling->y[lane],
                  .stage = ruling->stage[lane]};
}

static Cell *capture(Hand *hand, uint32_t lane, Cell head, const Rollout *rollout, Error *error) {
    const Batch *batch = &hand->machine->batch;
    const uint32_t earlier = rollout ? rollout->from->hold_count : 0;
    changes_find(&hand->changes, batch, (LaneSet)1 << lane);
    head.hold_count = rollout ? earlier + rollout->hold_count : 0;
    head.size =
        (uint32_t)(sizeof head + head.hold_count * sizeof(Hold) + delta_size(&hand->changes, batch->lanes));
    Cell *cell = memory_new(1, head.size, error);
    if (!cell) {
        return NULL;
    }
    *cell = head;
    if (rollout) {
        memcpy(cell_holds(cell), cell_holds(rollout->from), earlier * sizeof(Hold));
        memcpy(cell_holds(cell) + earlier, rollout->holds, rollout->hold_count * sizeof(Hold));
    }
    delta_write(cell_state(cell), &hand->changes, batch);
    cell_state(cell)->lanes = 1;
    return cell;
}

Cell *rollout_start_cell(Hand *hand, Error *error) {
    Ruling ruling;
    hand_judge_start(hand, &ruling);
    return capture(hand, 0, describe(&ruling, 0, 0, 0), NULL, error);
}

static void enter(Play *play, uint32_t lane) {
    const Cell *cell = play->rollouts[lane].from;
    const Delta *state = cell_state(cell);
    Batch *batch = &play->hand->machine->batch;
    for (uint32_t i = 0; i < state->uniform_count; i++) {
        batch_row(batch, state->rows[i])[lane] = delta_bytes(state)[i];
        batch_touch(batch, state->rows[i]);
    }
    play->ruling.stage[lane] = (uint16_t)cell->stage;
    play->ruling.carried[lane] = cell->carried;
    play->x[lane] = cell->x;
    play->y[lane] = cell->y;
}

// Returns false if the lane has no input that it may try.
static bool choose_input(Play *play, uint32_t lane, Input *input) {
    const SearchProblem *problem = play->hand->problem;
    Rollout *rollout = &play->rollouts[lane];
    const uint32_t last = rollout->hold_count > 0 ? rollout->holds[rollout->hold_count - 1].code : 0;
    if (play->held_for[lane] == 0 || (play->allowed && !(play->allowed[last] >> lane & 1))) {
        uint32_t code = random_below(&rollout->random, problem->input_count);
        for (uint32_t tried = 1; play->allowed && !(play->allowed[code] >> lane & 1); tried++) {
            if (tried >= problem->input_count) {
                return false;
            }
            code = (code + 1) % problem->input_count;
        }
        const uint32_t longest = 1U << random_below(&rollout->random, HOLD_SCALES);
        play->held_for[lane] = 1 + random_below(&rollout->random, longest);
        rollout->holds[rollout->hold_count++] = (Hold){(uint16_t)code, 0};
    }
    Hold *hold = &rollout->holds[rollout->hold_count - 1];
    play->held_for[lane]--;
    hold->frames++;
    *input = problem->inputs[hold->code];
    return true;
}

static void step(Play *play, uint32_t frame) {
    const SearchProblem *problem = play->hand->problem;
    Ruling *ruling = &play->ruling;
    Input inputs[LANES_LIMIT] = {0};
    const uint32_t depth = play->rollouts->from->frames + frame;
    for (uint32_t code = 0; play->allowed && code < problem->input_count; code++) {
        play->allowed[code] = ruling->active;
    }
    if (play->allowed) {
        problem->judge.allow(play->hand->seat, depth, ruling->active, play->allowed);
    }
    FOR_EACH_LANE(lane, ruling->active) {
        if (play->rollouts[lane].from->frames + frame >= play->outing->frame_limit ||
            !choose_input(play, lane, &inputs[lane])) {
            ruling->active &= ~((LaneSet)1 << lane);
        }
    }
    ruling->depth = depth + 1;
    ruling->goal = 0;
    if (ruling->active) {
        hand_step(play->hand, inputs, ruling);
        ruling->active &= ~ruling->failed;
    }
}

static bool is_news(const Play *play, const Rollout *rollout, const Cell *cell) {
    for (uint32_t i = 0; i < MIN(rollout->find_count, ROLLOUT_FINDS); i++) {
        if (rollout->finds[i]->name == cell->name && !cell_beats(cell, rollout->finds[i])) {
            return false;
        }
    }
    const Cell *known = cells_find(play->outing->archive, cell->name);
    return !known || cell_beats(cell, known);
}

static bool look_around(Play *play, uint32_t frames, Speeds *speeds) {
    Hand *hand = play->hand;
    const Ruling *ruling = &play->ruling;
    const bool has_position = hand->problem->judge.has_position;
    uint64_t names[LANES_LIMIT];
    if (!has_position) {
        hand_hash(hand, ruling, names);
    }
    FOR_EACH_LANE(lane, ruling->active) {
        Rollout *rollout = &play->rollouts[lane];
        if (has_position) {
            names[lane] = place_hash(play->outing->shifts, ruling->x[lane], ruling->y[lane],
                                     (uint32_t)ruling->zone[lane], ruling->stage[lane]);
            speeds_note(speeds, 0, (uint32_t)ruling->x[lane] - (uint32_t)play->x[lane]);
            speeds_note(speeds, 1, (uint32_t)ruling->y[lane] - (uint32_t)play->y[lane]);
            play->x[lane] = ruling->x[lane];
            play->y[lane] = ruling->y[lane];
        }
        const Cell head = describe(ruling, lane, names[lane], rollout->from->frames + frames);
        const bool at_goal = ruling->goal >> lane & 1;
        if (at_goal || is_news(play, rollout, &head)) {
            Cell **kept = at_goal ? &rollout->finish : &rollout->finds[rollout->find_count++ % ROLLOUT_FINDS];
            free(*kept);
            *kept = capture(hand, lane, head, rollout, &hand->error);
            if (!*kept) {
                return false;
            }
        }
    }
    return true;
}

bool rollouts_play(const Outing *outing, Hand *hand, Rollout *rollouts, uint32_t count, Speeds *speeds) {
    const SearchProblem *problem = hand->problem;
    Play play = {.outing = outing, .hand = hand, .rollouts = rollouts, .ruling.active = lanes_first(count)};
    play.allowed =
        problem->judge.allow ? memory_new(problem->input_count, sizeof(LaneSet), &hand->error) : NULL;
    bool sound = play.allowed || !problem->judge.allow;
    hand_rebase(hand, problem->start);
    for (uint32_t lane = 0; lane < count; lane++) {
        enter(&play, lane);
    }
    for (uint32_t frame = 0; sound && frame < outing->frames && play.ruling.active; frame++) {
        step(&play, frame);
        sound = !play.ruling.active || look_around(&play, frame + 1, speeds);
        play.ruling.active &= ~play.ruling.goal;
    }
    free(play.allowed);
    return sound;
}
