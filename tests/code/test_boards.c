// The code tools on a board that puts ROM below $8000.
#include <string.h>

#include "support/expect.h"

enum { PAGE = 0x2000, PAGES = 8 };

// An FME-7 whose last page maps page 3 at $6000 and calls it. That page adds to $10.
static void code_at_6000_is_found_there(void **state) {
    (void)state;
    static uint8_t file[16 + PAGES * PAGE] = {'N', 'E', 'S', 0x1A, PAGES / 2, 0, 0x50, 0x40};
    static const uint8_t start[] = {0xA9, 8,    0x8D, 0x00, 0x80, 0xA9, 3,    0x8D,
                                    0x00, 0xA0, 0x20, 0x00, 0x60, 0x4C, 0x0D, 0xE0};
    static const uint8_t routine[] = {0xE6, 0x10, 0x60};
    static const uint8_t vectors[] = {0x00, 0xE0, 0x00, 0xE0, 0x00, 0xE0};
    memcpy(file + sizeof file - PAGE, start, sizeof start);
    memcpy(file + sizeof file - sizeof vectors, vectors, sizeof vectors);
    memcpy(&file[16 + 3 * PAGE], routine, sizeof routine);
    write_bytes("fme7.nes", file, sizeof file);
    write_text("idle.fm2", "version 3\n|0|........|||\n|0|........|||\n");
    assert_says(0, "3:$6000", "frameshave xref fme7.nes '$10' idle.fm2");
    assert_says(0, ".org $6000", "frameshave disasm fme7.nes idle.fm2");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(code_at_6000_is_found_there)};
    return RUN_TESTS(tests);
}
