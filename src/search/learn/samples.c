#include "search/learn/samples.h"

static void note_changes(const Samples *samples, const uint8_t *start, const uint8_t *state) {
    enum { STRETCH = 64 };
    for (uint32_t first = 0; first < samples->size; first += STRETCH) {
        if (memcmp(start + first, state + first, STRETCH) != 0) {
            for (uint32_t row = first; row < first + STRETCH; row++) {
                samples->varies[row] |= start[row] != state[row];
            }
        }
    }
}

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
        note_changes(samples, start, samples_state(samples, i));
    }
    return true;
}
