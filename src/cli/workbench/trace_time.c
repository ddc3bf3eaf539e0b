#include "cli/workbench/trace_time.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "workbench/code/cycles.h"
#include "workbench/code/lag.h"
#include "workbench/ram/filter.h"

static json_t *lag_json(const CodeCall *code, const LagList *list) {
    json_t *stretches = json_array();
    for (size_t i = 0; i < list->count; i++) {
        const LagStretch *stretch = &list->stretches[i];
        json_array_append_new(stretches,
                              json_pack("{sI sI sb sb so}", "first", (json_int_t)stretch->first, "last",
                                        (json_int_t)stretch->last, "lag", stretch->lag, "late", stretch->late,
                                        "at", code_call_place_json(code, stretch->place)));
    }
    return json_pack("{so sI so*}", "stretches", stretches, "lag_frames", (json_int_t)list->lag_frames,
                     "late_frames", list->tells_late ? json_integer((json_int_t)list->late_frames) : NULL);
}

static void print_lag(const CodeCall *code, const LagList *list) {
    printf("%-15s%-11s%s\n", "frames", "kind", "the first ended at");
    for (size_t i = 0; i < list->count; i++) {
        const LagStretch *stretch = &list->stretches[i];
        char frames[48];
        snprintf(frames, sizeof frames, stretch->first < stretch->last ? "%zu-%zu" : "%zu", stretch->first,
                 stretch->last);
        printf("%-15s%-11s%s\n", frames,
               !stretch->late ? "lag"
               : stretch->lag ? "lag, late"
                              : "late",
               code_call_describe(code, stretch->place).text);
    }
    if (list->tells_late) {
        printf("lag frames: %zu; late frames: %zu\n", list->lag_frames, list->late_frames);
    } else {
        printf("lag frames: %zu; late frames cannot be told, because this game works while it waits\n",
               list->lag_frames);
    }
}

Status trace_lag(const CodeCall *code, const Call *call, size_t first_frame, size_t end_frame, Error *error) {
    LagList list;
    Status status =
        lag_list(&list, code->game, first_frame, end_frame, error) ? STATUS_DONE : STATUS_BAD_INPUT;
    if (status == STATUS_DONE && call->json) {
        status = print_json(lag_json(code, &list), status, error);
    } else if (status == STATUS_DONE) {
        print_lag(code, &list);
    }
    free(list.stretches);
    return status;
}

static const char *kind_of(Entered entered, bool waits) {
    return waits ? "wait" : entered == ENTERED_NMI ? "NMI" : entered == ENTERED_IRQ ? "IRQ" : "call";
}

static json_t *children_json(const CodeCall *code, const CycleTree *tree, uint32_t parent) {
    json_t *children = json_array();
    for (uint32_t child = tree->nodes[parent].first_child; child != 0;
         child = tree->nodes[child].next_sibling) {
        const CycleNode *node = &tree->nodes[child];
        json_t *object = code_call_place_json(code, node->place);
        json_object_update_new(
            object, json_pack("{ss sI sI sI so}", "kind", kind_of(node->entered, node->waits), "cycles",
                              (json_int_t)node->cycles, "own", (json_int_t)node->own_cycles, "calls",
                              (json_int_t)node->calls, "routines", children_json(code, tree, child)));
        json_array_append_new(children, object);
    }
    return children;
}

static json_t *cycles_json(const CodeCall *code, const CycleTree *tree) {
    json_t *stack = json_array();
    for (uint32_t i = 0; i < tree->last_stack.depth; i++) {
        json_array_append_new(stack, code_call_place_json(code, tree->last_stack.calls[i].routine));
    }
    return json_pack("{sI sI sI so so so sb}", "cycles", (json_int_t)tree->nodes->cycles, "own",
                     (json_int_t)tree->nodes->own_cycles, "waiting", (json_int_t)tree->waiting, "routines",
                     children_json(code, tree, 0), "stack", stack, "at",
                     code_call_place_json(code, tree->last_place), "ends_waiting", tree->ends_waiting);
}

static void print_children(const CodeCall *code, const CycleTree *tree, uint32_t parent, int depth) {
    for (uint32_t child = tree->nodes[parent].first_child; child != 0;
         child = tree->nodes[child].next_sibling) {
        const CycleNode *node = &tree->nodes[child];
        printf("%8" PRIu64 "%8" PRIu64, node->cycles, node->own_cycles);
        printf(node->waits ? "       " : "%7" PRIu64, node->calls);
        printf("  %*s%s%s\n", 2 * depth, "",
               node->waits                    ? "waiting at "
               : node->entered == ENTERED_NMI ? "NMI "
               : node->entered                ? "IRQ "
                                              : "",
               code_call_describe(code, node->place).text);
        print_children(code, tree, child, depth + 1);
    }
}

static void print_cycles(const CodeCall *code, const CycleTree *tree) {
    printf("%8s%8s%7s  %s\n", "cycles", "own", "calls", "routine");
    printf("%8" PRIu64 "%8" PRIu64 "%7s  all\n", tree->nodes->cycles, tree->nodes->own_cycles, "");
    print_children(code, tree, 0, 1);
    printf("%" PRIu64 " cycles of work, %" PRIu64 " of waiting\nat the end it was %s at %s\n",
           tree->nodes->cycles - tree->waiting, tree->waiting,
           tree->ends_waiting ? "waiting" : "still working", code_call_describe(code, tree->last_place).text);
    for (uint32_t i = tree->last_stack.depth; i-- > 0;) {
        const ActiveCall *active = &tree->last_stack.calls[i];
        printf("  in %s, ", code_call_describe(code, active->routine).text);
        printf(active->entered ? "the %s\n" : "called at %s\n",
               active->entered ? kind_of(active->entered, false)
                               : code_call_describe(code, active->site).text);
    }
}

Status trace_cycles(const CodeCall *code, const Call *call, Error *error) {
    RamFilter frames;
    CycleTree tree = {0};
    const bool counted =
        (ram_filter_parse_frames(span_of(call_text(call, "cycles")), code->frames, &frames, error) ||
         FAIL_IN(error, "--cycles")) &&
        cycles_count(&tree, code->game, frames.first, frames.last, error);
    Status status = counted ? STATUS_DONE : STATUS_BAD_INPUT;
    if (counted && call->json) {
        status = print_json(cycles_json(code, &tree), status, error);
    } else if (counted) {
        print_cycles(code, &tree);
    }
    free(tree.nodes);
    return status;
}
