#include "search/learn/samples.h"

bool samples_take(PlaySamples *samples, TrialRunner *runner, const uint8_t *start, SamplePlan plan) {
    *samples = (PlaySamples){.plan = plan, .count = plan.walkers * plan.stops, .size = runner->size};
    samples->states = trials_alloc(runner, samples->count, runner->size);
    samples->varies = trials_alloc(runner, runner->size, 1);
    TrialRun *trials = trials_alloc(runner, plan.walkers, sizeof *trials);
    Input(*scripts)[SAMPLE_GAP_LIMIT] = trials_alloc(runner, plan.walkers, sizeof *scripts);
    if (!samples->states || !samples->varies || !trials || !scripts) {
        return false;
    }
    for (uint32_t stop = 0; stop < plan.stops; stop++) {
        for (uint32_t walker = 0; walker < plan.walkers; walker++) {
            trials_random_inputs(runner, scripts[walker], plan.gap);
            trials[walker] = (TrialRun){.from = stop == 0 ? start : trials[walker].to,
                                        .inputs = scripts[walker],
                                        .to = samples_state(samples, stop * plan.walkers + walker)};
        }
        trials_play(runner, trials, plan.walkers, plan.gap, (RowList){0});
    }
    for (uint32_t i = 0; i < samples->count; i++) {
        const uint8_t *state = samples_state(samples, i);
        for (uint32_t row = 0; (row = trials_next_difference(runner, start, state, row)) < runner->size;
             row++) {
            samples->varies[row] = true;
        }
    }
    return true;
}
