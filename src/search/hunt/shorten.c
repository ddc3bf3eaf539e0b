// Each lane plays the finding's detour with one change. The best that still shows the glitch takes its place.
#include "base/memory.h"
#include "base/system.h"
#include "search/hunt/hunter.h"

enum { PATIENCE = 5, MOST_ROUNDS = 100 };

static Detour vary(const Detour *detour, Random *random, Input *inputs) {
    enum { CUT, CUT_START, RELEASE_ALL, RELEASE_ONE, START_EARLIER, CHANGES };
    Detour varied = {detour->start, detour->count,
                     memcpy(inputs, detour->inputs, detour->count * sizeof *inputs)};
    const uint32_t change = random_below(random, CHANGES);
    const uint32_t first = change == CUT_START ? 0 : random_below(random, detour->count);
    const uint32_t length =
        1 + random_below(random, MAX((detour->count - first) >> random_below(random, 6), 1));
    if (change == START_EARLIER) {
        varied.start = random_below(random, 2) ? random_below(random, detour->start + 1)
                                               : detour->start - (detour->start > 0);
    } else if (change == CUT || change == CUT_START) {
        // The end stays as long as it was, in case the glitch needs time to show.
        memmove(inputs + first, inputs + first + length, (detour->count - first - length) * sizeof *inputs);
    } else {
        const Input released =
            change == RELEASE_ALL ? ~(Input)0 : (Input)0x01010101 << random_below(random, 8);
        const bool everywhere = random_below(random, 2) == 0;
        for (uint32_t at = everywhere ? 0 : first; at < (everywhere ? detour->count : first + length); at++) {
            inputs[at] &= ~released;
        }
    }
    return varied;
}

// The movie's length, and then how many buttons the detour holds.
static uint64_t cost_of(const Hunt *hunt, const Detour *detour) {
    uint64_t held = 0;
    for (uint32_t at = 0; at < detour->count; at++) {
        held += (uint64_t)__builtin_popcountll(detour->inputs[at]);
    }
    return (uint64_t)(hunt->savestates[detour->start].leaves + detour->count) << 32 | held;
}

static bool try_round(const Hunt *hunt, Hunter *hunter, Finding *finding) {
    Batch *batch = &hunter->machine->batch;
    const GlitchKind kind = finding->glitch.kind;
    Detour varied[LANES_LIMIT];
    uint32_t frames[LANES_LIMIT];
    batch_fill(batch, hunt->savestates[finding->detour.start].state);
    for (uint32_t lane = 0; lane < batch->lanes; lane++) {
        varied[lane] = vary(&finding->detour, &hunter->random, hunter->inputs[lane]);
        frames[lane] = hunt->savestates[varied[lane].start].leaves;
        batch_put(batch, lane, hunt->savestates[varied[lane].start].state);
    }
    detector_begin(hunter->detector, frames);
    Detour best = finding->detour;
    uint64_t least = cost_of(hunt, &best);
    LaneSet lanes = lanes_first(batch->lanes);
    for (uint32_t at = 0; at < finding->detour.count && lanes != 0; at++) {
        Input inputs[LANES_LIMIT];
        for (uint32_t lane = 0; lane < LANES_LIMIT; lane++) {
            inputs[lane] = hunter->inputs[lane][at];
        }
        const Sightings *sightings = detector_step(hunter->detector, inputs, lanes);
        hunter->steps += lanes_count(lanes);
        lanes &= ~sightings->crashed;
        FOR_EACH_LANE(lane, sightings->lanes[kind]) {
            const Detour shown = {varied[lane].start, at + 1, varied[lane].inputs};
            if (sightings->glitches[kind][lane].key == finding->glitch.key && cost_of(hunt, &shown) < least) {
                least = cost_of(hunt, &shown);
                best = shown;
            }
        }
    }
    if (best.inputs == finding->detour.inputs) {
        return false;
    }
    best.inputs = memcpy(finding->detour.inputs, best.inputs, best.count * sizeof *best.inputs);
    finding->detour = best;
    finding->leaves = hunt->savestates[best.start].leaves;
    return true;
}

void hunt_shorten(const Hunt *hunt, Hunter *hunter, Finding *finding, double deadline) {
    detector_expect(hunter->detector, &finding->glitch);
    for (uint32_t round = 0, failures = 0;
         round < MOST_ROUNDS && failures < PATIENCE && !hunt_must_stop(hunt) &&
         (deadline == 0 || system_seconds() < deadline);
         round++) {
        failures = try_round(hunt, hunter, finding) ? 0 : failures + 1;
    }
}
