#include "search/learn/position.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "search/learn/coordinate.h"

enum { NEARBY = 4 }; // addresses

#define LEAST_MERIT 0.02
#define LEAST_STILL_MERIT 0.01
#define LEAST_LEAN 0.3

static const FoundPosition nowhere = {.axes = {{NO_ROW, "0"}, {NO_ROW, "0"}}};

static double looks(const CoordinateCandidate *candidate) {
    return candidate->steered * candidate->smooth * candidate->varied * (0.1 + candidate->holds);
}

static double lean(const CoordinateCandidate *candidate, uint32_t axis) {
    return MAX(candidate->leans[axis] - candidate->leans[!axis] / 2, 0);
}

// The share of the starts from which the candidate moves a sprite along the axis, and `other` moves the same
// one along the other axis.
static double share_of_sprites(const Walks *walks, const CoordinateCandidate *candidate, uint32_t axis,
                               const CoordinateCandidate *other) {
    uint32_t shared = 0;
    for (uint32_t start = 0; start < walks->start_count; start++) {
        shared += (candidate->sprites[axis][start] & other->sprites[!axis][start]) != 0;
    }
    return (double)shared / walks->start_count;
}

// `other` is the coordinate that has been chosen for the other axis, or NULL.
typedef double Merit(const Walks *walks, const CoordinateCandidate *candidate, uint32_t axis,
                     const CoordinateCandidate *other);

static double merit_by_sprites(const Walks *walks, const CoordinateCandidate *candidate, uint32_t axis,
                               const CoordinateCandidate *other) {
    // In a view with depth no sprite keeps step with the position, but the pad still steers it.
    const double follows = MAX(candidate->follows[axis], lean(candidate, axis) / 2);
    const double shows = MAX(candidate->shows[axis] - candidate->shows[!axis] / 2, 0);
    const double together = other ? 0.1 + share_of_sprites(walks, candidate, axis, other) : 1;
    return looks(candidate) * shows * follows * (1 + 2 * lean(candidate, axis)) * together *
           (1 - 0.7 * candidate->scrolls[axis]);
}

// For a player who is not a sprite, or a machine that does not show them.
static double merit_by_pad(const Walks *walks, const CoordinateCandidate *candidate, uint32_t axis,
                           const CoordinateCandidate *other) {
    // A y that only jumping changes has just its place beside x to speak for it.
    const int64_t gap = other ? llabs((int64_t)candidate->row - other->row) : NEARBY + 1;
    const bool blind = walks->runner->traits.sprites.count == 0;
    const double beside =
        blind && gap <= NEARBY && candidate->leans[!axis] < LEAST_LEAN ? LEAST_LEAN / (double)gap : 0;
    // Where there are sprites and it moves none, more proof is needed.
    const double doubt = blind ? 1 : 2;
    const bool steers = lean(candidate, axis) >= doubt * LEAST_LEAN && candidate->holds >= 0.5 &&
                        candidate->drives * doubt * doubt < 0.75;
    return looks(candidate) * ((steers ? lean(candidate, axis) : 0) + beside);
}

static const CoordinateCandidate *choose(const Walks *walks, CoordinateCandidates candidates, Merit *merit,
                                         uint32_t axis, const CoordinateCandidate *other) {
    const CoordinateCandidate *best = NULL;
    double most = other ? LEAST_MERIT / 2 : LEAST_MERIT;
    for (const CoordinateCandidate *next = candidates.items; next < candidates.items + candidates.count;
         next++) {
        const double value = next == other ? 0 : merit(walks, next, axis, other);
        if (value > most) {
            best = next;
            most = value;
        }
    }
    return best;
}

// The clearer axis goes first, and is returned. The other should then move the same sprites, and not another
// car's.
static uint32_t choose_pair(const Walks *walks, CoordinateCandidates candidates, Merit *merit,
                            const CoordinateCandidate **chosen) {
    double merits[POSITION_AXES];
    for (uint32_t axis = 0; axis < POSITION_AXES; axis++) {
        chosen[axis] = choose(walks, candidates, merit, axis, NULL);
        merits[axis] = chosen[axis] ? merit(walks, chosen[axis], axis, NULL) : 0;
    }
    const uint32_t first = merits[1] > merits[0];
    chosen[!first] = choose(walks, candidates, merit, !first, chosen[first]);
    return first;
}

// A coordinate that has hardly moved, such as y on a long floor, is known by moving the sprites of the other.
static bool choose_still(const Walks *walks, uint32_t axis, const CoordinateCandidate **chosen) {
    CoordinateCandidates near;
    if (!candidates_measure_near(walks, chosen[!axis]->row, &near)) {
        return false;
    }
    double most = LEAST_STILL_MERIT;
    for (const CoordinateCandidate *next = near.items; next < near.items + near.count; next++) {
        const double value = (0.5 + next->holds) * (next->shows[axis] - next->shows[!axis] / 2) *
                             share_of_sprites(walks, next, axis, chosen[!axis]);
        if (value > most) {
            chosen[axis] = next;
            most = value;
        }
    }
    return true;
}

static bool choose_position(const Walks *walks, CoordinateCandidates candidates,
                            const CoordinateCandidate **chosen) {
    const uint32_t first = choose_pair(walks, candidates, merit_by_sprites, chosen);
    if (chosen[!first]) {
        return true;
    }
    if (chosen[first] && lean(chosen[first], first) >= LEAST_LEAN) {
        return choose_still(walks, !first, chosen);
    }
    // A lone coordinate that no direction steers belongs to something that the player only passes.
    choose_pair(walks, candidates, merit_by_pad, chosen);
    return true;
}

static bool count_places(const Walks *walks, const CoordinateCandidate *const *chosen, uint32_t *count) {
    const TrialSeries *series = &walks->series;
    bool(*seen)[UINT8_MAX + 1] = trials_alloc(walks->runner, UINT8_MAX + 1, sizeof *seen);
    for (uint32_t trial = 0; seen && trial < series->count; trial++) {
        for (uint32_t frame = 0; frame < series->frames; frame++) {
            const uint8_t *bytes = series_bytes(series, trial, frame);
            uint8_t values[POSITION_AXES] = {0};
            for (uint32_t axis = 0; axis < POSITION_AXES; axis++) {
                values[axis] = chosen[axis] && chosen[axis]->column < walks->live.count
                                   ? bytes[chosen[axis]->column]
                                   : 0;
            }
            bool *place = &seen[values[0]][values[1]];
            *count += !*place;
            *place = true;
        }
    }
    return seen != NULL;
}

// `drives` keeps that measure by row from one moment to the next, as a heading drives nothing at a
// standstill.
static bool examine(const Walks *walks, double *drives, FoundPosition *found) {
    CoordinateCandidates candidates;
    if (!candidates_measure(walks, &candidates)) {
        return false;
    }
    for (CoordinateCandidate *next = candidates.items; next < candidates.items + candidates.count; next++) {
        next->drives = drives[next->row] = MAX(drives[next->row], next->drives);
    }
    const CoordinateCandidate *chosen[POSITION_AXES];
    if (!choose_position(walks, candidates, chosen)) {
        return false;
    }
    for (uint32_t axis = 0; axis < POSITION_AXES; axis++) {
        if (chosen[axis] && !coordinate_complete(walks, chosen[axis], axis, &found->axes[axis])) {
            return false;
        }
    }
    found->waited = walks->waited;
    return !position_is_found(found) || count_places(walks, chosen, &found->places);
}

// Random play leaves out the inputs that would pause or reset the game.
static bool find_with(TrialRunner *runner, const PositionQuery *query, Input tap, double *drives,
                      FoundPosition *found) {
    const Input barred = INPUT_RESET | INPUT_POWER | PAD_MENU_BUTTONS | PAD_MENU_BUTTONS << INPUT_PAD_BITS;
    Input *choices = trials_alloc(runner, query->input_count, sizeof *choices);
    Walks walks;
    if (!choices || !walks_open(&walks, runner, query->start, tap)) {
        return false;
    }
    runner->choices = choices;
    runner->choice_count = 0;
    for (uint32_t i = 0; i < query->input_count; i++) {
        if (!(query->inputs[i] & barred)) {
            choices[runner->choice_count++] = query->inputs[i];
        }
    }
    while (runner->choice_count > 1 && found->places < POSITION_LEAST_PLACES &&
           walks.frames <= query->patience) {
        FoundPosition next = nowhere;
        if (!walks_take(&walks, query->patience) ||
            (walks.start_count > 0 && !examine(&walks, drives, &next))) {
            return false;
        }
        *found = next.places > found->places ? next : *found;
    }
    return true;
}

bool position_find(WorkerPool *pool, const PositionQuery *query, FoundPosition *found, Error *error) {
    Input all = 0;
    for (uint32_t i = 0; i < query->input_count; i++) {
        all |= query->inputs[i];
    }
    *found = nowhere;
    TrialRunner runner;
    double *drives = trials_open(&runner, pool, NULL, NULL, error)
                         ? trials_alloc(&runner, runner.size, sizeof *drives)
                         : NULL;
    // Start may pause the game, so it is tapped only if the game does not begin without it.
    const bool ran = drives && find_with(&runner, query, 0, drives, found) &&
                     (!(all & PAD_START) || find_with(&runner, query, PAD_START, drives, found));
    found->steps = runner.steps;
    trials_close(&runner);
    return ran;
}

bool position_adopt(Profile *profile, const FoundPosition *found, Error *error) {
    for (uint32_t axis = 0; position_is_found(found) && axis < POSITION_AXES; axis++) {
        profile->position[axis] = expr_compile(profile->scope, found->axes[axis].text, error);
        if (!profile->position[axis]) {
            return false;
        }
        profile->position_count++;
    }
    return true;
}
