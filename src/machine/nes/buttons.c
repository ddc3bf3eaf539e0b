#include "machine/nes/buttons.h"

#define PAD(p) p "A", p "B", p "Select", p "Start", p "Up", p "Down", p "Left", p "Right"

// NOLINTNEXTLINE(bugprone-suspicious-missing-comma): the prefixes are joined on purpose
const char *const nes_button_names[INPUT_BUTTON_BITS] = {PAD(""), PAD("P3 "), PAD("P2 "), PAD("P4 ")};
