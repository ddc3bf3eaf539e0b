#include "search/learn/key_inference.h"

#include "search/learn/inert.h"
#include "search/learn/pad_copies.h"

enum { ROUNDS = 4 };

static const SamplePlan sample_plan = {16, 4, 20};

typedef struct {
    const Machine *machine;
    uint8_t *needed;
} Reads;

static void note_read(void *context, uint32_t address) {
    const Reads *reads = context;
    const int32_t row = machine_mirrored_row(reads->machine, address);
    if (row != NO_ROW) {
        reads->needed[row] = true;
    }
}

static bool note_reads(const Expr *expr, Reads *reads) {
    return !expr || expr_visit_reads(expr, note_read, reads);
}

// False if the profile reads through a pointer or an index, so that any byte may be needed.
static bool find_needed(const Profile *profile, Reads *reads) {
    bool fixed = note_reads(profile->pose, reads);
    for (const ProfileStage *stage = profile->stages; stage < profile->stages + profile->stage_count;
         stage++) {
        fixed = fixed && note_reads(stage->goal, reads) && note_reads(stage->fail, reads) &&
                note_reads(stage->score, reads);
    }
    for (size_t i = 0; i < profile->position_count; i++) {
        fixed = fixed && note_reads(profile->position[i], reads);
    }
    for (size_t i = 0; i < profile->input_count; i++) {
        fixed = fixed && note_reads(profile->inputs[i].when, reads);
    }
    return fixed;
}

static bool hide_inert(TrialRunner *runner, const SearchTask *task, PadCopies *copies) {
    Reads reads = {task->machine, trials_alloc(runner, runner->size, 1)};
    uint8_t *uses = trials_alloc(runner, runner->size, 1);
    runner->choices = task->problem.inputs;
    runner->choice_count = task->problem.input_count;
    PlaySamples samples;
    return reads.needed && uses &&
           (!find_needed(task->profile, &reads) ||
            (samples_take(&samples, runner, task->start, sample_plan) &&
             inert_find(runner, task->problem.spec, &samples, reads.needed, ROUNDS, uses) &&
             pad_copies_find(runner, &samples, copies)));
}

bool key_infer(const SearchTask *task, uint8_t *roles, uint32_t *hidden, PadCopies *copies, Error *error) {
    TrialRunner runner;
    const bool inferred = trials_open(&runner, &task->workspace->pool, NULL, task->roles, error) &&
                          hide_inert(&runner, task, copies);
    for (uint32_t row = 0; inferred && row < runner.size; row++) {
        roles[row] = runner.roles[row];
        *hidden += roles[row] != task->roles[row];
    }
    trials_close(&runner);
    return inferred;
}
