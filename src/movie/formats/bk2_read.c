// Reads a .bk2 or a .tasproj.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "base/memory.h"
#include "base/warnings.h"
#include "movie/formats/bk2.h"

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
    Span timing;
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
        // After any edit it would give the wrong time.
        header->cycles = header_count(value);
        notes_add(&movie->extras.keys, line);
    } else if (span_is(key, "ClockRate")) {
        header->clock_rate = read_clock_rate(value);
        notes_add(&movie->extras.keys, line);
    } else if (span_is(key, BK2_TIMING_KEY)) {
        header->timing = value;
    } else if ((span_is(key, "IsVS") && header_flag(value)) ||
               (span_is(key, "BoardName") && span_is(value, "FDS"))) {
        movie_obstruct(movie, span_is(key, "IsVS") ? "the Vs. System" : "the Famicom Disk System");
        notes_add(&movie->extras.keys, line);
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
    for (size_t i = 0; i < EMULATOR_COUNT && core.length == 0; i++) {
        movie->setup.emulator =
            span_is(header->timing, emulator_names[i]) ? (Emulator)i : movie->setup.emulator;
    }
    if (core.length == 0 && span_is(header->timing, "libretro")) {
        movie_set_libretro(movie);
    }
    if (subframe) {
        movie_obstruct(movie, "SubNESHawk's input between frames");
    }
    if ((subframe || !movie_is_nes(movie)) && header->clock_rate >= 1) {
        movie->stated_seconds = (double)header->cycles / header->clock_rate;
    }
}

static bool open_member(const Bk2Members *members, const char *stem, Lines *lines, Error *error) {
    const Buffer *member = bk2_member(members, stem);
    return lines_open(lines, buffer_text(member), member->size, error) || FAIL_IN(error, "%s", stem);
}

static bool read_header(Movie *movie, const Bk2Members *members, Error *error) {
    Header header = {0};
    Lines lines;
    if (!open_member(members, "Header", &lines, error)) {
        return false;
    }
    for (Span line; lines_next(&lines, &line);) {
        if (!read_key(movie, &header, line, error)) {
            return false;
        }
    }
    read_core(movie, &header);
    return !header.from_save_ram || read_save_ram(movie, bk2_member(members, "MovieSaveRam"), error);
}

static bool read_notes(MovieNotes *notes, const Bk2Members *members, Error *error) {
    Lines comments;
    Lines subtitles;
    Lines markers;
    Lines settings;
    if (!open_member(members, "Comments", &comments, error) ||
        !open_member(members, "Subtitles", &subtitles, error) ||
        !open_member(members, "Markers", &markers, error) ||
        !open_member(members, "SyncSettings", &settings, error)) {
        return false;
    }
    for (Span line; lines_next(&comments, &line);) {
        notes_add(&notes->comments, line);
    }
    for (Span line; lines_next(&subtitles, &line);) {
        header_cut_key(&line);
        notes_add(&notes->subtitles, line);
    }
    for (Span line; lines_next(&markers, &line);) {
        const size_t frame = (size_t)header_count(header_cut_key(&line));
        // TAStudio puts this one in every project by itself.
        if (frame > 0 || !(line.length == 0 || span_is(line, "Power on"))) {
            notes_add_at(&notes->markers, frame, line);
        }
    }
    // BizHawk reads only the last line that is not blank.
    for (Span line; lines_next(&settings, &line);) {
        if (span_trim(line).length > 0) {
            notes_set(&notes->sync_settings, line);
        }
    }
    notes->branch_count = members->branch_count;
    return members->branch_count == 0 || members->branches_lost ||
           bk2_members_zip(members, true, &notes->branches, error);
}

// A project is where the work is, so whatever is left of its log is worth having. A finished movie that
// stops early is not.
static bool check_whole(Movie *movie, const Bk2Members *members, size_t size, bool project, Error *error) {
    if (members->log_cut && !project) {
        return FAIL(error, "the zip is cut short inside Input Log.txt");
    }
    if (!bk2_member(members, "Header")->data || !bk2_member(members, "Input Log")->data) {
        return FAIL(error, "the movie has no %s.txt",
                    bk2_member(members, "Header")->data ? "Input Log" : "Header");
    }
    // Of a project with a large greenzone, only this much is read.
    if (members->cut && size < MOVIE_FILE_LIMIT) {
        warnings_add(&movie->warnings, movie->path, "the file is cut short; %s",
                     members->log_cut ? "only the beginning of its input log is left"
                                      : "its input log is whole, but what came after that may be lost");
    }
    return true;
}

static bool read_zip(Movie *movie, const uint8_t *bytes, size_t size, bool project, Error *error) {
    movie->notes.family = FAMILY_BIZHAWK;
    Bk2Members members = {0};
    Bk2Ports ports = {0};
    bool read = bk2_members_read(&members, bytes, size, error) &&
                check_whole(movie, &members, size, project, error) && read_header(movie, &members, error) &&
                read_notes(&movie->notes, &members, error);
    if (read && movie->notes.sync_settings.size > 0 && movie_is_nes(movie)) {
        read = bk2_settings_read(movie, &ports, error) || FAIL_IN(error, "SyncSettings.json");
    }
    const Buffer *log = bk2_member(&members, "Input Log");
    read =
        read && (bk2_log_read(movie, log->data, log->size, ports, error) || FAIL_IN(error, "Input Log.txt"));
    bk2_members_free(&members);
    return read;
}

bool bk2_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error) {
    return read_zip(movie, bytes, size, false, error);
}

bool tasproj_read(Movie *movie, const uint8_t *bytes, size_t size, Error *error) {
    return read_zip(movie, bytes, size, true, error);
}
