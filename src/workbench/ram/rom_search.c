#include "workbench/ram/rom_search.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "workbench/live/pattern.h"

enum { FEWEST_LETTERS = 3 };

bool rom_find_bytes(const Rom *rom, const char *pattern, RomMatch *match, void *context, Error *error) {
    const uint32_t size = rom->prg_size + rom->chr_size;
    BytePattern parsed;
    uint8_t *padded = pattern_parse(&parsed, pattern, error)
                          ? memory_new(size + PATTERN_STRIDE + PATTERN_LIMIT, 1, error)
                          : NULL;
    if (!padded) {
        return false;
    }
    memcpy(padded, rom->prg, size);
    for (uint32_t first = 0; first < size; first += PATTERN_STRIDE) {
        uint64_t marks = 0;
        for (pattern_mark(&parsed, padded + first, 1, &marks); marks != 0; marks &= marks - 1) {
            const uint32_t offset = first + (uint32_t)__builtin_ctzll(marks);
            if (offset + parsed.length <= size) {
                match(context, offset, -1);
            }
        }
    }
    free(padded);
    return true;
}

// The byte that stands for A if the text is there, or else -1.
static int32_t letter_a_at(const uint8_t *bytes, const char *text) {
    int32_t letter_a = -1;
    for (size_t i = 0; text[i] != '\0'; i++) {
        if (isalpha((unsigned char)text[i])) {
            const int32_t implied = (uint8_t)(bytes[i] - (toupper((unsigned char)text[i]) - 'A'));
            if (letter_a >= 0 && implied != letter_a) {
                return -1;
            }
            letter_a = implied;
        }
    }
    return letter_a;
}

bool rom_find_text(const Rom *rom, const char *text, RomMatch *match, void *context, Error *error) {
    const size_t length = strlen(text);
    size_t letters = 0;
    for (size_t i = 0; i < length; i++) {
        letters += isalpha((unsigned char)text[i]) != 0;
    }
    if (letters < FEWEST_LETTERS) {
        return FAIL(error, "give at least %d letters from A to Z", FEWEST_LETTERS);
    }
    for (uint32_t offset = 0; offset + length <= (size_t)rom->prg_size + rom->chr_size; offset++) {
        const int32_t letter_a = letter_a_at(rom->prg + offset, text);
        if (letter_a >= 0) {
            match(context, offset, letter_a);
        }
    }
    return true;
}
