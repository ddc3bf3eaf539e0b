#include "search/beam/shift.h"

#include <string.h>

#include "base/random.h"

#define LINE_SALT 0x5851F42D4C957F2DU // keeps the reference line from merging with its twins

// Putting this many bytes on the shelf and taking them off costs about as much as one instruction of a batch.
enum { BYTES_AN_INSTRUCTION = 32 };

static void find_inputs(const Beam *beam, const Shift *shift, Input *inputs) {
    const Input *choices = beam->problem->inputs;
    const uint32_t line_code = beam->problem->input_count;
    for (uint32_t lane = 0; lane < shift->count; lane++) {
        const uint32_t code = shift->codes[lane];
        inputs[lane] = code < line_code ? choices[code] : beam_reference(beam).inputs[beam->pass.depth];
    }
}

static StepResult run(Beam *beam, Hand *hand, const Shift *shift) {
    Input inputs[LANES_LIMIT] = {0};
    find_inputs(beam, shift, inputs);
    if (shift->fork) {
        return fork_step(shift->fork, hand, shift->branches, inputs, shift->count);
    }
    beam_load(beam, hand, shift->parents, shift->count);
    return hand_run(hand, inputs, lanes_first(shift->count));
}

static LaneSet step(Beam *beam, Hand *hand, const Shift *shift, Ruling *ruling) {
    const Node *nodes = frontier_nodes(&beam->frontier);
    for (uint32_t lane = 0; lane < shift->count; lane++) {
        ruling->stage[lane] = nodes[shift->parents[lane]].stage;
        ruling->carried[lane] = nodes[shift->parents[lane]].carried;
        __builtin_prefetch(&children_nodes(beam)[shift->jobs[lane]], 1, 2);
    }
    ruling->active = lanes_first(shift->count);
    ruling->depth = beam->pass.depth + 1;
    return hand_judge(hand, run(beam, hand, shift), ruling);
}

void beam_step_jobs(Beam *beam, Hand *hand, const uint32_t *jobs, uint32_t count) {
    const uint32_t input_count = beam->problem->input_count;
    Shift shift = {0};
    for (uint32_t lane = 0; lane < count; lane++) {
        if (jobs[lane] + 1 == beam->children.jobs) {
            shift_add_line(beam, &shift);
        } else {
            shift_add(beam, &shift, jobs[lane] / input_count, jobs[lane] % input_count);
        }
    }
    run(beam, hand, &shift);
    hand->steps -= count; // they have been counted once
}

// Whether keeping a batch costs less than stepping its survivors again, if as many survive as in the last
// level.
static bool is_worth_shelving(const Beam *beam, size_t bytes, uint64_t instructions) {
    return beam->crew.serial ||
           bytes * beam->tally.passed <= instructions * BYTES_AN_INSTRUCTION * beam->frontier.total;
}

static bool shelve(Beam *beam, const Hand *hand, const Shift *shift, uint64_t instructions) {
    Children *children = &beam->children;
    const Batch *batch = &hand->machine->batch;
    const size_t bytes =
        sizeof(Parcel) + shift->count * sizeof *shift->jobs + delta_size(&hand->changes, batch->lanes);
    const size_t size = (bytes + 7) / 8 * 8;
    if (!is_worth_shelving(beam, size, instructions)) {
        return false;
    }
    const size_t at = atomic_fetch_add_explicit(&beam->shelf_used, size, memory_order_relaxed);
    if (at + size > children->shelf_limit) {
        return false;
    }
    Desk *desk = &beam->desks[hand->number];
    Parcel *parcel = (Parcel *)((uint8_t *)children->shelf.bytes + at);
    parcel->next = parcel;
    parcel->size = (uint32_t)size;
    parcel->count = shift->count;
    memcpy(parcel->jobs, shift->jobs, shift->count * sizeof *shift->jobs);
    delta_write((Delta *)(parcel->jobs + shift->count), &hand->changes, batch);
    *(desk->parcel_count++ > 0 ? &desk->last_parcel->next : &desk->parcels) = parcel;
    desk->last_parcel = parcel;
    return true;
}

static uint64_t next_tie(const History *history, const Node *parent, uint32_t code) {
    const uint64_t changes = parent->tie >> TIE_HASH_BITS;
    const bool changed = (code != history_last_code(history, parent->trail)) & (changes < UINT16_MAX);
    return (changes + changed) << TIE_HASH_BITS | random_mix(parent->tie + code + 1) >> (64 - TIE_HASH_BITS);
}

static void locate(Node *child, const Node *parent, const Ruling *ruling, uint32_t lane, Tally *tally) {
    child->x = ruling->x[lane];
    child->y = ruling->y[lane];
    child->zone = (uint32_t)ruling->zone[lane];
    const uint32_t dx = (uint32_t)child->x - (uint32_t)parent->x;
    const uint32_t dy = (uint32_t)child->y - (uint32_t)parent->y;
    const uint64_t position = (uint64_t)(uint32_t)child->x << 32 | (uint32_t)child->y;
    child->spot = (uint16_t)random_mix(position * LINE_SALT + ((uint64_t)dx << 32 | dy));
    speeds_note(&tally->speeds, 0, dx);
    speeds_note(&tally->speeds, 1, dy);
}

static void make_nodes(const Beam *beam, const Shift *shift, const Ruling *ruling, const uint64_t *keys,
                       Tally *tally) {
    // Copies, because the compiler must assume that each store to a tag may change what a pointer leads to.
    const History history = beam->history;
    const Node *parents = frontier_nodes(&beam->frontier);
    Node *children = children_nodes(beam);
    uint8_t *tags = children_tags(beam);
    const uint16_t rank = (uint16_t)beam->cluster->rank;
    const bool has_position = beam->problem->judge.has_position;
    FOR_EACH_LANE(lane, ruling->active) {
        const Node *parent = &parents[shift->parents[lane]];
        const uint32_t job = shift->jobs[lane];
        children[job] = (Node){.key = keys[lane],
                               .tie = next_tie(&history, parent, shift->codes[lane]),
                               .trail = history_extend(&history, parent->trail, shift->codes[lane]),
                               .carried = ruling->carried[lane],
                               .score = ruling->score[lane],
                               .anchor = parent->anchor,
                               .job = job,
                               .rank = rank,
                               .stage = ruling->stage[lane]};
        if (has_position) {
            locate(&children[job], parent, ruling, lane, tally);
        }
        tags[job] = tag_of(keys[lane]);
    }
    tally->passed += lanes_count(ruling->active);
}

LaneSet shift_run(Beam *beam, Hand *hand, const Shift *shift) {
    Desk *desk = &beam->desks[hand->number];
    Ruling ruling = {0};
    const uint64_t before = hand->machine->work.instructions;
    const LaneSet polled = step(beam, hand, shift, &ruling);
    const uint64_t instructions =
        hand->machine->work.instructions - before + (shift->fork ? shift->fork->instructions : 0);
    const bool on_line = shift->codes[0] == beam->problem->input_count;
    const LaneSet needless = shift->unless_deaf & ~polled;
    hand->steps -= lanes_count(needless);
    desk->deaf_jobs += lanes_count(needless);
    ruling.active &= on_line ? 1 : ~ruling.failed & ~needless;
    ruling.goal &= ruling.active;
    // Once the goal is reached this level is the last, and only better ways to it matter.
    ruling.active = desk->finish.found ? ruling.goal : ruling.active;
    if (!ruling.active) {
        return polled;
    }
    uint64_t keys[LANES_LIMIT];
    hand_hash(hand, &ruling, keys);
    keys[0] ^= on_line ? LINE_SALT : 0;
    changes_add_rows(&hand->changes, desk->rows);
    desk->unshelved |= !shelve(beam, hand, shift, instructions);
    make_nodes(beam, shift, &ruling, keys, &desk->tally);
    if (on_line) {
        children_nodes(beam)[shift->jobs[0]].on_line = true;
    }
    FOR_EACH_LANE(lane, ruling.goal) {
        finish_offer(&desk->finish, &children_nodes(beam)[shift->jobs[lane]], 0);
    }
    return polled;
}
