// A button matters if the same play, with and without it, comes out differently.
#include "nes/state.h"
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

static bool matters(Study *study, const Series *series, Input button) {
    for (uint32_t i = 0; i < series->count; i += 2) {
        series->trials[i].from = series->trials[i + 1].from = study->bases[i / 2];
        write_pair(study, button, i / 2, series_script(series, i), series_script(series, i + 1));
    }
    series_play(series, study);
    for (const Trial *trial = series->trials; trial < series->trials + series->count; trial += 2) {
        if (study->lab.spec->libretro ? trial[0].key != trial[1].key : trial[0].history != trial[1].history) {
            return true;
        }
    }
    return false;
}

bool study_buttons(Study *study) {
    Lab *lab = &study->lab;
    Series series;
    uint8_t *roles = lab_new(lab, lab->size, 1);
    if (!roles || !series_new(&series, study, 2 * study->base_count, STUDY_FRAMES, (Rows){0})) {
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
        if (matters(study, &series, button)) {
            *(button & MENU_BUTTONS ? &study->lesson->menu_buttons : &study->lesson->buttons) |= button;
        }
    }
    memcpy(lab->roles, roles, lab->size);
    return true;
}
