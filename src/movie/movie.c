#include "movie/movie.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "machine/nes/buttons.h"
#include "machine/nes/rom_hash.h"
#include "movie/movie_file.h"

#define COPIED_BUFFERS(movie)                                                                                \
    &(movie)->setup.ram_pattern, &(movie)->setup.save_ram, &(movie)->notes.rom_name,                         \
        &(movie)->notes.authors, &(movie)->notes.comments, &(movie)->notes.subtitles,                        \
        &(movie)->notes.markers, &(movie)->notes.other_keys, &(movie)->notes.sync_settings,                  \
        &(movie)->notes.log_key, &(movie)->notes.branches

static void name_buttons(Movie *movie, const char *const *names) {
    for (size_t bit = 0; bit < INPUT_BUTTON_BITS; bit++) {
        snprintf(movie->buttons[bit], MOVIE_NAME_SIZE, "%s", names[bit] ? names[bit] : "");
    }
}

void movie_init(Movie *movie) {
    *movie = (Movie){.system = "NES"};
    name_buttons(movie, nes_button_names);
}

void movie_free(Movie *movie) {
    Buffer *const buffers[] = {COPIED_BUFFERS(movie), &movie->extras.keys, &movie->extras.lines,
                               &movie->recording, &movie->warnings};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        buffer_free(buffers[i]);
    }
    free(movie->path);
    free(movie->inputs);
    *movie = (Movie){0};
}

bool movie_copy(Movie *copy, const Movie *movie, size_t frames, Error *error) {
    *copy = *movie;
    copy->inputs = NULL;
    copy->frames = copy->capacity = 0;
    copy->path = movie->path ? memory_format(error, "%s", movie->path) : NULL;
    copy->warnings = copy->recording = (Buffer){0};
    copy->extras = (MovieExtras){0};
    // Their savestates and their lines have the device in them.
    if (movie->extras.port_bits[0] || movie->extras.port_bits[1]) {
        copy->notes.branches = (Buffer){0};
    }
    bool copied = copy->path || !movie->path;
    Buffer *const buffers[] = {COPIED_BUFFERS(copy)};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        const Buffer shared = *buffers[i];
        *buffers[i] = (Buffer){0};
        buffer_append(buffers[i], shared.data, shared.size);
        copied = copied && buffer_ok(buffers[i], error);
    }
    if (!copied || !movie_append(copy, movie->inputs, MIN(frames, movie->frames), error)) {
        movie_free(copy);
        return false;
    }
    return true;
}

bool movie_append(Movie *movie, const Input *inputs, size_t count, Error *error) {
    if (count > MOVIE_FRAME_LIMIT - movie->frames) {
        return FAIL(error, "the movie is longer than the limit of %d frames", MOVIE_FRAME_LIMIT);
    }
    if (!memory_reserve(&movie->inputs, &movie->capacity, movie->frames + count, sizeof(Input), error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        movie->inputs[movie->frames++] = inputs[i];
    }
    return true;
}

size_t movie_frames_to_last_input(const Movie *movie) {
    size_t frames = movie->frames;
    while (frames > 0 && movie->inputs[frames - 1] == 0) {
        frames--;
    }
    return frames;
}

Input movie_pressed(const Movie *movie) {
    Input pressed = 0;
    for (size_t i = 0; i < movie->frames; i++) {
        pressed |= movie->inputs[i];
    }
    return pressed;
}

Input movie_button(const Movie *movie, Span name) {
    for (size_t bit = 0; bit < INPUT_BUTTON_BITS && name.length > 0; bit++) {
        if (span_is(name, movie->buttons[bit])) {
            return (Input)1 << bit;
        }
    }
    return span_is(name, "Reset") ? INPUT_RESET : span_is(name, "Power") ? INPUT_POWER : 0;
}

const char *movie_button_name(const Movie *movie, Input bits) {
    const Input lowest = bits & (~bits + 1);
    return lowest == INPUT_RESET   ? "Reset"
           : lowest == INPUT_POWER ? "Power"
                                   : movie->buttons[__builtin_ctzll(lowest)];
}

bool movie_has_own_lines(const Movie *movie, MovieFamily family) {
    return movie->extras.name[0] && movie->extras.frames == movie->frames && movie->notes.family == family;
}

bool movie_is_nes(const Movie *movie) {
    return strcasecmp(movie->system, "NES") == 0;
}

bool movie_check_usable(const Movie *movie, Error *error) {
    return !movie->obstacle.text[0] || FAIL(error, "%s: %s", movie->path, movie->obstacle.text);
}

static Input bit_named(const char *name, const char *const *names) {
    for (size_t bit = 0; bit < INPUT_BUTTON_BITS; bit++) {
        if (names[bit] && strcasecmp(names[bit], name) == 0) {
            return (Input)1 << bit;
        }
    }
    return 0;
}

bool movie_use_buttons(Movie *movie, const char *const *names, Error *error) {
    const Input commands = INPUT_RESET | INPUT_POWER;
    const Input pressed = movie_pressed(movie);
    Input moves[INPUT_BUTTON_BITS] = {0};
    for (size_t bit = 0; bit < INPUT_BUTTON_BITS; bit++) {
        moves[bit] = pressed >> bit & 1 ? bit_named(movie->buttons[bit], names) : (Input)1 << bit;
        if (!moves[bit]) {
            return FAIL(error, "the movie presses '%s', and there is no such button here",
                        movie->buttons[bit]);
        }
    }
    for (size_t i = 0; i < movie->frames; i++) {
        Input moved = movie->inputs[i] & commands;
        for (Input left = movie->inputs[i] & ~commands; left; left &= left - 1) {
            moved |= moves[__builtin_ctzll(left)];
        }
        movie->inputs[i] = moved;
    }
    name_buttons(movie, names);
    return true;
}

bool movie_use_buttons_of(Movie *movie, const Movie *other, Error *error) {
    const char *names[INPUT_BUTTON_BITS];
    for (size_t bit = 0; bit < INPUT_BUTTON_BITS; bit++) {
        names[bit] = other->buttons[bit];
    }
    return movie_use_buttons(movie, names, error);
}

void movie_add_hash(Movie *movie, Digest digest) {
    if (digest.kind != DIGEST_NONE) {
        *(digest.kind == DIGEST_MD5    ? &movie->md5
          : digest.kind == DIGEST_SHA1 ? &movie->sha1
                                       : &movie->crc32) = digest;
    }
}

void movie_name_rom(Movie *movie, const Rom *rom) {
    movie->md5 = rom_hash(rom, ROM_PART_FCEUX, DIGEST_MD5);
    movie->sha1 = rom_hash(rom, ROM_PART_FILE, DIGEST_SHA1);
    movie->crc32 = (Digest){0};
    if (movie->notes.rom_name.size == 0) {
        buffer_append(&movie->notes.rom_name, rom->name, strcspn(rom->name, "\r\n"));
    }
}

void movie_set_emulator(Movie *movie, Emulator emulator) {
    MovieSetup *setup = &movie->setup;
    if (setup->emulator != emulator || setup->foreign_core) {
        setup->emulator = emulator;
        setup->core[0] = '\0';
        setup->foreign_core = false;
        buffer_free(&movie->notes.sync_settings);
        buffer_free(&movie->notes.branches);
    }
}

void movie_set_libretro(Movie *movie) {
    snprintf(movie->setup.core, sizeof movie->setup.core, "libretro");
    movie->setup.foreign_core = true;
    buffer_free(&movie->notes.branches);
}

NesSetup movie_nes_setup(const Movie *movie, const Rom *rom) {
    const MovieSetup *setup = &movie->setup;
    // Old iNES headers have a PAL bit that some NTSC games set. NesHawk ignores it, as a console does.
    const bool bit_alone = !rom->nes2 && !rom->region_guessed;
    const bool ignores_bit = setup->emulator == EMULATOR_NESHAWK || (movie->format && movie->format->by_poll);
    // QuickNES runs every cartridge as NTSC.
    const Region usual =
        setup->emulator == EMULATOR_QUICKNES || (bit_alone && ignores_bit) ? REGION_NTSC : rom->region;
    return (NesSetup){.rom = rom,
                      .emulator = setup->emulator,
                      .region = setup->has_region ? setup->region : usual,
                      .ram_fill = setup->ram_fill,
                      .ram_pattern = setup->ram_pattern.data,
                      .ram_pattern_size = (uint32_t)setup->ram_pattern.size,
                      .save_ram = setup->save_ram.size ? setup->save_ram.data : NULL,
                      .save_ram_size = (uint32_t)setup->save_ram.size,
                      .four_score = setup->four_score,
                      .plain_port = {setup->plain_port[0], setup->plain_port[1]},
                      .unplugged = {setup->unplugged[0], setup->unplugged[1]}};
}
