#include "workbench/pack/plan.h"

#include "base/error.h"

const char *const scheme_names[SCHEME_COUNT] = {"tile", "section", "rank"};

uint64_t pack_bytes(MapShape shape, uint64_t chests, PackScheme scheme) {
    if (scheme == SCHEME_SECTION) {
        return pack_divide_up(shape_level_tiles(shape), 8) +
               shape.levels * pack_divide_up(shape_level_sections(shape), 8);
    }
    return pack_divide_up(scheme == SCHEME_TILE ? shape_tiles(shape) : chests, 8);
}

PackPlan pack_plan(MapShape shape, uint64_t chests, uint64_t budget) {
    // Exact before lossy; of the exact two, the one that needs no search and no list of chests.
    static const PackScheme preferred[SCHEME_COUNT] = {SCHEME_TILE, SCHEME_RANK, SCHEME_SECTION};
    PackPlan plan = {.max_exact_chests = 8 * budget, .recommended = SCHEME_COUNT};
    for (uint32_t i = 0; i < SCHEME_COUNT; i++) {
        const PackScheme scheme = preferred[i];
        plan.bytes[scheme] = pack_bytes(shape, chests, scheme);
        plan.fits[scheme] = plan.bytes[scheme] <= budget;
        if (plan.fits[scheme] && plan.recommended == SCHEME_COUNT) {
            plan.recommended = scheme;
        }
    }
    return plan;
}
