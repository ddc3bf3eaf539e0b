#include "search/learn/samples.h"

bool samples_take(Samples *samples, Lab *lab, const uint8_t *start, SamplePlan plan) {
    *samples = (Samples){.plan = plan, .count = plan.walkers * plan.stops, .size = lab->size};
    samples->states = lab_new(lab, samples->count, lab->size);
    samples->varies = lab_new(lab, lab->size, 1);
    Trial *trials = lab_new(lab, plan.walkers, sizeof *trials);
    Input(*scripts)[SAMPLE_GAP_LIMIT] = lab_new(lab, plan.walkers, sizeof *scripts);
    if (!samples->states || !samples->varies || !trials || !scripts) {
        return false;
    }
    for (uint32_t stop = 0; stop < plan.stops; stop++) {
        for (uint32_t walker = 0; walker < plan.walkers; walker++) {
            lab_script(lab, scripts[walker], plan.gap);
            trials[walker] = (Trial){.from = stop == 0 ? start : trials[walker].to,
                                     .inputs = scripts[walker],
                                     .to = samples_state(samples, stop * plan.walkers + walker)};
        }
        lab_play(lab, trials, plan.walkers, plan.gap, (Rows){0});
    }
    for (uint32_t i = 0; i < samples->count; i++) {
        const uint8_t *state = samples_state(samples, i);
        for (uint32_t row = 0; (row = lab_next_difference(lab, start, state, row)) < lab->size; row++) {
            samples->varies[row] = true;
        }
    }
    return true;
}
