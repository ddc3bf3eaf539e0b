#include "search/moves/genetic.h"

#include <stdlib.h>
#include <xxhash.h>

#include "base/memory.h"
#include "base/random.h"
#include "search/seen.h"

// One child in CROSS_ODDS has two parents, and one change in LEAP_ODDS goes LEAP times as far.
enum { JOURNAL_TOPIC = 1, CROSS_ODDS = 4, LEAP_ODDS = 8, LEAP = 4, TRIES_A_CHILD = 4 };

typedef struct {
    ShotPlan wanted;     // only its shots count
    PartialPlan partial; // as far as it has been played
} Child;

typedef struct {
    ShotPlanner *planner;
    const MoveSpec *move;
    MovePosition *position;
    Random random;
    Seen tried;
    Child *children;
    uint32_t child_count;
    uint8_t *states; // where children stand between their shots: a set to play from, and a set to play to
} Breeding;

static uint64_t state_count(const MoveSpec *move) {
    return move->generations && move->lookahead > 1 ? 2 * (uint64_t)move->population : 0;
}

uint64_t genetic_footprint(const MovePlayer *player) {
    const MoveSpec *move = player->move;
    return state_count(move) * player->state_size +
           (uint64_t)move->generations * move->population * SEEN_BYTES_A_KEY;
}

// The better of two at random.
static const ShotPlan *pick_parent(Breeding *breeding) {
    const ShotRanking *ranking = &breeding->position->ranking;
    const uint32_t first = random_below(&breeding->random, ranking->count);
    const uint32_t second = random_below(&breeding->random, ranking->count);
    return &ranking->plans[MIN(first, second)];
}

// Takes each parameter from either shot, and moves half of them by up to a grid's stride.
static Shot breed_shot(Breeding *breeding, Shot mother, Shot father, GridKind grid) {
    const ShotParameters *parameters = &breeding->move->parameters;
    Random *random = &breeding->random;
    uint32_t places[2][PARAMETER_LIMIT] = {0};
    shot_places(parameters, mother, places[0]);
    shot_places(parameters, father, places[1]);
    for (size_t i = 0; i < parameters->count; i++) {
        const int64_t count = parameters->items[i].count;
        int64_t place = places[random_below(random, 2)][i];
        if (random_below(random, 2)) {
            const int64_t leap = random_below(random, LEAP_ODDS) ? 1 : LEAP;
            const int64_t reach = MIN(leap * parameters->items[i].stride[grid], count - 1);
            place += random_below(random, (uint32_t)(2 * reach + 1)) - reach;
        }
        places[0][i] = (uint32_t)((place + count) % count);
    }
    return shot_from_places(parameters, places[0]);
}

// Changes one shot only, since a new pre-shot mostly spoils the shot after it.
static ShotPlan breed(Breeding *breeding) {
    ShotPlan child = *pick_parent(breeding);
    const ShotPlan *mate = random_below(&breeding->random, CROSS_ODDS) ? &child : pick_parent(breeding);
    const uint32_t at = random_below(&breeding->random, child.count);
    child.shots[at] = breed_shot(breeding, child.shots[at], mate->shots[MIN(at, mate->count - 1U)],
                                 at + 1 < child.count ? GRID_PRE : GRID_MAIN);
    return child;
}

static int compare_children(const void *first, const void *second) {
    const ShotPlan *a = &((const Child *)first)->wanted;
    const ShotPlan *b = &((const Child *)second)->wanted;
    for (size_t i = 0; i < LOOKAHEAD_LIMIT; i++) {
        if (a->shots[i] != b->shots[i]) {
            return a->shots[i] < b->shots[i] ? -1 : 1;
        }
    }
    return (int)a->count - (int)b->count;
}

static bool breed_generation(Breeding *breeding, Error *error) {
    const uint32_t population = breeding->move->population;
    breeding->child_count = 0;
    for (uint32_t i = 0; i < TRIES_A_CHILD * population && breeding->child_count < population; i++) {
        const ShotPlan plan = breed(breeding);
        const uint64_t key = XXH3_64bits(plan.shots, plan.count * sizeof(Shot));
        if (!seen_has(&breeding->tried, key)) {
            breeding->children[breeding->child_count++] =
                (Child){plan, planner_begin_plan(breeding->position)};
            if (!seen_add(&breeding->tried, key, error)) {
                return false;
            }
        }
    }
    // Neighbours share the most.
    qsort(breeding->children, breeding->child_count, sizeof(Child), compare_children);
    return true;
}

// Plays each child's shot number `depth`, and keeps the children that have another to play.
static bool play_children(Breeding *breeding, uint32_t depth) {
    ShotPlanner *planner = breeding->planner;
    const size_t size = planner->player->state_size;
    uint8_t *states = depth + 1 < breeding->move->lookahead
                          ? breeding->states + (size_t)(depth % 2) * breeding->move->population * size
                          : NULL;
    for (uint32_t i = 0; i < breeding->child_count; i++) {
        const Child *child = &breeding->children[i];
        planner->shots[i] = (SweepShot){depth ? &child->partial.start : &breeding->position->start,
                                        child->wanted.shots[depth]};
    }
    if (!planner_play(planner, breeding->child_count, states)) {
        return false;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < breeding->child_count; i++) {
        const MoveOutcome *outcome = &planner->outcomes[i];
        Child child = breeding->children[i];
        if (!outcome_succeeded(outcome)) {
            continue;
        }
        child.partial.plan = planner_consider(planner, &child.partial, planner->shots[i].shot, outcome,
                                              &breeding->position->ranking);
        if (states && !child.partial.plan.gains && depth + 1 < child.wanted.count) {
            child.partial.start = start_after(&child.partial.start, outcome, states + i * size);
            breeding->children[kept++] = child;
        }
    }
    breeding->child_count = kept;
    return true;
}

static bool evolve(Breeding *breeding, Error *error) {
    for (uint32_t generation = 0; generation < breeding->move->generations; generation++) {
        if (!breed_generation(breeding, error)) {
            return false;
        }
        for (uint32_t depth = 0; breeding->child_count > 0; depth++) {
            if (!play_children(breeding, depth)) {
                return false;
            }
        }
    }
    return true;
}

bool genetic_refine(ShotPlanner *planner, MovePosition *position, Error *error) {
    const MoveSpec *move = planner->player->move;
    const PartialPlan partial = planner_begin_plan(position);
    const uint64_t question = planner_question(&partial, JOURNAL_TOPIC);
    if (move->generations == 0 || position->ranking.count == 0 ||
        planner_recall(planner, &partial, JOURNAL_TOPIC)) {
        return true;
    }
    Breeding breeding = {.planner = planner,
                         .move = move,
                         .position = position,
                         .random = {random_mix(move->profile->seed) ^ position->route.identity},
                         .children = memory_new(move->population, sizeof(Child), error),
                         .states = memory_new(state_count(move), planner->player->state_size, error)};
    const bool ok = breeding.children && breeding.states && evolve(&breeding, error) &&
                    journal_add(&planner->journal, question, &position->ranking, error);
    seen_clear(&breeding.tried);
    free(breeding.children);
    free(breeding.states);
    return ok;
}
