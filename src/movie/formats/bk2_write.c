// Writes a .bk2 or a .tasproj, as BizHawk 2.10 expects them.
#include <ctype.h>
#include <string.h>

#include "movie/formats/bk2.h"

static void write_key(Buffer *out, const char *key, const char *value) {
    if (value[0]) {
        buffer_format(out, "%s %s\r\n", key, value);
    }
}

// BizHawk matches the name exactly. QuickNES was renamed in 2.10, so a movie keeps the name that it came
// with.
static void write_core(const Movie *movie, Buffer *out) {
    const MovieSetup *setup = &movie->setup;
    if (strcmp(setup->core, "libretro") == 0) {
        write_key(out, BK2_TIMING_KEY, setup->core);
    } else if (!movie_is_nes(movie) || (movie->notes.family == FAMILY_BIZHAWK && setup->core[0])) {
        write_key(out, "Core", setup->core);
    } else if (setup->emulator == EMULATOR_NESHAWK || setup->emulator == EMULATOR_QUICKNES) {
        write_key(out, "Core", setup->emulator == EMULATOR_QUICKNES ? "quickerNES" : "NesHawk");
    } else {
        write_key(out, BK2_TIMING_KEY, emulator_names[setup->emulator]);
    }
}

// To Gambatte a Game Boy Color is a mode of the Game Boy, and BizHawk refuses a movie of another system.
static void write_platform(const Movie *movie, Buffer *out) {
    const bool own_core = movie->setup.core[0] && strcmp(movie->setup.core, "libretro") != 0;
    const bool color =
        span_is(span_of(movie->system), "GBC") && (!own_core || strcmp(movie->setup.core, "Gambatte") == 0);
    write_key(out, "Platform", color ? "GB" : movie->system);
    write_key(out, "IsCGBMode", color && !notes_find(&movie->notes.other_keys, "IsCGBMode").start ? "1" : "");
}

static void write_header(const Movie *movie, bool project, Buffer *out) {
    const MovieNotes *notes = &movie->notes;
    buffer_format(out, "MovieVersion BizHawk %s\r\nrerecordCount %lld\r\n",
                  project ? "v2.0 Tasproj v1.1" : "v2.0.0", (long long)notes->rerecords);
    if (notes->authors.size > 0) {
        buffer_append_text(out, "Author ");
        notes_write(&notes->authors, "", ", ", out);
        buffer_truncate(out, out->size - 2);
        buffer_append_text(out, "\r\n");
    }
    write_platform(movie, out);
    write_key(out, "GameName", buffer_text(&notes->rom_name));
    DigestText sha1 = digest_text(movie->sha1.kind ? &movie->sha1 : &movie->crc32);
    for (char *digit = sha1.text; *digit; digit++) {
        *digit = (char)toupper(*digit);
    }
    write_key(out, "SHA1", sha1.text);
    write_key(out, "MD5", digest_text(&movie->md5).text);
    write_core(movie, out);
    write_key(out, "PAL", movie->setup.region == REGION_PAL ? "1" : "");
    write_key(out, "StartsFromSaveRam", movie->setup.save_ram.size > 0 ? "True" : "");
    if (notes->family == FAMILY_BIZHAWK) {
        notes_write(&notes->other_keys, "", "\r\n", out);
    }
    if (movie_has_own_lines(movie, FAMILY_BIZHAWK)) {
        notes_write(&movie->extras.keys, "", "\r\n", out);
    }
}

// TAStudio needs a marker on frame 0.
static void write_markers(const Movie *movie, Buffer *out) {
    Buffer sorted = {0};
    markers_sort(&movie->notes.markers, &sorted);
    buffer_append_text(out, buffer_text(&sorted)[0] == '0' ? "" : "0\tPower on\r\n");
    Lines lines = notes_lines(&sorted);
    for (Span text; lines_next(&lines, &text);) {
        const Span frame = header_cut_key(&text);
        buffer_format(out, "%.*s\t%.*s\r\n", SPAN_ARGS(frame), SPAN_ARGS(text));
    }
    out->failed |= sorted.failed;
    buffer_free(&sorted);
}

// The lines of the branches are read by the project's key, so that has to stay as it is.
static bool keeps_branches(const Movie *movie) {
    return movie->notes.family == FAMILY_BIZHAWK && movie->notes.branches.size > 0 &&
           (movie_has_own_lines(movie, FAMILY_BIZHAWK) || bk2_own_key_fits(movie));
}

static bool write_zip(const Movie *movie, bool project, Buffer *bytes, Error *error) {
    enum { HEADER, COMMENTS, SUBTITLES, SETTINGS, LOG, SAVE_RAM, MARKERS, PARTS };
    static const char *const names[PARTS] = {"Header.txt",        "Comments.txt",  "Subtitles.txt",
                                             "SyncSettings.json", "Input Log.txt", "MovieSaveRam.bin",
                                             "Markers.txt"};
    const MovieNotes *notes = &movie->notes;
    const bool branches = project && keeps_branches(movie);
    Buffer parts[PARTS] = {0};
    write_header(movie, project, &parts[HEADER]);
    notes_write(&notes->comments, "", "\r\n", &parts[COMMENTS]);
    notes_write(&notes->subtitles, "subtitle ", "\r\n", &parts[SUBTITLES]);
    if (movie_is_nes(movie)) {
        bk2_settings_write(movie, branches || movie_has_own_lines(movie, FAMILY_BIZHAWK), &parts[SETTINGS]);
    } else {
        buffer_append_text(&parts[SETTINGS], buffer_text(&notes->sync_settings));
    }
    buffer_append_text(&parts[SETTINGS], "\r\n");
    // The branches bring the saved game with them, packed as they are.
    buffer_append(&parts[SAVE_RAM], movie->setup.save_ram.data, branches ? 0 : movie->setup.save_ram.size);
    if (project) {
        write_markers(movie, &parts[MARKERS]);
    }
    Bk2Members members = {0};
    bool built = bk2_log_write(movie, branches || bk2_knows_its_key(movie), &parts[LOG], error);
    for (size_t i = 0; i < PARTS; i++) {
        built = built && buffer_ok(&parts[i], error) &&
                ((i > LOG && parts[i].size == 0) || bk2_members_add(&members, names[i], &parts[i], error));
        buffer_free(&parts[i]);
    }
    built = built &&
            (!branches || bk2_members_read(&members, notes->branches.data, notes->branches.size, error)) &&
            bk2_members_zip(&members, false, bytes, error);
    bk2_members_free(&members);
    return built;
}

bool bk2_write(const Movie *movie, Buffer *bytes, Error *error) {
    return write_zip(movie, false, bytes, error);
}

bool tasproj_write(const Movie *movie, Buffer *bytes, Error *error) {
    return write_zip(movie, true, bytes, error);
}
