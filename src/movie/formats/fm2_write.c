// Writes FCEUX's .fm2, as text, with the header in FCEUX's own order.
#include <string.h>

#include "base/encoding.h"
#include "machine/nes/buttons.h"
#include "movie/formats/formats.h"

static Span kept_value(const Movie *movie, const char *key) {
    return movie->notes.family == FAMILY_FCEUX ? notes_find(&movie->notes.other_keys, key) : (Span){0};
}

// FCEUX uses it to tell whether a save state belongs to a movie. Ours comes from the inputs, so that the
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
    buffer_format(out, "fourscore %d\nmicrophone 0\nport0 %d\nport1 %d\nport2 0\nFDS 0\nNewPPU %d\n",
                  setup->four_score, !setup->four_score && !setup->unplugged[0],
                  !setup->four_score && !setup->unplugged[1], strcmp(setup->core, "NewPPU") == 0);
    buffer_format(out, "RAMInitOption %d\n",
                  setup->ram_fill == RAM_FILL_ONES    ? 1
                  : setup->ram_fill == RAM_FILL_ZEROS ? 2
                                                      : 0);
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
    buffer_append(&blob, "\1\0\0\0", 4);
    for (int shift = 0; shift < 32; shift += 8) {
        buffer_append_byte(&blob, (uint8_t)(save_ram->size >> shift));
    }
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
            line[length++] = nes_pad(input, pad) >> bit & 1 ? "ABSTUDLR"[bit] : '.';
        }
        line[length++] = '|';
    }
    line[length++] = '|';
    line[length++] = '\n';
    buffer_append(out, line, length);
}

bool fm2_write(const Movie *movie, Buffer *bytes, Error *error) {
    write_settings(movie, bytes);
    write_notes(&movie->notes, bytes);
    if (movie->setup.save_ram.size > 0) {
        write_save_ram(&movie->setup.save_ram, bytes);
    }
    for (size_t frame = 0; frame < movie->frames; frame++) {
        write_frame(&movie->setup, movie->inputs[frame], bytes);
    }
    return buffer_ok(bytes, error);
}
