// A button matters if the same play, with and without it, comes out differently.
#include "machine/nes/state.h"
#include "search/learn/study.h"

enum { SETTLING_FRAMES = 8, TAP_FRAMES = 6 };

static Input opposite(Input button) {
    const Input pairs[] = {NES_UP | NES_DOWN, NES_LEFT | NES_RIGHT};
    return button & pairs[0] ? pairs[0] ^ button : button & pairs[1] ? pairs[1] ^ button : 0;
}

// Half the pairs hold the button and half tap it. Most have other buttons down too, for some act only then.
static void write_pair(Study *study, Input button, uint32_t number, Input *without, Input *with) {
    lab_script(&study->lab, without, STUDY_FRAMES);
    for (uint32_t frame = 0; frame < STUDY_FRAMES; frame++) {
        const bool down = frame > 0 && frame < STUDY_FRAMES - SETTLING_FRAMES &&
                          (number % 2 == 0 || frame / TAP_FRAMES % 2 == 0);
        without[frame] &= number % 4 == 0 ? 0 : ~(button | opposite(button));
        with[frame] = without[frame] | (down ? button : 0);
    }
}

// A libretro core has no lanes to fill, so there it stops at the first pair that differs.
static bool matters(Study *study, const Series *series, const uint8_t *const *bases, Input button) {
    const bool slow = study->lab.spec->libretro;
    for (uint32_t i = 0; i < series->count; i += 2) {
        series->trials[i].from = series->trials[i + 1].from = bases[i / 2];
        write_pair(study, button, i / 2, series_script(series, i), series_script(series, i + 1));
    }
    if (!slow) {
        series_play(series, study);
    }
    for (Trial *pair = series->trials; pair < series->trials + series->count; pair += 2) {
        if (slow) {
            lab_play(&study->lab, pair, 2, series->frames, series->watched);
        }
        if (slow ? pair[0].key != pair[1].key : pair[0].history != pair[1].history) {
            return true;
        }
    }
    return false;
}

// Where Down works, Up may too, but only at a ladder. So it is tried further afield.
static void try_opposites(Study *study, const Series *series, const Samples *samples) {
    Input *found = &study->lesson->buttons;
    for (uint32_t first = 0; first < samples->count; first += study->base_count) {
        const uint8_t *bases[STUDY_BASE_LIMIT] = {0};
        for (uint32_t i = 0; i < study->base_count; i++) {
            bases[i] = samples_state(samples, first + i);
        }
        FOR_EACH_LANE(bit, study->buttons & DIRECTIONS & ~*found) {
            const Input button = (Input)1 << bit;
            *found |= *found & opposite(button) && matters(study, series, bases, button) ? button : 0;
        }
    }
}

bool study_buttons(Study *study, const Samples *samples) {
    Lab *lab = &study->lab;
    Series series;
    uint8_t *roles = lab_new(lab, lab->size, 1);
    if (!roles || !study_series(&series, study, 2 * study->base_count, STUDY_FRAMES, (Rows){0})) {
        return false;
    }
    // Games keep a record even of buttons that they never use, so on the NES only the picture counts.
    memcpy(roles, lab->roles, lab->size);
    if (!lab->spec->libretro) {
        for (uint32_t row = 0; row < lab->size; row++) {
            uint32_t address = 0;
            const bool shown = row >= ROW_PALETTE && !lab_address(lab->machine, row, &address);
            lab->roles[row] = shown || row == ROW_SCROLL_X || row == ROW_SCROLL_Y ? ROLE_VIDEO : ROLE_HIDDEN;
        }
    }
    FOR_EACH_LANE(bit, study->buttons) {
        const Input button = (Input)1 << bit;
        if (matters(study, &series, study->bases, button)) {
            *(button & MENU_BUTTONS ? &study->lesson->menu_buttons : &study->lesson->buttons) |= button;
        }
    }
    try_opposites(study, &series, samples);
    memcpy(lab->roles, roles, lab->size);
    return true;
}
