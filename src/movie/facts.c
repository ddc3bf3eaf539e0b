#include "movie/facts.h"

#include <math.h>
#include <string.h>

#include "base/json_text.h"
#include "machine/nes/mapper.h"
#include "machine/nes/rom_hash.h"
#include "machine/nes_machine.h"
#include "machine/nes_waiting.h"
#include "movie/formats/formats.h"
#include "movie/replay.h"

static void add_text(json_t *facts, const char *name, const char *text) {
    if (text[0]) {
        json_object_set_new(facts, name, json_text(span_of(text)));
    }
}

static void add_count(json_t *facts, const char *name, size_t count) {
    json_object_set_new(facts, name, json_integer((json_int_t)count));
}

static void add_hash(json_t *facts, const char *name, Digest digest) {
    add_text(facts, name, digest_text(&digest).text);
}

void facts_of_rom(const Rom *rom, json_t *facts) {
    add_text(facts, "name", rom->name);
    add_text(facts, "header", rom->nes2 ? "NES 2.0" : "iNES");
    add_count(facts, "mapper", rom->mapper);
    add_count(facts, "submapper", rom->submapper);
    json_object_set_new(
        facts, "supported",
        json_boolean(mapper_find(rom->mapper) && !rom->arcade && rom->region != REGION_DENDY));
    add_count(facts, "prg_bytes", rom->prg_size);
    add_count(facts, "chr_bytes", rom->chr_size);
    add_count(facts, "prg_ram_bytes", rom->prg_ram_size);
    add_count(facts, "chr_ram_bytes", rom->chr_ram_size);
    add_text(facts, "mirroring", mirroring_names[rom->mirroring]);
    add_text(facts, "region", region_names[rom->region]);
    json_object_set_new(facts, "battery", json_boolean(rom->battery));
    json_object_set_new(facts, "trainer", json_boolean(rom->trainer));
    add_hash(facts, "file_sha1", rom_hash(rom, ROM_PART_FILE, DIGEST_SHA1));
    add_hash(facts, "data_sha1", rom_hash(rom, ROM_PART_DATA, DIGEST_SHA1));
    add_hash(facts, "data_crc32", rom_hash(rom, ROM_PART_DATA, DIGEST_CRC32));
    add_hash(facts, "fceux_md5", rom_hash(rom, ROM_PART_FCEUX, DIGEST_MD5));
}

// 0 if it is not known.
static double frames_per_second(const Movie *movie) {
    if (strncmp(movie->system, "GB", 2) == 0) {
        return 4194304.0 / 70224;
    }
    return movie_is_nes(movie) || strcmp(movie->system, "SNES") == 0
               ? region_frames_per_second(movie->setup.region)
               : 0;
}

static void add_time(json_t *facts, double seconds) {
    const long long milliseconds = llround(seconds * 1000);
    const long long minutes = milliseconds / 60000;
    json_object_set_new(facts, "seconds", json_real(seconds));
    json_object_set_new(facts, "time",
                        minutes < 60
                            ? json_sprintf("%02lld:%06.3f", minutes, (double)(milliseconds % 60000) / 1000)
                            : json_sprintf("%lld:%02lld:%06.3f", minutes / 60, minutes % 60,
                                           (double)(milliseconds % 60000) / 1000));
}

static void add_length(const Movie *movie, double rate, json_t *facts) {
    add_count(facts, "frames", movie->frames);
    if (movie->stated_seconds > 0 || rate > 0) {
        add_time(facts, movie->stated_seconds > 0 ? movie->stated_seconds : (double)movie->frames / rate);
    }
    size_t resets = 0;
    for (size_t frame = 0; frame < movie->frames; frame++) {
        resets += movie->inputs[frame] & (INPUT_RESET | INPUT_POWER) ? 1 : 0;
    }
    add_count(facts, "frames_to_last_input", movie_frames_to_last_input(movie));
    add_count(facts, "resets", resets);
}

static void add_notes(json_t *facts, const char *name, const Buffer *notes) {
    json_t *list = json_array();
    Lines lines = notes_lines(notes);
    for (Span line; lines_next(&lines, &line);) {
        json_array_append_new(list, json_text(line));
    }
    json_object_set_new(facts, name, list);
}

static void add_timed_notes(json_t *facts, const char *name, const Buffer *notes, bool styled) {
    json_t *list = json_array();
    Lines lines = notes_lines(notes);
    for (Span text; lines_next(&lines, &text);) {
        const json_int_t frame =
            styled ? movie_cut_subtitle_frame(&text) : header_count(header_cut_key(&text));
        json_array_append_new(list, json_pack("{sI so}", "frame", frame, "text", json_text(text)));
    }
    json_object_set_new(facts, name, list);
}

static size_t pads_in_port(const MovieSetup *setup, size_t port) {
    return setup->four_score && !setup->plain_port[port] ? 2 : !setup->unplugged[port];
}

static void add_nes_setup(const MovieSetup *setup, json_t *facts) {
    static const char *const fills[] = {"usual", "ones", "zeros", "pattern"};
    add_text(facts, "emulator", setup->foreign_core ? "" : emulator_names[setup->emulator]);
    add_text(facts, "region", setup->has_region ? region_names[setup->region] : "");
    add_count(facts, "pads", pads_in_port(setup, 0) + pads_in_port(setup, 1));
    add_text(facts, "power_on_ram", fills[setup->ram_fill]);
}

void facts_of_movie(const Movie *movie, json_t *facts) {
    add_text(facts, "format", movie->format->extension + 1);
    add_text(facts, "system", movie->system);
    if (movie->format->by_poll) {
        add_count(facts, "records", movie->frames);
        return;
    }
    add_length(movie, frames_per_second(movie), facts);
    if (movie_is_nes(movie)) {
        add_nes_setup(&movie->setup, facts);
    }
    add_text(facts, "core", movie->setup.core);
    add_count(facts, "save_ram_bytes", movie->setup.save_ram.size);
    add_count(facts, "rerecords", (size_t)movie->notes.rerecords);
    add_text(facts, "rom_name", buffer_text(&movie->notes.rom_name));
    add_hash(facts, "rom_md5", movie->md5);
    add_hash(facts, "rom_sha1", movie->sha1);
    add_hash(facts, "rom_crc32", movie->crc32);
    add_notes(facts, "authors", &movie->notes.authors);
    add_notes(facts, "comments", &movie->notes.comments);
    add_timed_notes(facts, "subtitles", &movie->notes.subtitles, true);
    if (movie->format->project) {
        add_timed_notes(facts, "markers", &movie->notes.markers, false);
        add_count(facts, "branches", movie->notes.branch_count);
    }
    if (movie->notes.selection_end > movie->notes.selection_first) {
        add_count(facts, "selected_from", movie->notes.selection_first);
        add_count(facts, "selected_to", movie->notes.selection_end - 1);
    }
    add_text(facts, "not_emulated", movie->extras.name);
    add_text(facts, "obstacle", movie->obstacle.text);
}

typedef struct {
    size_t unread;
    size_t unlatched;
    size_t relatched;
    size_t late;
} Lag;

static bool count_lag(void *context, Machine *machine, size_t frame, StepResult result, Error *error) {
    (void)frame, (void)error;
    Lag *lag = context;
    const uint32_t latches = nes_machine_latches(machine, 0);
    lag->unread += !result.polled;
    lag->unlatched += latches == 0;
    lag->relatched += latches > 1;
    lag->late += !nes_machine_is_waiting(machine, 0);
    return true;
}

bool facts_of_replay(const Game *game, json_t *facts, Error *error) {
    const Movie *movie = &game->movie;
    Machine *machine = replay_open(&game->spec, error);
    Lag lag = {0};
    // A libretro core does not tell when a game reads its pads.
    const bool played = machine && (!spec_is_nes_core(&game->spec) ||
                                    replay_run(machine, movie, movie->frames, count_lag, &lag, error));
    if (played) {
        add_length(movie, machine->frames_per_second, facts);
        add_text(facts, "emulator", game_timing_name(game));
        add_text(facts, "records_for_each",
                 movie->format && movie->format->by_poll ? poll_dialect_names[game->dialect] : "");
        add_text(facts, "hash_matches", game->matched ? game->matched : "");
    }
    if (played && spec_is_nes_core(&game->spec)) {
        add_count(facts, "lag_frames", lag.unread);
        add_count(facts, "frames_without_latch", lag.unlatched);
        add_count(facts, "frames_with_several_latches", lag.relatched);
    }
    // A game that seems late most of the time has an idle loop that does work, and then it cannot be told.
    if (played && spec_is_nes_core(&game->spec) && lag.late <= movie->frames / 2) {
        add_count(facts, "late_frames", lag.late);
    }
    machine_close(machine);
    return played;
}
