// One batch of random play: every lane leaves the same savestate, each in its own style.
#include <stdlib.h>

#include "base/memory.h"
#include "search/hunt/hunter.h"

enum { SHORTEST_TRY = 60, LONGEST_TRY = 300, MENU_ODDS = 24 };
// New code that runs this soon after other new code is taken for part of the same event.
enum { EVENT_FRAMES = 120 };

// Half of the tries leave the movie itself. Of two savestates, the less tried is taken.
static Savestate choose_savestate(Hunt *hunt, Random *random) {
    pthread_mutex_lock(&hunt->lock);
    const bool on_movie = hunt->savestate_count == hunt->start_count || random_below(random, 2) == 0;
    Savestate *first = hunt->savestates + (on_movie ? 0 : hunt->start_count);
    const uint32_t count =
        (uint32_t)(on_movie ? hunt->start_count : hunt->savestate_count - hunt->start_count);
    Savestate *one = first + random_below(random, count);
    Savestate *other = first + random_below(random, count);
    Savestate *chosen =
        one->tries < other->tries || (one->tries == other->tries && one > other) ? one : other;
    chosen->tries++;
    const Savestate copy = *chosen;
    pthread_mutex_unlock(&hunt->lock);
    return copy;
}

// Opposite directions are welcome, as few games expect them. Start and Select mostly pause, so they are rare.
static Input random_buttons(const Hunt *hunt, Random *random) {
    const Input menus = (Input)(PAD_START | PAD_SELECT) * 0x01010101;
    const Input some = random_next(random);
    const Input buttons = random_below(random, 4) == 0 ? some : some & (random_next(random) | PAD_A | PAD_B);
    return buttons & hunt->buttons & (random_below(random, MENU_ODDS) == 0 ? ~(Input)0 : ~menus);
}

// Buttons are held for a while, on top of the movie's own or alone, and one may be tapped meanwhile.
static void make_inputs(const Hunt *hunt, Random *random, size_t frame, Input *inputs, uint32_t count) {
    const uint32_t longest_hold = 2U << random_below(random, 7);
    const bool follows = random_below(random, 3) == 0;
    const Input tapped = random_below(random, 3) == 0 ? (Input)1 << random_below(random, 8) : 0;
    const uint32_t tap_frames = 1U << random_below(random, 3);
    for (uint32_t at = 0; at < count;) {
        const bool faithful = follows && random_below(random, 4) != 0;
        const Input held = faithful ? 0 : random_buttons(hunt, random);
        for (const uint32_t end = at + 1 + random_below(random, longest_hold); at < MIN(end, count); at++) {
            const Input own =
                faithful ? movie_input(&hunt->request.game->movie, frame + at) & hunt->buttons : held;
            inputs[at] = (own & ~tapped) | (at / tap_frames % 2 ? 0 : tapped);
        }
    }
}

static bool keep_savestate(Hunt *hunt, Hunter *hunter, const Savestate *from, uint32_t lane, uint32_t count,
                           bool corrupt) {
    if (hunt->savestate_count == hunt->savestate_limit ||
        from->detour.count + count + LONGEST_TRY > DETOUR_LIMIT) {
        return true;
    }
    const Batch *batch = &hunter->machine->batch;
    Savestate *kept = &hunt->savestates[hunt->savestate_count];
    *kept = (Savestate){memory_new(batch->size, 1, &hunter->error), from->leaves, .corrupt = corrupt};
    if (!kept->state ||
        !detour_extend(&kept->detour, &from->detour, hunter->inputs[lane], count, &hunter->error)) {
        free(kept->state);
        return false;
    }
    batch_get(batch, lane, kept->state);
    hunt->savestate_count++;
    return true;
}

typedef struct {
    Savestate from;
    LaneSet corrupt;
    uint32_t quiet_from[LANES_LIMIT]; // the frame from which new code is a new event
} Try;

static bool is_news(Try *try, const Glitch *glitch, uint32_t lane, uint32_t count) {
    if (glitch->kind == GLITCH_NEW_CODE) {
        if (count < try->quiet_from[lane] || glitch->values[0] < FEWEST_NEW_INSTRUCTIONS) {
            return false;
        }
        try->quiet_from[lane] = count + EVENT_FRAMES;
    }
    return !(try->corrupt >> lane & 1) || glitch_is_crash(glitch->kind) || glitch->kind == GLITCH_LEVEL_SKIP;
}

static bool take_sightings(Hunt *hunt, Hunter *hunter, Try *try, const Sightings *sightings, uint32_t count) {
    bool ok = true;
    pthread_mutex_lock(&hunt->lock);
    for (size_t kind = 0; kind < GLITCH_KINDS; kind++) {
        FOR_EACH_LANE(lane, sightings->lanes[kind]) {
            const Glitch *glitch = &sightings->glitches[kind][lane];
            ok =
                ok && (!is_news(try, glitch, lane, count) ||
                       findings_offer(hunt, glitch, &try->from, hunter->inputs[lane], count, &hunter->error));
        }
        try->corrupt |= kind == GLITCH_OVERFLOW || kind == GLITCH_OUT_OF_BOUNDS ? sightings->lanes[kind] : 0;
    }
    const LaneSet novel = sightings->novel & ~sightings->crashed;
    if (ok && novel != 0) {
        ok = keep_savestate(hunt, hunter, &try->from, lanes_lowest(novel), count,
                            try->corrupt >> lanes_lowest(novel) & 1);
    }
    pthread_mutex_unlock(&hunt->lock);
    return ok;
}

bool hunt_explore(Hunt *hunt, Hunter *hunter) {
    Batch *batch = &hunter->machine->batch;
    Try try = {choose_savestate(hunt, &hunter->random), .corrupt = 0};
    const uint32_t length = SHORTEST_TRY + random_below(&hunter->random, LONGEST_TRY - SHORTEST_TRY);
    uint32_t frames[LANES_LIMIT];
    LaneSet lanes = lanes_first(batch->lanes);
    for (uint32_t lane = 0; lane < batch->lanes; lane++) {
        frames[lane] = try.from.leaves + try.from.detour.count;
        try.quiet_from[lane] = 0;
        make_inputs(hunt, &hunter->random, frames[lane], hunter->inputs[lane], length);
    }
    try.corrupt = try.from.corrupt ? lanes : 0;
    batch_fill(batch, try.from.state);
    detector_begin(hunter->detector, frames);
    for (uint32_t at = 0; at < length && lanes != 0 && !hunt_must_stop(hunt); at++) {
        Input inputs[LANES_LIMIT];
        for (uint32_t lane = 0; lane < LANES_LIMIT; lane++) {
            inputs[lane] = hunter->inputs[lane][at];
        }
        const Sightings *sightings = detector_step(hunter->detector, inputs, lanes);
        hunter->steps += lanes_count(lanes);
        if (!take_sightings(hunt, hunter, &try, sightings, at + 1)) {
            return false;
        }
        lanes &= ~sightings->crashed;
    }
    return true;
}
