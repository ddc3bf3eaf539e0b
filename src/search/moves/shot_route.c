#include "search/moves/shot_route.h"

#include "base/memory.h"
#include "base/random.h"

// A node comes after its parent.
typedef struct {
    uint32_t parent;
    Shot shot;
} ShotNode;

static ShotNode node_at(const Buffer *tree, uint32_t node) {
    return ((const ShotNode *)tree->data)[node - 1];
}

bool shot_route_extend(Buffer *tree, ShotRoute *route, const ShotPlan *plan, Error *error) {
    for (uint32_t i = 0; i < plan->count; i++) {
        buffer_append(tree, &(ShotNode){route->node, plan->shots[i]}, sizeof(ShotNode));
        route->node = (uint32_t)(tree->size / sizeof(ShotNode));
        route->identity = random_mix(route->identity + plan->shots[i] + 1);
    }
    route->level += plan->end == PLAN_ENDS_LEVEL;
    route->stage = plan->stage;
    route->totals = plan->totals;
    route->exit_key = plan->exit_key;
    route->reaches_goal = plan->end == PLAN_REACHES_GOAL;
    return buffer_ok(tree, error);
}

bool shot_route_beats(const ShotRoute *route, const ShotRoute *other) {
    if (route->reaches_goal != other->reaches_goal) {
        return route->reaches_goal;
    }
    const int64_t leads[] = {(int64_t)route->level - other->level, (int64_t)route->stage - other->stage,
                             (int64_t)route->totals.gain - other->totals.gain};
    for (size_t i = 0; !route->reaches_goal && i < COUNT_OF(leads); i++) {
        if (leads[i] != 0) {
            return leads[i] > 0;
        }
    }
    return route->totals.frames < other->totals.frames;
}

bool shot_route_follows(const Buffer *tree, const ShotRoute *route, const ShotRoute *earlier) {
    uint32_t node = route->node;
    while (node > earlier->node) {
        node = node_at(tree, node).parent;
    }
    return node == earlier->node;
}

Shot *shot_route_shots(const Buffer *tree, const ShotRoute *route, const ShotRoute *earlier, size_t *count,
                       Error *error) {
    *count = 0;
    for (uint32_t node = route->node; node != earlier->node; node = node_at(tree, node).parent) {
        ++*count;
    }
    Shot *shots = memory_new(*count, sizeof(Shot), error);
    uint32_t node = route->node;
    for (size_t i = *count; shots && i-- > 0; node = node_at(tree, node).parent) {
        shots[i] = node_at(tree, node).shot;
    }
    return shots;
}
