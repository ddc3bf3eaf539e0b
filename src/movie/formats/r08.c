// The .r08 that replay devices play on a real console: two bytes a record, with A in the top bit. A record
// is used up when the game asks, not by a frame: see polls.h.
#include "machine/nes/buttons.h"
#include "movie/formats/formats.h"

static uint8_t reversed(uint8_t byte) {
    uint32_t result = 0;
    for (int bit = 0; bit < 8; bit++) {
        result = result << 1 | (byte >> bit & 1);
    }
    return (uint8_t)result;
}

bool r08_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error) {
    if (size % 2 != 0) {
        return FAIL(error, "an .r08 has two bytes a record, but this has %zu; it is damaged or cut short",
                    size);
    }
    for (size_t at = 0; at < size; at += 2) {
        const Input input = reversed(bytes[at]) | (Input)reversed(bytes[at + 1]) << nes_pad_shift(1);
        if (!movie_append(movie, &input, 1, error)) {
            return false;
        }
    }
    return true;
}

bool r08_write(const Movie *movie, Buffer *bytes, Error *error) {
    for (size_t i = 0; i < movie->frames; i++) {
        buffer_append_byte(bytes, reversed(nes_pad(movie->inputs[i], 0)));
        buffer_append_byte(bytes, reversed(nes_pad(movie->inputs[i], 1)));
    }
    return buffer_ok(bytes, error);
}
