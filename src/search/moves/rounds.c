#include "search/moves/rounds.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "search/key.h"
#include "search/moves/genetic.h"
#include "search/seen.h"

enum {
    CHILDREN = 16, // of one position, so that no position takes over a wide beam
    PATIENCE = 32, // moves since the last gain that did not raise the prospects either
    STUCK = 8,     // what one counts for if no later shot of its plan helps
    SPARES = 2,    // times the width are played, since some will prove to be twins
};

// The history is a tree of these. Link 0 is the root.
typedef struct {
    uint32_t parent;
    Shot shot;
} ShotLink;

// What goes with a Position.
typedef struct {
    uint32_t link;
    uint32_t idle; // 0 after a gain; counts towards PATIENCE
    uint32_t prospects;
    ShotPlan rest; // of the plan whose first shot led here; no shots if there is none
} PositionHistory;

typedef struct {
    MovePosition *positions;
    PositionHistory *pasts;
    uint8_t *states;
    uint32_t count;
} PositionBeam;

typedef struct {
    ShotPlan plan;
    uint32_t parent;
} BeamCandidate;

typedef struct {
    MovesPass *pass;
    MovePlayer *player;
    PositionBeam beams[2];
    PositionBeam *beam;
    ShotPlan *ranked; // for all positions
    BeamCandidate *candidates;
    Buffer links;
    Keyer *keyer;
    MoveTotals pace; // of the best line before this pass
    Changes changes;
} Rounds;

static uint32_t ranking_room(const MoveSpec *move, uint32_t width) {
    return MAX(MIN(width, CHILDREN), move->generations ? move->population : 1);
}

bool rounds_open_planner(ShotPlanner *planner, MovePlayer *player, uint32_t width, Error *error) {
    return planner_open(planner, player, ranking_room(player->move, width), SPARES * (size_t)width, error);
}

uint64_t rounds_position_footprint(const MovePlayer *player) {
    return 2 * (SPARES * (uint64_t)player->state_size + sizeof(MovePosition) + sizeof(PositionHistory)) +
           ranking_room(player->move, CHILDREN) * sizeof(ShotPlan) + CHILDREN * sizeof(BeamCandidate) +
           sizeof(PartialPlan) + SPARES * (sizeof(SweepShot) + sizeof(MoveOutcome));
}

// Replaces the best line with the way to `link`, followed by `plan`.
static bool take_line(Rounds *rounds, uint32_t link, const ShotPlan *plan, Error *error) {
    const ShotLink *links = (const ShotLink *)rounds->links.data;
    ShotRoute *best = rounds->pass->best;
    size_t count = 0;
    for (uint32_t at = link; at; at = links[at].parent) {
        count++;
    }
    buffer_truncate(&best->shots, 0);
    Shot *shots = (Shot *)buffer_extend(&best->shots, count * sizeof(Shot));
    for (uint32_t at = link; shots && at; at = links[at].parent) {
        shots[--count] = links[at].shot;
    }
    buffer_append(&best->shots, plan->shots, plan->count * sizeof(Shot));
    *best = (ShotRoute){best->shots, plan->stage, plan->totals, plan->finishes};
    return buffer_ok(&best->shots, error);
}

// The frames that play from `totals` may take and still be of use.
static uint32_t frames_allowed(const MovesPass *pass, MoveTotals totals) {
    const uint32_t most = pass->best->finishes ? pass->best->totals.frames - 1 : pass->allowed;
    return most - MIN(most, totals.frames);
}

// A greedy choice goes by the round's own score. Positions in a beam are compared on all their play, with the
// greedy route's added, so that from the first round on a gain is worth the frames that it usually takes.
// That lets a shot that only prepares the next one contend with those that gain.
static MovePosition new_position(const Rounds *rounds, MoveStart start, MoveTotals totals,
                                 const PositionHistory *past) {
    start.allowed = frames_allowed(rounds->pass, totals);
    MovePosition position = {
        .start = start, .totals = totals, .offset = {-(int64_t)totals.frames, -(int64_t)totals.gain}};
    if (rounds->pass->width > 1) {
        position.offset = (ScoreOffset){rounds->pace.frames, rounds->pace.gain};
        position.may_idle = past->idle == 0 && rounds->pace.gain > 0;
    }
    return position;
}

// Whether there are plans, but none gains or improves the prospects.
static bool is_stuck(const PositionBeam *beam) {
    bool any = false;
    for (uint32_t i = 0; i < beam->count; i++) {
        const ShotRanking *ranking = &beam->positions[i].ranking;
        for (uint32_t j = 0; j < ranking->count; j++) {
            if (ranking->plans[j].gains || ranking->plans[j].prospects > beam->pasts[i].prospects) {
                return false;
            }
            any = true;
        }
    }
    return any;
}

// Near the frame limit nothing gains either, and looking further would be wasted.
static bool has_time_for_two(const Rounds *rounds) {
    const uint64_t usual = rounds->pace.gain > 0 ? rounds->pace.frames / (uint32_t)rounds->pace.gain : 0;
    return rounds->beam->positions->start.allowed >= 2 * usual;
}

static bool rank_plans(Rounds *rounds, Error *error) {
    MovesPass *pass = rounds->pass;
    PositionBeam *beam = rounds->beam;
    const uint32_t room = ranking_room(rounds->player->move, pass->width);
    pass->round++;
    pass->positions = beam->count;
    pass->planner->failures = (SweepFailures){0};
    move_log_begin_round(&pass->planner->log, pass->round, beam->count, beam->positions->totals);
    for (uint32_t i = 0; i < beam->count; i++) {
        beam->positions[i].ranking = (ShotRanking){rounds->ranked + (size_t)i * room, 0, room};
        if (beam->pasts[i].rest.count > 0) {
            ranking_offer(&beam->positions[i].ranking, &beam->pasts[i].rest);
        }
    }
    const uint32_t lookahead = rounds->player->move->lookahead;
    bool ok = planner_explore(pass->planner, beam->positions, beam->count, lookahead, error);
    for (uint32_t i = 0; ok && i < beam->count; i++) {
        ok = genetic_refine(pass->planner, &beam->positions[i], error);
    }
    if (ok && lookahead < LOOKAHEAD_LIMIT && is_stuck(beam) && has_time_for_two(rounds)) {
        move_log_note(&pass->planner->log, "  No shot helps: looking one move further");
        ok = planner_explore(pass->planner, beam->positions, 1, lookahead + 1, error);
    }
    return ok;
}

static bool take_finishes(Rounds *rounds, Error *error) {
    const ShotRoute *best = rounds->pass->best;
    bool ok = true;
    for (uint32_t i = 0; ok && i < rounds->beam->count; i++) {
        const ShotRanking *ranking = &rounds->beam->positions[i].ranking;
        const ShotPlan *plan = ranking->plans;
        if (ranking->count > 0 && plan->finishes &&
            (!best->finishes || plan->totals.frames < best->totals.frames)) {
            move_log_note(&rounds->pass->planner->log, "  Route: %u frames", plan->totals.frames);
            ok = take_line(rounds, rounds->beam->pasts[i].link, plan, error);
        }
    }
    return ok;
}

static int compare_candidates(const void *first, const void *second) {
    const BeamCandidate *a = first;
    const BeamCandidate *b = second;
    const int order = plan_compare(&a->plan, &b->plan);
    return order ? order : (a->parent > b->parent) - (a->parent < b->parent);
}

static bool has_first_shot(const BeamCandidate *candidates, size_t count, Shot shot) {
    for (size_t i = 0; i < count; i++) {
        if (candidates[i].plan.shots[0] == shot) {
            return true;
        }
    }
    return false;
}

// Each is a first shot, and the best plan that begins with it. Returns how many are worth playing.
static size_t list_candidates(Rounds *rounds) {
    MovesPass *pass = rounds->pass;
    size_t count = 0;
    for (uint32_t parent = 0; parent < rounds->beam->count; parent++) {
        const ShotRanking *ranking = &rounds->beam->positions[parent].ranking;
        const size_t first = count;
        for (uint32_t i = 0; i < ranking->count && count - first < CHILDREN; i++) {
            const ShotPlan *plan = &ranking->plans[i];
            if (!plan->finishes && frames_allowed(pass, plan->totals) > 0 &&
                !has_first_shot(rounds->candidates + first, count - first, plan->shots[0])) {
                rounds->candidates[count++] = (BeamCandidate){*plan, parent};
            }
        }
    }
    qsort(rounds->candidates, count, sizeof(BeamCandidate), compare_candidates);
    size_t kept = 0;
    size_t idle = 0;
    for (size_t i = 0; i < count && kept < SPARES * (size_t)pass->width; i++) {
        const ShotPlan *plan = &rounds->candidates[i].plan;
        if (plan->gains || !plan->contends || idle++ < pass->width / 2) {
            rounds->candidates[kept++] = rounds->candidates[i];
        }
    }
    return kept;
}

static uint64_t state_key(Rounds *rounds, const MoveStart *start) {
    Batch *batch = &sweeper_machine(rounds->player->sweeper)->batch;
    uint64_t keys[LANES_LIMIT];
    batch_fill(batch, start->state);
    changes_find(&rounds->changes, batch, 1);
    keyer_rebase(rounds->keyer, start->state);
    keyer_hash(rounds->keyer, batch, &rounds->changes, 1, keys);
    return keys[0] + start->stage;
}

static bool note_leader(Rounds *rounds, uint32_t parent_link, const ShotPlan *played, Error *error) {
    const ShotRoute *best = rounds->pass->best;
    rounds->pass->leader = *played;
    const bool further =
        played->stage != best->stage ? played->stage > best->stage : played->totals.gain > best->totals.gain;
    return !further || take_line(rounds, parent_link, played, error);
}

// `played` is the first shot of `plan`.
static uint32_t idleness(const PositionHistory *before, const ShotPlan *played, const ShotPlan *plan) {
    if (played->gains && played->frames > 0) {
        return 0;
    }
    if (played->prospects > before->prospects) {
        return MAX(before->idle, 1);
    }
    return before->idle + (plan->gains || plan->prospects > before->prospects ? 1 : STUCK);
}

// Adds the position that a candidate's first shot leads to, unless it has been idle for too long.
static bool add_position(Rounds *rounds, PositionBeam *next, const BeamCandidate *candidate,
                         const MoveOutcome *outcome, MoveStart start, Error *error) {
    MovePosition *parent = &rounds->beam->positions[candidate->parent];
    const PositionHistory *before = &rounds->beam->pasts[candidate->parent];
    const PartialPlan lead = planner_empty_plan(parent);
    const ShotPlan played = plan_extend(&lead.plan, candidate->plan.shots[0], outcome, parent->offset);
    PositionHistory *past = &next->pasts[next->count];
    *past = (PositionHistory){.link = (uint32_t)(rounds->links.size / sizeof(ShotLink)),
                              .prospects = played.prospects};
    past->idle = idleness(before, &played, &candidate->plan);
    if (past->idle >= PATIENCE) {
        rounds->pass->end = SEARCH_STALLED;
        return true;
    }
    MovePosition *position = &next->positions[next->count++];
    *position = new_position(rounds, start, played.totals, past);
    position->identity = random_mix(parent->identity + played.shots[0] + 1);
    past->rest = plan_rest(&candidate->plan, played.frames, position->offset);
    buffer_append(&rounds->links, &(ShotLink){before->link, played.shots[0]}, sizeof(ShotLink));
    return buffer_ok(&rounds->links, error) &&
           (next->count > 1 || note_leader(rounds, before->link, &played, error));
}

// Plays the best first shots, and makes a beam of the different positions that they lead to.
static bool advance_beam(Rounds *rounds, Error *error) {
    MovesPass *pass = rounds->pass;
    ShotPlanner *planner = pass->planner;
    PositionBeam *next = &rounds->beams[rounds->beam == rounds->beams];
    const size_t count = list_candidates(rounds);
    pass->end =
        count > 0 || planner->failures.by_end[MOVE_NOT_ALLOWED] + planner->failures.by_end[MOVE_ENDED] > 0
            ? SEARCH_OUT_OF_FRAMES
            : SEARCH_ALL_FAILED;
    for (size_t i = 0; i < count; i++) {
        const BeamCandidate *candidate = &rounds->candidates[i];
        planner->trials[i] =
            (SweepShot){&rounds->beam->positions[candidate->parent].start, candidate->plan.shots[0]};
    }
    bool ok = planner_play(planner, count, next->states);
    Seen seen = {0};
    next->count = 0;
    for (size_t i = 0; ok && i < count && next->count < pass->width; i++) {
        const MoveOutcome *outcome = &planner->outcomes[i];
        if (outcome->end != MOVE_ENDED) {
            continue;
        }
        const MoveStart start =
            start_after(planner->trials[i].start, outcome, next->states + i * rounds->player->state_size);
        const uint64_t key = state_key(rounds, &start);
        ok = seen_has(&seen, key) ||
             (seen_add(&seen, key, error) &&
              add_position(rounds, next, &rounds->candidates[i], outcome, start, error));
    }
    seen_clear(&seen);
    rounds->beam = next;
    return ok;
}

static bool open_beam(PositionBeam *beam, uint32_t width, uint32_t state_size, Error *error) {
    beam->positions = memory_new(width, sizeof(MovePosition), error);
    beam->pasts = memory_new(width, sizeof(PositionHistory), error);
    beam->states = memory_new(SPARES * (size_t)width, state_size, error);
    return beam->positions && beam->pasts && beam->states;
}

static bool open_rounds(Rounds *rounds, Error *error) {
    const MovesPass *pass = rounds->pass;
    const MovePlayer *player = rounds->player;
    const uint32_t size = player->state_size;
    rounds->ranked =
        memory_new(pass->width, ranking_room(player->move, pass->width) * sizeof(ShotPlan), error);
    rounds->candidates = memory_new(pass->width, CHILDREN * sizeof(BeamCandidate), error);
    rounds->keyer = keyer_open(pass->roles, size, sweeper_machine(player->sweeper)->stack_pointer_row, error);
    buffer_append(&rounds->links, &(ShotLink){0}, sizeof(ShotLink));
    if (!rounds->ranked || !rounds->candidates || !rounds->keyer || !buffer_ok(&rounds->links, error) ||
        !changes_create(&rounds->changes, size, error) ||
        !open_beam(&rounds->beams[0], pass->width, size, error) ||
        !open_beam(&rounds->beams[1], pass->width, size, error)) {
        return false;
    }
    rounds->beam = rounds->beams;
    rounds->beam->count = 1;
    *rounds->beam->positions = new_position(rounds, player->start, (MoveTotals){0}, rounds->beam->pasts);
    return true;
}

static void close_rounds(Rounds *rounds) {
    for (size_t i = 0; i < COUNT_OF(rounds->beams); i++) {
        free(rounds->beams[i].positions);
        free(rounds->beams[i].pasts);
        free(rounds->beams[i].states);
    }
    free(rounds->ranked);
    free(rounds->candidates);
    buffer_free(&rounds->links);
    keyer_close(rounds->keyer);
    changes_destroy(&rounds->changes);
}

bool rounds_play(MovesPass *pass, Error *error) {
    Rounds rounds = {.pass = pass, .player = pass->planner->player, .pace = pass->best->totals};
    bool ok = open_rounds(&rounds, error);
    while (ok && rounds.beam->count > 0) {
        ok = rank_plans(&rounds, error);
        // A finish that was found before the planner stopped still counts.
        ok = (ok || pass->planner->stopped) && take_finishes(&rounds, error) && ok &&
             advance_beam(&rounds, error);
    }
    close_rounds(&rounds);
    return ok;
}
