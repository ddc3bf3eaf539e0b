// Leaves out the jobs whose children would only be repeats.
//
// A game keeps the last input or two in memory, so a beam fills with twins: states that differ in nothing
// else. What was held matters only where the game looks for a press or a release of that button. If it does
// not, twins have the same child on the same input, and the merge would keep the one with the best tie. So
// only that one is made.
//
// Which buttons matter is learnt as the pass goes. A share of the needless jobs is run all the same. If one
// has a child of its own, its buttons matter from then on, and the level is stepped again. A rare use of a
// button can be missed, so nothing is left out of a pass until it has dropped a state and can prove nothing.
#include <string.h>

#include "base/memory.h"
#include "search/beam/beam.h"

enum { JOBS_A_CHECK = 16, SET_LIMIT = 128, NO_TWIN = 0 };

// A state's past, and BeamPass.matter, have a bit for each button in each of three fields: held last and
// about to be held, held last and about to be let go, and held before that.
enum { BUTTON_LIMIT = 10, RELEASES = BUTTON_LIMIT, OLDER = 2 * BUTTON_LIMIT };

// Two jobs that should have the same outcome.
typedef struct {
    uint32_t jobs[2];  // as indexes of Twins.outcomes
    uint32_t suspects; // where the twins' pasts differ
} TwinCheck;

static uint16_t buttons_of(Input input, Input all) {
    uint32_t buttons = 0;
    FOR_EACH_LANE(bit, all) {
        buttons = buttons << 1 | (input >> bit & 1);
    }
    return (uint16_t)buttons;
}

void twins_open(Beam *beam) {
    const SearchProblem *problem = beam->problem;
    const PadCopies *copies = problem->pad_copies;
    Input all = 0;
    for (uint32_t code = 0; code < problem->input_count; code++) {
        all |= problem->inputs[code];
    }
    // Twins may be allowed different inputs.
    if (!copies || problem->strategy != SEARCH_BEAM || problem->evaluator.pose_is_key ||
        problem->evaluator.allow || problem->evaluator.allow_by_carried || !is_pad_only(all) ||
        lanes_count(all) > BUTTON_LIMIT) {
        return;
    }
    Twins *twins = &beam->twins;
    for (uint32_t i = 0; i < copies->count; i++) {
        for (uint32_t code = 0; problem->roles[copies->rows[i]] == ROLE_MEMORY && code < problem->input_count;
             code++) {
            for (uint32_t older = 0; older < problem->input_count; older++) {
                key_share_add(&twins->shares[older][code], copies->rows[i], copies->values[i][older][code]);
                twins->copies_older |= copies->values[i][older][code] != copies->values[i][0][code];
            }
            twins->buttons[code] = buttons_of(problem->inputs[code], all);
            twins->enabled = true;
        }
    }
}

static uint32_t last_code(const Beam *beam, const BeamNode *node) {
    return history_last_code(&beam->history, node->trail);
}

static uint32_t older_code(const Beam *beam, const BeamNode *node) {
    return beam->twins.copies_older ? history_last_code(&beam->history, node->trail >> beam->history.bits)
                                    : 0;
}

uint64_t twins_hash(const Beam *beam, const BeamNode *node) {
    if (!beam->twins.enabled ||
        MAX(older_code(beam, node), last_code(beam, node)) >= beam->problem->input_count) {
        return node->key;
    }
    const KeyShare share = beam->twins.shares[older_code(beam, node)][last_code(beam, node)];
    const uint64_t notes = node->carried * 0x5851F42D4C957F2DU + (node_merit(node) << WAIT_BITS | node->wait);
    return key_without(node->key, node->stage, share) + random_mix(notes);
}

static uint32_t past_of(const Beam *beam, const BeamNode *node) {
    const uint32_t last = beam->twins.buttons[last_code(beam, node)];
    return (uint32_t)beam->twins.buttons[older_code(beam, node)] << OLDER | last << RELEASES | last;
}

// The bits of a past that have a meaning under this input.
static uint32_t fields_of(const Beam *beam, uint32_t code) {
    return ~0U << RELEASES ^ (uint32_t)beam->twins.buttons[code] << RELEASES ^ beam->twins.buttons[code];
}

static bool hash_states(void *context, Worker *worker) {
    const Beam *beam = context;
    const BeamNode *nodes = frontier_nodes(&beam->frontier);
    uint64_t *hashes = beam->twins.hashes.bytes;
    uint64_t *skips = beam->twins.skips.bytes;
    const size_t end = beam_share(beam, beam->frontier.count, worker->number + 1);
    for (size_t i = beam_share(beam, beam->frontier.count, worker->number); i < end; i++) {
        hashes[i] = twins_hash(beam, &nodes[i]);
        skips[i] = 0;
    }
    return true;
}

typedef struct {
    uint32_t count;
    uint32_t indexes[SET_LIMIT];
    uint32_t pasts[SET_LIMIT];
} TwinSet;

static void add_check(const Beam *beam, Buffer *checks, const TwinSet *set, uint32_t a, uint32_t b,
                      uint32_t code) {
    const uint32_t inputs = beam->problem->input_count;
    const TwinCheck check = {{set->indexes[a] * inputs + code, set->indexes[b] * inputs + code},
                             (set->pasts[a] ^ set->pasts[b]) & fields_of(beam, code)};
    twins_outcomes(beam, 0)[check.jobs[0]] = twins_outcomes(beam, 0)[check.jobs[1]] = TWIN_LAG;
    buffer_append(checks, &check, sizeof check);
}

// Gives each twin the first one whose past is the same in these bits.
static void find_kinds(const TwinSet *set, uint32_t bits, uint8_t *kinds) {
    for (uint32_t n = 0; n < set->count; n++) {
        uint32_t first = 0;
        while ((set->pasts[first] ^ set->pasts[n]) & bits) {
            first++;
        }
        kinds[n] = (uint8_t)first;
    }
}

static void plan_set(const Beam *beam, Buffer *checks, const TwinSet *set) {
    const BeamNode *nodes = frontier_nodes(&beam->frontier);
    const History history = beam->history;
    const uint64_t unchecked = beam->twins.skips_any ? JOBS_A_CHECK - 1 : 0;
    uint64_t *skips = beam->twins.skips.bytes;
    uint32_t differing = 0;
    for (uint32_t n = 1; n < set->count; n++) {
        differing |= (set->pasts[n] ^ set->pasts[0]) & beam->pass.matter;
    }
    uint8_t kinds[SET_LIMIT] = {0};
    for (uint32_t code = 0, bits = 0; code < beam->problem->input_count; code++) {
        if (bits != (differing & fields_of(beam, code))) {
            bits = differing & fields_of(beam, code);
            find_kinds(set, bits, kinds);
        }
        uint64_t ties[SET_LIMIT];
        uint8_t bests[SET_LIMIT]; // by kind
        for (uint32_t n = 0; n < set->count; n++) {
            ties[n] = history_next_tie(&history, &nodes[set->indexes[n]], code);
            bests[n] = (uint8_t)n;
            bests[kinds[n]] = ties[n] < ties[bests[kinds[n]]] ? (uint8_t)n : bests[kinds[n]];
        }
        for (uint32_t n = 0; n < set->count; n++) {
            const bool needless = bests[kinds[n]] != n;
            const bool checked = (ties[n] & unchecked) == 0;
            skips[set->indexes[n]] |= (uint64_t)(needless & !checked) << code;
            if (needless & checked) {
                add_check(beam, checks, set, n, bests[kinds[n]], code);
            }
        }
    }
}

// Each worker takes the states of some hashes. Its table holds 1 + the last state of each hash, and `earlier`
// leads from there to the others.
static bool plan_share(void *context, Worker *worker) {
    const Beam *beam = context;
    BeamWorker *beam_worker = &beam->workers[worker->number];
    const uint64_t *hashes = beam->twins.hashes.bytes;
    const uint32_t count = beam->frontier.count;
    const uint64_t workers = beam->pool->count;
    size_t own = 0;
    for (uint32_t i = 0; i < count; i++) {
        own += (hashes[i] >> 56) * workers >> 8 == worker->number;
    }
    const size_t slots = 4 * own + 1;
    if (!beam_scratch(beam, worker, (slots + 3 * own) * sizeof(uint32_t))) {
        return false;
    }
    uint32_t *table = memset(beam_worker->scratch.bytes, 0, slots * sizeof *table);
    struct {
        uint32_t index;
        uint32_t earlier;
        uint32_t is_last;
    } *entries = (void *)(table + slots);
    for (uint32_t i = 0, n = 0; i < count; i++) {
        if ((hashes[i] >> 56) * workers >> 8 == worker->number) {
            size_t slot = (uint32_t)hashes[i] * slots >> 32;
            while (table[slot] != NO_TWIN && hashes[entries[table[slot] - 1].index] != hashes[i]) {
                slot = slot + 1 < slots ? slot + 1 : 0;
            }
            entries[table[slot] != NO_TWIN ? table[slot] - 1 : n].is_last = false;
            entries[n].index = i;
            entries[n].earlier = table[slot];
            entries[n].is_last = table[slot] != NO_TWIN;
            table[slot] = ++n;
        }
    }
    buffer_truncate(&beam_worker->twin_checks, 0);
    for (uint32_t n = 0; n < own; n++) {
        if (entries[n].is_last) {
            TwinSet set;
            set.count = 0;
            uint32_t at = n + 1;
            for (; at != NO_TWIN && set.count < SET_LIMIT; at = entries[at - 1].earlier) {
                const uint32_t index = set.indexes[set.count] = entries[at - 1].index;
                set.pasts[set.count++] = past_of(beam, &frontier_nodes(&beam->frontier)[index]);
            }
            if (at == NO_TWIN) { // a part of a set would depend on the order
                plan_set(beam, &beam_worker->twin_checks, &set);
            }
        }
    }
    return buffer_ok(&beam_worker->twin_checks, &worker->error);
}

bool twins_plan(Beam *beam, Error *error) {
    Twins *twins = &beam->twins;
    const size_t count = beam->frontier.count;
    const size_t slack = budget_slack(beam);
    twins->skips_any = twins->enabled && beam->pass.dropped && !twins->steps_all;
    return !twins->enabled ||
           (arena_fit(&twins->hashes, count * sizeof(uint64_t), slack, error) &&
            arena_fit(&twins->skips, count * sizeof(uint64_t), slack, error) &&
            arena_fit(&twins->outcomes, count * beam->problem->input_count * sizeof(uint32_t), slack,
                      error) &&
            beam_run(beam, hash_states, beam, count, error) &&
            beam_run(beam, plan_share, beam, count, error));
}

// Twins that differ in one button say which it is. Only if there are none are all suspects blamed.
static uint32_t find_blame(Beam *beam) {
    uint64_t blamed[2] = {0};
    const uint32_t *outcomes = twins_outcomes(beam, 0);
    for (const BeamWorker *beam_worker = beam->workers; beam_worker < beam->workers + beam->pool->count;
         beam_worker++) {
        const TwinCheck *checks = (const TwinCheck *)beam_worker->twin_checks.data;
        for (size_t i = 0; i < beam_worker->twin_checks.size / sizeof *checks; i++) {
            const uint32_t a = outcomes[checks[i].jobs[0]];
            const uint32_t b = outcomes[checks[i].jobs[1]];
            if (a != b && a != TWIN_LAG && b != TWIN_LAG) {
                blamed[lanes_count(checks[i].suspects) > 1] |= checks[i].suspects;
            }
        }
    }
    cluster_reduce(beam->cluster, blamed, COUNT_OF(blamed), REDUCE_OR);
    return (uint32_t)(blamed[0] ? blamed[0] : blamed[1]);
}

bool twins_learn(Beam *beam) {
    enum { ODD_BLAME = 4 };
    BeamPass *pass = &beam->pass;
    if (beam->twins.steps_all) {
        beam->twins.steps_all = false;
        return false;
    }
    const uint32_t blame = find_blame(beam);
    // A frame that ends while the game is still busy with the pad blames every button. That says nothing
    // about the next frame, unless it happens there too.
    const bool odd = lanes_count(blame) >= ODD_BLAME && beam->twins.skips_any && !pass->odd_frame;
    pass->odd_frame = beam->twins.steps_all = odd;
    pass->matter |= odd ? 0 : blame;
    return blame != 0 && beam->twins.skips_any;
}
