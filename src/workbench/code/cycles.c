#include "workbench/code/cycles.h"

#include <string.h>

#include "base/memory.h"
#include "machine/nes_waiting.h"

enum { NODE_LIMIT = 1 << 20, INTERRUPT_CYCLES = 7 };

typedef struct {
    CycleTree *tree;
    size_t first_frame;
    size_t last_frame;
    uint32_t prg_size;
    CallStack stack;
    // The node of each active call, good where the serial matches.
    uint32_t nodes[CALL_DEPTH_LIMIT];
    uint64_t serials[CALL_DEPTH_LIMIT];
    // An instruction's cycles are known when the next begins. That takes in DMA and skipped passes.
    bool owes;
    uint32_t owed_node;
    uint64_t owed_since;
    bool failed;
    Error *error;
} Counter;

static uint32_t find_child(Counter *counter, uint32_t parent, CycleNode like) {
    CycleTree *tree = counter->tree;
    uint32_t last = 0;
    for (uint32_t child = tree->nodes[parent].first_child; child != 0;
         child = tree->nodes[child].next_sibling) {
        const CycleNode *node = &tree->nodes[last = child];
        if (places_equal(node->place, like.place) && node->entered == like.entered &&
            node->waits == like.waits) {
            return child;
        }
    }
    if (!(tree->count < NODE_LIMIT ||
          FAIL(counter->error, "there are too many different calls; give fewer frames")) ||
        !memory_reserve(&tree->nodes, &tree->capacity, tree->count + 1, sizeof like, counter->error)) {
        counter->failed = true;
        return parent;
    }
    like.parent = parent;
    tree->nodes[tree->count] = like;
    *(last != 0 ? &tree->nodes[last].next_sibling : &tree->nodes[parent].first_child) = (uint32_t)tree->count;
    return (uint32_t)tree->count++;
}

static uint32_t node_of_call(Counter *counter, uint32_t depth) {
    if (depth == 0) {
        return 0;
    }
    const ActiveCall *call = &counter->stack.calls[depth - 1];
    if (counter->serials[depth - 1] != call->serial) {
        const uint32_t parent = call->entered ? 0 : node_of_call(counter, depth - 1);
        const uint32_t node =
            find_child(counter, parent, (CycleNode){call->routine, call->entered, .waits = false});
        counter->tree->nodes[node].calls++;
        counter->serials[depth - 1] = call->serial;
        counter->nodes[depth - 1] = node;
    }
    return counter->nodes[depth - 1];
}

static void charge(Counter *counter, const CodeStep *step) {
    CycleTree *tree = counter->tree;
    const NesInstruction *cpu = &step->cpu;
    uint16_t loop = 0;
    uint32_t node = node_of_call(counter, counter->stack.depth);
    tree->ends_waiting = nes_machine_in_wait_loop(step->machine, 0, cpu->pc, &loop);
    if (tree->ends_waiting) {
        const CodePlace start = {
            cpu->rom_offset == NOT_IN_ROM ? NOT_IN_ROM : cpu->rom_offset - (cpu->pc - loop), loop};
        node = find_child(counter, node, (CycleNode){start, .waits = true});
    }
    counter->owes = true;
    counter->owed_node = node;
    tree->last_place = step_place(step);
}

static bool take(void *context, const CodeStep *step) {
    Counter *counter = context;
    const uint64_t began = step->cpu.cycle - (step->cpu.entered ? INTERRUPT_CYCLES : 0);
    // A reset sets the clock back.
    if (counter->owes && began > counter->owed_since) {
        counter->tree->nodes[counter->owed_node].own_cycles += began - counter->owed_since;
    }
    counter->owed_since = began;
    if (step->frame > counter->last_frame) {
        return false;
    }
    calls_before(&counter->stack, step);
    if (step->frame < counter->first_frame) {
        calls_clear_trap(step);
    } else {
        charge(counter, step);
    }
    calls_after(&counter->stack, step);
    return !counter->failed;
}

static void set_traps(void *context, NesTraps traps, size_t frame) {
    const Counter *counter = context;
    if (frame == counter->first_frame) {
        memset(traps.code, TRAP_ALWAYS, counter->prg_size);
    }
}

bool cycles_count(CycleTree *tree, const Game *game, size_t first_frame, size_t last_frame, Error *error) {
    *tree = (CycleTree){.nodes = memory_new(1, sizeof *tree->nodes, error), .count = 1, .capacity = 1};
    Counter counter = {tree, first_frame, last_frame, game->rom.prg_size, .error = error};
    const CodeStepRun run = {
        .end_frame = last_frame + 2, .take = take, .context = &counter, .set_traps = set_traps};
    if (!tree->nodes || !steps_run(game, &run, error) || counter.failed) {
        return false;
    }
    tree->last_stack = counter.stack;
    for (size_t i = tree->count; i-- > 0;) {
        CycleNode *node = &tree->nodes[i];
        node->cycles += node->own_cycles;
        tree->nodes[node->parent].cycles += i > 0 ? node->cycles : 0;
        tree->waiting += node->waits ? node->cycles : 0;
    }
    return true;
}
