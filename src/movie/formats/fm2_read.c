// Reads FCEUX's .fm2, in text or binary (movie.cpp in FCEUX). A TAS Editor .fm3 begins with one.
#include "base/bytes.h"
#include "base/encoding.h"
#include "base/warnings.h"
#include "machine/nes/buttons.h"
#include "movie/formats/formats.h"

enum { PORT_UNSTATED = -1, PORT_EMPTY, PORT_PAD, PORT_ZAPPER, PORT_LAST = 255 };
enum {
    COMMAND_RESET = 1,
    COMMAND_POWER = 2,
    ZAPPER_RECORD_SIZE = 12,
    ZAPPER_TRIGGER = 2,
    SAVE_RAM_PREFIX = 8
};

typedef struct {
    Movie *movie;
    Span file;
    int64_t ports[2];
    int64_t length; // negative if unstated
    size_t header_size;
    Span log; // the frames' lines or records
    bool binary;
    bool fired[2]; // a Zapper on that port
    bool microphone;
    bool disk;
    bool has_version;
    bool has_known_key;
} Reader;

// A blob is "base64:..." or "0x...".
static bool decode_blob(Span value, Buffer *bytes) {
    Span digits = value;
    if (span_is(span_cut(&digits, ':'), "base64")) {
        return base64_decode(digits, bytes) && !bytes->failed;
    }
    if (value.length < 2 || !span_is((Span){value.start, 2}, "0x")) {
        return false;
    }
    uint8_t *room = buffer_extend(bytes, value.length / 2 - 1);
    return room && hex_decode((Span){value.start + 2, value.length - 2}, room);
}

static void read_checksum(Movie *movie, Span value) {
    Buffer bytes = {0};
    if (!decode_blob(value, &bytes) || bytes.size != DIGEST_MD5) {
        warnings_add(&movie->warnings, movie->path, "romChecksum is not an MD5, and is ignored");
    } else {
        movie_add_md5(movie, bytes.data);
    }
    buffer_free(&bytes);
}

// A 32-bit battery flag, then each battery-backed memory as a 32-bit size and its bytes.
static bool read_save_ram(Movie *movie, Span value, Error *error) {
    Buffer blob = {0};
    bool good = decode_blob(value, &blob) && blob.size >= 4;
    if (good && blob.size >= SAVE_RAM_PREFIX) {
        const size_t size = bytes_little(blob.data + 4, 4);
        good = size <= blob.size - SAVE_RAM_PREFIX;
        buffer_truncate(&movie->setup.save_ram, 0);
        buffer_append(&movie->setup.save_ram, blob.data + SAVE_RAM_PREFIX, good ? size : 0);
    }
    buffer_free(&blob);
    return good || FAIL(error, "the saved game in saveram is damaged");
}

static void read_comment(MovieNotes *notes, Span value) {
    Span name = value;
    const bool author = span_is(header_cut_key(&name), "author");
    notes_add(author ? &notes->authors : &notes->comments, author ? name : value);
}

// FCEUX shows each one for 300 frames.
static void read_subtitle(MovieNotes *notes, Span value) {
    const int64_t frame = header_count(header_cut_key(&value));
    buffer_format(&notes->subtitles, "%lld 0 0 300 FFFFFFFF %.*s\n", (long long)frame, SPAN_ARGS(value));
}

static bool read_note(Movie *movie, Span key, Span value) {
    if (span_is(key, "comment")) {
        read_comment(&movie->notes, value);
    } else if (span_is(key, "subtitle")) {
        read_subtitle(&movie->notes, value);
    } else if (span_is(key, "rerecordCount")) {
        movie->notes.rerecords = header_count(value);
    } else if (span_is(key, "romChecksum")) {
        read_checksum(movie, value);
    } else if (span_is(key, "romFilename")) {
        notes_set(&movie->notes.rom_name, value);
    } else {
        return false;
    }
    return true;
}

static void keep_key(Movie *movie, Span key, Span value) {
    buffer_format(&movie->extras.keys, "%.*s %.*s\n", SPAN_ARGS(key), SPAN_ARGS(value));
}

static bool read_setting(Reader *reader, Span key, Span value) {
    Movie *movie = reader->movie;
    MovieSetup *setup = &movie->setup;
    if (span_is(key, "palFlag")) {
        setup->region = header_flag(value) ? REGION_PAL : REGION_NTSC;
    } else if (span_is(key, "fourscore")) {
        setup->four_score = header_flag(value);
    } else if (span_is(key, "NewPPU")) {
        setup->foreign_core = header_flag(value);
        movie_name_set(setup->core, span_of(setup->foreign_core ? "NewPPU" : ""));
    } else if (span_is(key, "RAMInitOption")) {
        const int64_t option = header_count(value);
        setup->ram_fill = option == 1 ? RAM_FILL_ONES : option == 2 ? RAM_FILL_ZEROS : RAM_FILL_USUAL;
        if (option == 3) {
            movie_obstruct(movie, "random power-on RAM (RAMInitOption 3)");
            keep_key(movie, key, value);
        }
    } else if (span_is(key, "FDS") || span_is(key, "microphone") || span_is(key, "port2")) {
        // The first two matter only if they are used, and FCEUX records no input for the expansion port.
        const bool on = header_flag(value);
        reader->disk |= on && span_is(key, "FDS");
        reader->microphone |= on && span_is(key, "microphone");
        if (on) {
            movie_add_device(movie, span_is(key, "FDS") ? "the Famicom Disk System" : "a Famicom accessory",
                             0, 0);
            keep_key(movie, key, value);
        }
    } else {
        return false;
    }
    return true;
}

static bool is_text(Span line) {
    for (size_t i = 0; i < line.length; i++) {
        if ((unsigned char)line.start[i] < '\t') {
            return false;
        }
    }
    return true;
}

static bool read_key(Reader *reader, Span line, Error *error) {
    Movie *movie = reader->movie;
    Span value = line;
    const Span key = header_cut_key(&value);
    const bool had_known_key = reader->has_known_key;
    reader->has_known_key = true;
    if (!is_text(line)) {
        return FAIL(error, "this is not the text of an .fm2 movie");
    }
    if (span_is(key, "version")) {
        reader->has_version = true;
        return span_is(value, "3") || FAIL(error, "only version 3 of .fm2 is known");
    }
    if (span_is(key, "savestate")) {
        return value.length == 0 || FAIL(error, SAVE_STATE_REFUSAL);
    }
    reader->header_size += line.length + 1;
    if (reader->header_size > HEADER_LIMIT) {
        return FAIL(error, "the header is larger than the limit of %d KiB", HEADER_LIMIT >> 10);
    }
    if (span_is(key, "saveram")) {
        return value.length == 0 || read_save_ram(movie, value, error);
    }
    if (span_is(key, "port0") || span_is(key, "port1")) {
        return text_integer(value, PORT_UNSTATED, PORT_LAST, &reader->ports[key.start[4] - '0'], error) ||
               FAIL_IN(error, "%.*s", SPAN_ARGS(key));
    }
    if (span_is(key, "length")) {
        return text_integer(value, -1, MOVIE_FRAME_LIMIT, &reader->length, error) || FAIL_IN(error, "length");
    }
    if (span_is(key, "binary")) {
        reader->binary = header_flag(value);
    } else if (!read_note(movie, key, value) && !read_setting(reader, key, value)) {
        reader->has_known_key = had_known_key;
        notes_add(&movie->notes.other_keys, line);
    }
    return true;
}

// With an ordinary cartridge, FCEUX ignores the commands for disks and coins.
static Input command_input(const Reader *reader, uint32_t command) {
    if (command > (COMMAND_RESET | COMMAND_POWER) && reader->disk) {
        movie_obstruct(reader->movie, "the Famicom Disk System");
    } else if (command > (COMMAND_RESET | COMMAND_POWER)) {
        movie_add_device(reader->movie, "disk or coin commands", 0, 0);
    }
    return (command & COMMAND_RESET ? INPUT_RESET : 0) | (command & COMMAND_POWER ? INPUT_POWER : 0);
}

static uint32_t field_count(const Reader *reader) {
    return reader->movie->setup.four_score ? NES_PADS : 2;
}

static int64_t device_of(const Reader *reader, uint32_t field) {
    return reader->movie->setup.four_score ? PORT_PAD : reader->ports[field];
}

static bool read_command(const Reader *reader, Span field, Input *input, Error *error) {
    int64_t command = 0;
    if (field.length != 1 || field.start[0] != '0') {
        if (!text_integer(field, 0, UINT8_MAX, &command, error)) {
            return FAIL_IN(error, "the command");
        }
    }
    *input = command_input(reader, (uint32_t)command);
    return true;
}

// With a microphone, its switch takes the place of pad 2's Start.
static bool add_frame(const Reader *reader, Input input, Error *error) {
    const Input microphone = reader->microphone ? input & (Input)PAD_START << nes_pad_shift(1) : 0;
    if (microphone) {
        movie_add_device(reader->movie, "the Famicom's microphone", MICROPHONE_BIT, MICROPHONE_BIT);
    }
    return movie_append(reader->movie, &(Input){input ^ microphone}, 1, error);
}

// The field begins with x, y and the trigger.
static bool is_fired(Span zapper) {
    for (size_t i = 0; i < ZAPPER_TRIGGER; i++) {
        header_cut_key(&zapper);
    }
    return header_flag(header_cut_key(&zapper));
}

static bool read_text_frame(Reader *reader, Span line, Error *error) {
    Input input = 0;
    span_cut(&line, '|');
    if (!read_command(reader, span_cut(&line, '|'), &input, error)) {
        return false;
    }
    for (uint32_t pad = 0; pad < field_count(reader); pad++) {
        const Span field = span_cut(&line, '|');
        if (device_of(reader, pad) == PORT_UNSTATED) {
            reader->ports[pad] = field.length ? PORT_PAD : PORT_EMPTY;
        }
        const int64_t device = device_of(reader, pad);
        const size_t columns = device == PORT_PAD ? 8 : 0;
        // FCEUX skips what stands in the field of an empty last port, and loses its place over any other.
        const bool skipped = device == PORT_ZAPPER || (device != PORT_PAD && pad == 1);
        if (!skipped && field.length != columns) {
            return FAIL(error,
                        "pad %u has %zu columns where the header calls for %zu; the line is damaged or cut",
                        pad + 1, field.length, columns);
        }
        if (device == PORT_ZAPPER) {
            reader->fired[pad] |= is_fired(field);
        }
        Input buttons = 0;
        for (size_t i = 0; i < columns; i++) {
            buttons = buttons << 1 | (field.start[i] != '.' && field.start[i] != ' ');
        }
        input |= buttons << nes_pad_shift(pad);
    }
    return add_frame(reader, input, error);
}

static bool read_binary_frames(Reader *reader, const uint8_t *at, const uint8_t *end, Error *error) {
    size_t sizes[NES_PADS] = {0};
    size_t record = 1;
    for (uint32_t pad = 0; pad < field_count(reader); pad++) {
        const int64_t device = device_of(reader, pad);
        sizes[pad] =
            device == PORT_ZAPPER ? ZAPPER_RECORD_SIZE : device == PORT_PAD || device == PORT_UNSTATED;
        record += sizes[pad];
    }
    while (at < end && (int64_t)reader->movie->frames != reader->length) {
        if ((size_t)(end - at) < record) {
            return FAIL(error, "the movie is cut short inside frame %zu", reader->movie->frames);
        }
        Input input = command_input(reader, *at++);
        for (uint32_t pad = 0; pad < NES_PADS; at += sizes[pad++]) {
            input |= sizes[pad] == 1 ? (Input)*at << nes_pad_shift(pad) : 0;
            if (sizes[pad] == ZAPPER_RECORD_SIZE) {
                reader->fired[pad] |= at[ZAPPER_TRIGGER] != 0;
            }
        }
        if (!add_frame(reader, input, error)) {
            return false;
        }
    }
    reader->log.length = (size_t)((const char *)at - reader->log.start);
    fm3_read_modules(reader->movie, reader->file, (Span){(const char *)at, (size_t)(end - at)});
    return true;
}

static bool read_lines(Reader *reader, Lines *lines, Error *error) {
    Movie *movie = reader->movie;
    for (Span line; lines_next(lines, &line);) {
        const Span text = span_trim(line);
        const bool is_frame = text.length > 0 && text.start[0] == '|';
        if (is_frame && !reader->log.start) {
            reader->log.start = text.start;
        }
        if (is_frame && reader->binary) {
            const char *end = lines->rest.start + lines->rest.length;
            return read_binary_frames(reader, (const uint8_t *)text.start + 1, (const uint8_t *)end, error);
        }
        if (is_frame && (int64_t)movie->frames == reader->length) {
            warnings_add(&movie->warnings, movie->path,
                         "the header says 'length %zu', so the frames from line %zu on are ignored",
                         movie->frames, lines->number);
            return true;
        }
        if (text.length > 0 &&
            !(is_frame ? read_text_frame(reader, text, error) : read_key(reader, text, error))) {
            return FAIL_IN(error, "line %zu", lines->number);
        }
        if (is_frame) {
            reader->log.length = (size_t)(text.start + text.length - reader->log.start);
        }
        if ((int64_t)movie->frames == reader->length && fm3_read_modules(movie, reader->file, lines->rest)) {
            return true;
        }
    }
    return true;
}

// A device other than a pad sends nothing on the pad's wire, so to most games its port is empty.
static void read_ports(const Reader *reader) {
    Movie *movie = reader->movie;
    for (uint32_t port = 0; port < 2; port++) {
        const int64_t device = device_of(reader, port);
        movie->setup.unplugged[port] = device != PORT_PAD && device != PORT_UNSTATED;
        if (device >= PORT_ZAPPER) {
            const bool idle = device == PORT_ZAPPER && !reader->fired[port];
            const uint8_t bits = idle ? ZAPPER_LIGHT_BIT : PORT_DEVICE_BITS;
            movie_add_device(movie, device == PORT_ZAPPER ? "the Zapper" : "a controller other than the pad",
                             port == 0 ? bits : 0, port == 1 ? bits : 0);
            buffer_format(&movie->extras.keys, "port%u %lld\n", port, (long long)device);
        }
    }
    if (reader->binary) {
        buffer_append_text(&movie->extras.keys, "binary 1\n");
    }
}

bool fm2_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error) {
    Reader reader = {.movie = movie,
                     .file = {(const char *)bytes, size},
                     .ports = {PORT_UNSTATED, PORT_UNSTATED},
                     .length = -1};
    movie->notes.family = FAMILY_FCEUX;
    movie->setup.has_region = true;
    Lines lines;
    if (!lines_open(&lines, bytes, size, error) || !read_lines(&reader, &lines, error)) {
        return false;
    }
    if (!reader.has_known_key) {
        return FAIL(error, "this is not an .fm2 movie: it has no header, which begins with 'version 3'");
    }
    if (reader.length > (int64_t)movie->frames) {
        return FAIL(error, "the movie is cut short: its header says 'length %lld', but it has %zu frames",
                    (long long)reader.length, movie->frames);
    }
    if (!reader.has_version) {
        warnings_add(&movie->warnings, movie->path,
                     "FCEUX will not open it without 'version 3' as its first line");
    }
    read_ports(&reader);
    return movie_keep_lines(movie, reader.log, error);
}
