#include "ram/cartridge.h"

#include "support/support.h"

void build_notes(void) {
    const Outcome built = shell("cp " SOURCE_DIR "/tests/ram/notes.s . && cl65 -t none -o notes.nes notes.s");
    assert_string_equal(built.err, "");
}
