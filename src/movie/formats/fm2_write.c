// Writes FCEUX's .fm2, as text, with the header in FCEUX's own order.
#include <string.h>

#include "base/encoding.h"
#include "machine/nes/buttons.h"
#include "movie/formats/formats.h"

static Span kept_value(const Movie *movie, const char *key) {
    return movie->notes.family == FAMILY_FCEUX ? notes_find(&movie->notes.other_keys, key) : (Span){0};
}

static Span extra_value(const Movie *movie, const char *key) {
    return movie_has_own_lines(movie, FAMILY_FCEUX) ? notes_find(&movie->extras.keys, key) : (Span){0};
}

// FCEUX uses it to tell whether a savestate belongs to a movie. Ours comes from the inputs, so that the
// same route always gives the same file.
static void write_guid(const Movie *movie, Buffer *out) {
    const Span kept = kept_value(movie, "guid");
    if (kept.start) {
        buffer_format(out, "guid %.*s\n", SPAN_ARGS(kept));
        return;
    }
    const Digest digest =
        digest_of(DIGEST_MD5, (const uint8_t *)movie->inputs, movie->frames * sizeof(Input));
    buffer_append_text(out, "guid ");
    for (size_t i = 0; i < DIGEST_MD5; i++) {
        buffer_format(out, "%s%02X", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", digest.bytes[i]);
    }
    buffer_append_byte(out, '\n');
}

int fm2_ram_option(const MovieSetup *setup) {
    return setup->ram_fill == RAM_FILL_ONES ? 1 : setup->ram_fill == RAM_FILL_ZEROS ? 2 : 0;
}

static void write_settings(const Movie *movie, Buffer *out) {
    const MovieSetup *setup = &movie->setup;
    const Span version = kept_value(movie, "emuVersion");
    buffer_format(out, "version 3\nemuVersion %.*s\n", SPAN_ARGS(version.start ? version : span_of("20605")));
    buffer_format(out, "rerecordCount %lld\npalFlag %d\nromFilename %s\nromChecksum base64:",
                  (long long)movie->notes.rerecords, setup->region == REGION_PAL,
                  buffer_text(&movie->notes.rom_name));
    base64_encode(movie->md5.bytes, DIGEST_MD5, out);
    buffer_append_byte(out, '\n');
    write_guid(movie, out);
    const struct {
        const char *key;
        int value;
    } settings[] = {
        {"fourscore", setup->four_score},
        {"microphone", 0},
        {"port0", !setup->four_score && !setup->unplugged[0]},
        {"port1", !setup->four_score && !setup->unplugged[1]},
        {"port2", 0},
        {"FDS", 0},
        {"NewPPU", strcmp(setup->core, "NewPPU") == 0},
        {"RAMInitOption", fm2_ram_option(setup)},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const Span own = extra_value(movie, settings[i].key);
        if (own.start) {
            buffer_format(out, "%s %.*s\n", settings[i].key, SPAN_ARGS(own));
        } else {
            buffer_format(out, "%s %d\n", settings[i].key, settings[i].value);
        }
    }
}

static void write_notes(const MovieNotes *notes, Buffer *out) {
    Lines lines = notes_lines(&notes->other_keys);
    for (Span line; notes->family == FAMILY_FCEUX && lines_next(&lines, &line);) {
        Span value = line;
        const Span key = header_cut_key(&value);
        if (!span_is(key, "guid") && !span_is(key, "emuVersion")) {
            notes_add(out, line);
        }
    }
    notes_write(&notes->authors, "comment author ", "\n", out);
    notes_write(&notes->comments, "comment ", "\n", out);
    lines = notes_lines(&notes->subtitles);
    for (Span text; lines_next(&lines, &text);) {
        const long long frame = movie_cut_subtitle_frame(&text);
        buffer_format(out, "subtitle %lld %.*s\n", frame, SPAN_ARGS(text));
    }
}

static void write_save_ram(const Buffer *save_ram, Buffer *out) {
    Buffer blob = {0};
    append_word(&blob, 1);
    append_word(&blob, save_ram->size);
    buffer_append(&blob, save_ram->data, save_ram->size);
    // FCEUX 2.6.5 reads the sizes of four memories.
    buffer_append(&blob, (const uint8_t[12]){0}, 12);
    buffer_append_text(out, "saveram base64:");
    base64_encode(blob.data, blob.size, out);
    buffer_append_byte(out, '\n');
    out->failed |= blob.failed;
    buffer_free(&blob);
}

static void write_frame(const MovieSetup *setup, Input input, Buffer *out) {
    char line[48] = {'|', (char)('0' + (input & INPUT_RESET ? 1 : 0) + (input & INPUT_POWER ? 2 : 0)), '|'};
    size_t length = 3;
    for (uint32_t pad = 0; pad < (setup->four_score ? NES_PADS : 2); pad++) {
        for (int bit = 7; bit >= 0 && (setup->four_score || !setup->unplugged[pad]); bit--) {
            line[length++] = nes_pad(input, pad) >> bit & 1 ? FCEUX_LETTERS[bit] : '.';
        }
        line[length++] = '|';
    }
    line[length++] = '|';
    line[length++] = '\n';
    buffer_append(out, line, length);
}

static void write_own_lines(const Buffer *log, Buffer *out) {
    Lines lines = notes_lines(log);
    for (Span line; lines_next(&lines, &line);) {
        line = span_trim(line);
        if (line.length > 0 && line.start[0] == '|') {
            buffer_append(out, line.start, line.length);
            buffer_append_byte(out, '\n');
        }
    }
}

void fm2_append(const Movie *movie, bool with_length, Buffer *bytes) {
    const bool binary = extra_value(movie, "binary").start && movie->frames > 0;
    write_settings(movie, bytes);
    write_notes(&movie->notes, bytes);
    if (movie->setup.save_ram.size > 0) {
        write_save_ram(&movie->setup.save_ram, bytes);
    }
    // FCEUX stops at the first line end after that many frames, so an empty movie needs one more.
    if (with_length || binary) {
        buffer_format(bytes, "%slength %zu\n%s", binary ? "binary 1\n" : "", movie->frames,
                      movie->frames ? "" : "\n");
    }
    if (binary) {
        buffer_append(bytes, movie->extras.lines.data, movie->extras.lines.size);
    } else if (movie_has_own_lines(movie, FAMILY_FCEUX)) {
        write_own_lines(&movie->extras.lines, bytes);
    } else {
        for (size_t frame = 0; frame < movie->frames; frame++) {
            write_frame(&movie->setup, movie->inputs[frame], bytes);
        }
    }
}

bool fm2_write(const Movie *movie, Buffer *bytes, Error *error) {
    fm2_append(movie, false, bytes);
    return buffer_ok(bytes, error);
}
