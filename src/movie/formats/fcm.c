// Reads FCE Ultra's .fcm, version 2: a header, a save state, and a stream of changes to the pads
// (oldmovie.cpp in FCEUX).
#include <string.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "base/warnings.h"
#include "machine/nes/buttons.h"
#include "movie/formats/formats.h"

enum {
    AT_VERSION = 4,
    AT_FLAGS = 8,
    AT_FRAMES = 12,
    AT_RERECORDS = 16,
    AT_STREAM_SIZE = 20,
    AT_STREAM_OFFSET = 28,
    AT_MD5 = 32,
    AT_EMULATOR_VERSION = 48,
    AT_TEXTS = 52,
};
enum { FROM_RESET = 2, FLAG_PAL = 4, FROM_POWER = 8 };
enum { IS_COMMAND = 0x80, COMMAND_NOTHING = 0, COMMAND_RESET = 1, COMMAND_POWER = 2 };

typedef struct {
    const uint8_t *at;
    const uint8_t *end;
} Stream;

static bool read_delay(Stream *stream, size_t width, size_t *delay) {
    const size_t left = (size_t)(stream->end - stream->at);
    // Recorders before 0.98.11 gave a delay of 256 or 65,536 one byte too few.
    if ((width == 1 || width == 2) && left >= width && bytes_little(stream->at, width) == 0) {
        width++;
    }
    if (left < width) {
        return false;
    }
    *delay = bytes_little(stream->at, width);
    stream->at += width;
    return true;
}

// Ends frames until there are `count`. The pads stay held, but a command acts once.
static bool hold_until(Movie *movie, size_t count, Input *input, Error *error) {
    while (movie->frames < count) {
        if (!movie_append(movie, input, 1, error)) {
            return false;
        }
        *input &= ~(INPUT_RESET | INPUT_POWER);
    }
    return true;
}

static Input apply_update(Movie *movie, uint8_t update, Input input) {
    if (!(update & IS_COMMAND)) {
        return input ^ (Input)1 << (nes_pad_shift(update >> 3 & 3) + (update & 7));
    }
    const uint8_t command = update & 0x1F;
    if (command == COMMAND_RESET || command == COMMAND_POWER) {
        return (input & ~(INPUT_RESET | INPUT_POWER)) |
               (command == COMMAND_RESET ? INPUT_RESET : INPUT_POWER);
    }
    if (command != COMMAND_NOTHING && movie->warnings.size == 0) {
        warnings_add(&movie->warnings, movie->path,
                     "its disk and coin commands are dropped, as FCEUX drops them");
    }
    return input;
}

static bool read_stream(Movie *movie, Stream stream, size_t frames, Input input, Error *error) {
    while (stream.at < stream.end && movie->frames < frames) {
        const uint8_t update = *stream.at++;
        size_t delay = 0;
        if (!read_delay(&stream, update >> 5 & 3, &delay)) {
            return FAIL(error, "the movie is cut short after frame %zu", movie->frames);
        }
        if (!hold_until(movie, MIN(movie->frames + delay, frames), &input, error)) {
            return false;
        }
        input = movie->frames < frames ? apply_update(movie, update, input) : input;
    }
    if (!hold_until(movie, frames, &input, error)) {
        return false;
    }
    const Input pressed = movie_pressed(movie);
    movie->setup.four_score = nes_pad(pressed, 2) || nes_pad(pressed, 3);
    return true;
}

static bool read_texts(MovieNotes *notes, Span texts, Error *error) {
    const char *end = texts.start + texts.length;
    const Span name = span_cut(&texts, '\0');
    const Span author = span_cut(&texts, '\0');
    if (author.start + author.length == end) {
        return FAIL(error, "the movie is cut short inside its header");
    }
    notes_set(&notes->rom_name, name);
    Lines lines = {.rest = author};
    for (Span line; lines_next(&lines, &line);) {
        notes_add(lines.number == 1 ? &notes->authors : &notes->comments, line);
    }
    return true;
}

bool fcm_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error) {
    if (size < AT_TEXTS || memcmp(bytes, "FCM\x1A", 4) != 0) {
        return FAIL(error, "this is not an .fcm movie, or it is cut short inside its header");
    }
    if (bytes_little(bytes + AT_VERSION, 4) != 2) {
        return FAIL(error, "only version 2 of .fcm is known");
    }
    const uint8_t flags = bytes[AT_FLAGS];
    const size_t frames = bytes_little(bytes + AT_FRAMES, 4);
    const size_t offset = bytes_little(bytes + AT_STREAM_OFFSET, 4);
    const size_t length = bytes_little(bytes + AT_STREAM_SIZE, 4);
    if (!(flags & (FROM_RESET | FROM_POWER))) {
        return FAIL(error, SAVE_STATE_REFUSAL);
    }
    if (offset > size || length > size - offset) {
        return FAIL(error, "the movie is cut short: its header calls for %zu bytes, but it has %zu",
                    offset + length, size);
    }
    movie->setup.has_region = true;
    movie->setup.region = flags & FLAG_PAL ? REGION_PAL : REGION_NTSC;
    movie_add_md5(movie, bytes + AT_MD5);
    movie->notes.rerecords = (int64_t)bytes_little(bytes + AT_RERECORDS, 4);
    movie->notes.family = FAMILY_FCEUX;
    buffer_format(&movie->notes.other_keys, "emuVersion %u\n",
                  (uint32_t)bytes_little(bytes + AT_EMULATOR_VERSION, 4));
    return read_texts(&movie->notes,
                      (Span){(const char *)bytes + AT_TEXTS, MIN(size - AT_TEXTS, HEADER_LIMIT)}, error) &&
           read_stream(movie, (Stream){bytes + offset, bytes + offset + length}, frames,
                       flags & FROM_POWER ? 0 : INPUT_RESET, error);
}
