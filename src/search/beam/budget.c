// Keeps the search within its memory. The limits go by counts that are the same for any threads, lanes and
// ranks, and never by what was really allocated, so that the route is the same too.
#include "base/memory.h"
#include "search/beam/beam.h"
#include "search/beam/order.h"

// Besides its record: its node, the record's offset, its place in the order, and its history.
enum { BYTES_A_STATE = sizeof(BeamNode) + sizeof(size_t) + sizeof(uint32_t) + 2 * sizeof(HistoryLink) };

enum {
    SLACK_SHARE = 64, // of the budget, for each arena
    SEEN_SHARE = 4,   // of the budget, at most
};

size_t budget_slack(const Beam *beam) {
    return beam->budget / SLACK_SHARE / beam->cluster->ranks;
}

size_t budget_scratch(const Beam *beam) {
    return beam_spreads(beam) ? 2 * sizeof(SortEntry) : sizeof(SortKey);
}

// For each child a node, a tag, a slot and scratch space.
static uint64_t bytes_a_parent(const Beam *beam) {
    const uint64_t inputs = beam->problem->input_count;
    return inputs * (sizeof(BeamNode) + 1 + sizeof(uint32_t) + budget_scratch(beam)) +
           (beam->twins.enabled ? 2 * sizeof(uint64_t) + inputs * sizeof(uint32_t) : 0);
}

static uint64_t lasting_bytes(const Beam *beam) {
    return beam->seen_total * SEEN_BYTES_A_KEY + history_bytes(&beam->history);
}

uint64_t budget_used(const Beam *beam) {
    const Frontier *frontier = &beam->frontier;
    return lasting_bytes(beam) + frontier->bytes + frontier->total * (BYTES_A_STATE + bytes_a_parent(beam));
}

static uint64_t left_after(const Beam *beam, uint64_t bytes) {
    return beam->budget - MIN(bytes, beam->budget);
}

size_t budget_spare(const Beam *beam) {
    return left_after(beam, budget_used(beam)) / beam->cluster->ranks;
}

// The survivors' records are not written yet, so each needs room for the longest. For the levels to come,
// they are taken to be as long as this frontier's.
uint64_t budget_width(const Beam *beam) {
    const uint64_t fixed = BYTES_A_STATE + (beam->uses_seen ? SEEN_BYTES_A_KEY : 0);
    const uint64_t longest =
        fixed + states_longest_record(states_stride(beam->children.rows, beam->pool->state_size));
    const uint64_t usual = fixed + beam->frontier.bytes / beam->frontier.total;
    const uint64_t now = left_after(beam, budget_used(beam)) / longest;
    const uint64_t lasting = left_after(beam, lasting_bytes(beam)) / (usual + longest + bytes_a_parent(beam));
    const uint64_t numbered = INT32_MAX / beam->problem->input_count;
    return MIN(MIN(now, lasting), numbered);
}

uint64_t budget_seen_keys(const Beam *beam) {
    return beam->budget / SEEN_SHARE / SEEN_BYTES_A_KEY;
}
