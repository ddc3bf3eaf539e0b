#include "movie/formats/bk2.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "base/archive.h"
#include "base/memory.h"

enum { SAVE_RAM_LIMIT = 1 << 20 };

typedef struct {
    Buffer header, log, comments, subtitles, markers, settings, save_ram;
} Members;

static void members_free(Members *members) {
    buffer_free(&members->header);
    buffer_free(&members->log);
    buffer_free(&members->comments);
    buffer_free(&members->subtitles);
    buffer_free(&members->markers);
    buffer_free(&members->settings);
    buffer_free(&members->save_ram);
}

// BizHawk ignores the extension. An absent member leaves contents->data NULL.
static bool read_member(Archive *archive, const char *stem, size_t limit, Buffer *contents, Error *error) {
    for (size_t i = 0; i < archive_count(archive); i++) {
        Span name = span_of(archive_name(archive, i));
        if (span_is(span_cut(&name, '.'), stem)) {
            return archive_read(archive, i, limit, contents, error);
        }
    }
    return true;
}

static bool read_members(const uint8_t *bytes, size_t size, Members *members, Error *error) {
    if (!archive_is_zip(bytes, size)) {
        return FAIL(error, "this is not a BizHawk movie, which is a zip");
    }
    Archive *archive = archive_open(bytes, size, error);
    const bool read = archive && read_member(archive, "Header", HEADER_LIMIT, &members->header, error) &&
                      read_member(archive, "Input Log", MOVIE_FILE_LIMIT, &members->log, error) &&
                      read_member(archive, "Comments", HEADER_LIMIT, &members->comments, error) &&
                      read_member(archive, "Subtitles", HEADER_LIMIT, &members->subtitles, error) &&
                      read_member(archive, "Markers", HEADER_LIMIT, &members->markers, error) &&
                      read_member(archive, "SyncSettings", SAVE_RAM_LIMIT, &members->settings, error) &&
                      read_member(archive, "MovieSaveRam", SAVE_RAM_LIMIT, &members->save_ram, error);
    archive_close(archive);
    if (read && (!members->header.data || !members->log.data)) {
        return FAIL(error, "the movie has no %s.txt", members->header.data ? "Input Log" : "Header");
    }
    return read;
}

// Some releases compress it a second time, with zstd.
static bool read_save_ram(Movie *movie, const Buffer *member, Error *error) {
    Buffer *save_ram = &movie->setup.save_ram;
    if (member->size == 0) {
        return FAIL(error, "the movie starts from a saved game, but has no MovieSaveRam.bin");
    }
    if (member->size < 4 || memcmp(member->data, "\x28\xB5\x2F\xFD", 4) != 0) {
        buffer_append(save_ram, member->data, member->size);
        return buffer_ok(save_ram, error);
    }
    uint8_t *room = buffer_extend(save_ram, SAVE_RAM_LIMIT);
    const size_t size = room ? ZSTD_decompress(room, SAVE_RAM_LIMIT, member->data, member->size) : 0;
    buffer_truncate(save_ram, size);
    return !ZSTD_isError(size) ? buffer_ok(save_ram, error)
                               : FAIL(error, "MovieSaveRam.bin is damaged or too large");
}

// It is written in the author's locale, so the point may be a comma.
static double read_clock_rate(Span value) {
    char text[32];
    snprintf(text, sizeof text, "%.*s", (int)MIN(value.length, sizeof text), value.start);
    char *comma = strchr(text, ',');
    if (comma) {
        *comma = '.';
    }
    return strtod(text, NULL);
}

typedef struct {
    int64_t cycles;
    double clock_rate;
    bool from_save_ram;
} Header;

static bool read_identity(Movie *movie, Span key, Span value) {
    if (span_is(key, "Author")) {
        notes_add(&movie->notes.authors, value);
    } else if (span_is(key, "rerecordCount")) {
        movie->notes.rerecords = header_count(value);
    } else if (span_is(key, "GameName")) {
        notes_set(&movie->notes.rom_name, value);
    } else if (span_is(key, "SHA1") || span_is(key, "MD5") || span_is(key, "CRC32")) {
        // Whatever the key says, the length tells which hash it is.
        movie_add_hash(movie, digest_parse(value));
    } else if (span_is(key, "Platform")) {
        movie_name_set(movie->system, value);
    } else if (span_is(key, "Core")) {
        movie_name_set(movie->setup.core, value);
    } else {
        return false;
    }
    return true;
}

static bool read_key(Movie *movie, Header *header, Span line, Error *error) {
    Span value = line;
    const Span key = header_cut_key(&value);
    if (span_is(key, "StartsFromSavestate")) {
        return !header_flag(value) || FAIL(error, SAVE_STATE_REFUSAL);
    }
    if (span_is(key, "StartsFromSaveRam")) {
        header->from_save_ram = header_flag(value);
    } else if (span_is(key, "PAL")) {
        movie->setup.has_region = true;
        movie->setup.region = header_flag(value) ? REGION_PAL : REGION_NTSC;
    } else if (span_is(key, "CycleCount")) {
        // Not kept: after any edit it would give the wrong time.
        header->cycles = header_count(value);
    } else if (span_is(key, "ClockRate")) {
        header->clock_rate = read_clock_rate(value);
    } else if (span_is(key, "IsVS") && header_flag(value)) {
        movie_obstruct(movie, "the Vs. System");
    } else if (span_is(key, "BoardName") && span_is(value, "FDS")) {
        movie_obstruct(movie, "the Famicom Disk System");
    } else if (!read_identity(movie, key, value) && !span_is(key, "MovieVersion")) {
        notes_add(&movie->notes.other_keys, line);
    }
    return true;
}

static void read_core(Movie *movie, const Header *header) {
    const Span core = span_of(movie->setup.core);
    const bool subframe = span_is(core, "SubNESHawk");
    if (span_is(core, "QuickNes") || span_is(core, "quickerNES")) {
        movie->setup.emulator = EMULATOR_QUICKNES;
    } else {
        movie->setup.foreign_core = core.length > 0 && !span_is(core, "NesHawk");
    }
    if (subframe) {
        movie_obstruct(movie, "SubNESHawk's input between frames");
    }
    if ((subframe || !movie_is_nes(movie)) && header->clock_rate >= 1) {
        movie->stated_seconds = (double)header->cycles / header->clock_rate;
    }
}

static bool read_header(Movie *movie, const Members *members, Error *error) {
    Header header = {0};
    Lines lines;
    if (!lines_open(&lines, members->header.data, members->header.size, error)) {
        return FAIL_IN(error, "Header.txt");
    }
    for (Span line; lines_next(&lines, &line);) {
        if (!read_key(movie, &header, line, error)) {
            return false;
        }
    }
    read_core(movie, &header);
    return !header.from_save_ram || read_save_ram(movie, &members->save_ram, error);
}

static bool read_notes(Movie *movie, const Members *members, Error *error) {
    Lines comments;
    Lines subtitles;
    Lines markers;
    Lines settings;
    if (!lines_open(&comments, members->comments.data, members->comments.size, error) ||
        !lines_open(&subtitles, members->subtitles.data, members->subtitles.size, error) ||
        !lines_open(&markers, members->markers.data, members->markers.size, error) ||
        !lines_open(&settings, members->settings.data, members->settings.size, error)) {
        return false;
    }
    for (Span line; lines_next(&comments, &line);) {
        notes_add(&movie->notes.comments, line);
    }
    for (Span line; lines_next(&subtitles, &line);) {
        header_cut_key(&line);
        notes_add(&movie->notes.subtitles, line);
    }
    for (Span line; lines_next(&markers, &line);) {
        const size_t frame = (size_t)header_count(header_cut_key(&line));
        // TAStudio puts this one in every project by itself.
        if (frame > 0 || !(line.length == 0 || span_is(line, "Power on"))) {
            notes_add_at(&movie->notes.markers, frame, line);
        }
    }
    // BizHawk reads only the last line that is not blank.
    for (Span line; lines_next(&settings, &line);) {
        if (span_trim(line).length > 0) {
            notes_set(&movie->notes.sync_settings, line);
        }
    }
    return true;
}

bool bk2_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error) {
    movie->notes.family = FAMILY_BIZHAWK;
    const Buffer *settings = &movie->notes.sync_settings;
    Members members = {0};
    bool has_ports = false;
    const bool read = read_members(bytes, size, &members, error) && read_header(movie, &members, error) &&
                      read_notes(movie, &members, error) &&
                      (settings->size == 0 || !movie_is_nes(movie) ||
                       bk2_settings_read(movie, &has_ports, error) || FAIL_IN(error, "SyncSettings.json")) &&
                      (bk2_log_read(movie, members.log.data, members.log.size, has_ports, error) ||
                       FAIL_IN(error, "Input Log.txt"));
    members_free(&members);
    return read;
}

static const char *core_name(const Movie *movie) {
    const MovieSetup *setup = &movie->setup;
    if (!movie_is_nes(movie) || (movie->notes.family == FAMILY_BIZHAWK && setup->core[0])) {
        return setup->core;
    }
    return setup->emulator == EMULATOR_QUICKNES ? "QuickNes" : "NesHawk";
}

static void write_key(Buffer *out, const char *key, const char *value) {
    if (value[0]) {
        buffer_format(out, "%s %s\r\n", key, value);
    }
}

static void write_header(const Movie *movie, Buffer *out) {
    const MovieNotes *notes = &movie->notes;
    buffer_format(out, "MovieVersion BizHawk v2.0.0\r\nrerecordCount %lld\r\n", (long long)notes->rerecords);
    if (notes->authors.size > 0) {
        buffer_append_text(out, "Author ");
        notes_write(&notes->authors, "", ", ", out);
        buffer_truncate(out, out->size - 2);
        buffer_append_text(out, "\r\n");
    }
    write_key(out, "Platform", movie->system);
    write_key(out, "GameName", buffer_text(&notes->rom_name));
    DigestText sha1 = digest_text(movie->sha1.kind ? &movie->sha1 : &movie->crc32);
    for (char *digit = sha1.text; *digit; digit++) {
        *digit = (char)toupper(*digit);
    }
    write_key(out, "SHA1", sha1.text);
    write_key(out, "MD5", digest_text(&movie->md5).text);
    write_key(out, "Core", core_name(movie));
    write_key(out, "PAL", movie->setup.region == REGION_PAL ? "True" : "");
    write_key(out, "StartsFromSaveRam", movie->setup.save_ram.size > 0 ? "True" : "");
    if (notes->family == FAMILY_BIZHAWK) {
        notes_write(&notes->other_keys, "", "\r\n", out);
    }
}

bool bk2_write(const Movie *movie, Buffer *bytes, Error *error) {
    Members text = {0};
    write_header(movie, &text.header);
    notes_write(&movie->notes.comments, "", "\r\n", &text.comments);
    notes_write(&movie->notes.subtitles, "subtitle ", "\r\n", &text.subtitles);
    if (movie_is_nes(movie)) {
        bk2_settings_write(movie, &text.settings);
    } else {
        buffer_append_text(&text.settings, buffer_text(&movie->notes.sync_settings));
    }
    buffer_append_text(&text.settings, "\r\n");
    const ArchiveMember members[] = {
        {"Header.txt", &text.header},       {"Comments.txt", &text.comments},
        {"Subtitles.txt", &text.subtitles}, {"SyncSettings.json", &text.settings},
        {"Input Log.txt", &text.log},       {"MovieSaveRam.bin", &movie->setup.save_ram},
    };
    const bool built =
        input_log_write(movie, &text.log, error) &&
        archive_build(members, COUNT_OF(members) - (movie->setup.save_ram.size > 0 ? 0 : 1), bytes, error);
    members_free(&text);
    return built;
}
