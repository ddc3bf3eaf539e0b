#include "movie/verify.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/child.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"
#include "base/shipped.h"
#include "machine/nes/state.h"
#include "movie/formats/formats.h"
#include "movie/replay.h"
#include "movie/resync.h"

// A frame may end in the middle of the game's work, a few cycles apart in the two. A difference that is gone
// within this many frames of the end is no desync.
enum { SETTLING_FRAMES = 8 };
// FCEUX frees a little room when it ends, so a full disk takes more than one frame to show.
enum { PROBE_FRAMES = 512 };

// Debian installs it outside root's PATH.
#define DEBIAN_FCEUX "/usr/games/fceux"

static const char settings[] = "SDL.VideoDriver = 1\n"
                               "SDL.OpenGL = 0\n"
                               "SDL.Sound = 0\n"
                               "SDL.NewPPU = 0\n"
                               "SDL.AutoDetectPAL = 0\n"
                               "SDL.NetworkIsServer = 0\n"
                               "SDL.Input.EnableOppositeDirectionals = 1\n";

enum {
    AT_SETTINGS,
    AT_ROM,
    AT_MOVIE,
    AT_SCRIPT,
    AT_DUMP,
    SET_HOME,
    SET_RUNTIME,
    SET_CONFIG,
    SET_OWN_HOME,
    PLACES
};

// Paths in the scratch folder, and the variables that make it FCEUX's home.
static bool name_places(const char *folder, char *places[PLACES], Error *error) {
    static const char *const parts[PLACES][2] = {
        {"", "/.fceux"},    {"", "/game.nes"}, {"", "/movie.fm2"},       {"", "/verify.lua"},
        {"", "/ram"},       {"HOME=", ""},     {"XDG_RUNTIME_DIR=", ""}, {"FCEUX_CONFIG_DIR=", "/.fceux"},
        {"FCEUX_HOME=", ""}};
    bool named = true;
    for (size_t i = 0; i < PLACES; i++) {
        places[i] = memory_format(error, "%s%s%s", parts[i][0], folder, parts[i][1]);
        named = named && places[i];
    }
    return named;
}

// FCEUX's own settings overrule the movie's header twice: for PAL's clock, and for the RAM after Power.
static bool write_settings(const char *folder, const Movie *movie, Error *error) {
    char *text = memory_format(error, "%sSDL.PAL = %d\nSDL.RamInitMethod = %d\n", settings,
                               movie->setup.region == REGION_PAL, fm2_ram_option(&movie->setup));
    const bool written = text && scratch_folder_write(folder, "fceux.cfg", text, strlen(text), error);
    free(text);
    return written;
}

static bool write_files(char *const *places, const Rom *rom, const Movie *movie, Error *error) {
    const ShippedFile *script = shipped_find("movie/assets/verify.lua");
    Buffer text = {0};
    const bool written =
        folder_create(places[AT_SETTINGS], error) && write_settings(places[AT_SETTINGS], movie, error) &&
        file_write_buffer(places[AT_ROM], &rom->file, error) &&
        file_write(places[AT_SCRIPT], script->start, (size_t)(script->end - script->start), error) &&
        fm2_write(movie, &text, error) && file_write_buffer(places[AT_MOVIE], &text, error);
    buffer_free(&text);
    return written;
}

static bool run_fceux(char *const *places, const char *program, size_t frames, ChildResult *run,
                      Error *error) {
    const char *usual = file_exists(DEBIAN_FCEUX) ? DEBIAN_FCEUX : "fceux";
    const char *const arguments[] = {program ? program : usual,
                                     "--playmov",
                                     places[AT_MOVIE],
                                     "--loadlua",
                                     places[AT_SCRIPT],
                                     places[AT_ROM],
                                     NULL};
    const char *const environment[] = {places[SET_HOME],
                                       places[SET_RUNTIME],
                                       places[SET_CONFIG],
                                       places[SET_OWN_HOME],
                                       "QT_QPA_PLATFORM=offscreen",
                                       "SDL_VIDEODRIVER=dummy",
                                       "SDL_AUDIODRIVER=dummy",
                                       NULL};
    // FCEUX plays over 1,000 frames a second.
    const ChildRequest request = {arguments, environment, .seconds = 30 + (double)frames / 50};
    return child_run(&request, run, error) ||
           FAIL(error, "%s; install FCEUX (on Debian, the package fceux), or name it with --fceux",
                error->text);
}

typedef struct {
    FILE *dump;
    const ChildResult *run;
    Verdict *verdict;
    bool agree; // at the last frame
} Comparison;

static bool fail_early_end(const ChildResult *run, size_t frame, Error *error) {
    Span said = span_of("");
    Lines lines = notes_lines(&run->output);
    for (Span line; lines_next(&lines, &line);) {
        said = span_trim(line).length > 0 ? line : said;
    }
    return FAIL(error, "FCEUX %s after %zu frames, with status %d; its last words were '%.*s'",
                run->timed_out ? "ran out of time" : "stopped", frame, run->status, SPAN_ARGS(said));
}

static bool compare_frame(void *context, Machine *machine, size_t frame, StepResult result, Error *error) {
    (void)result;
    Comparison *comparison = context;
    Verdict *verdict = comparison->verdict;
    uint8_t theirs[RAM_SIZE];
    if (!comparison->dump || fread(theirs, sizeof theirs, 1, comparison->dump) != 1) {
        return fail_early_end(comparison->run, frame, error);
    }
    const uint8_t *ours = replay_ram(machine);
    memcpy(theirs + ROW_STACK, ours + ROW_STACK, STACK_SIZE);
    const bool agree = memcmp(ours, theirs, RAM_SIZE) == 0;
    if (!agree && comparison->agree) {
        uint32_t at = 0;
        while (ours[at] == theirs[at]) {
            at++;
        }
        verdict->departure = (RamDifference){frame, at, ours[at], theirs[at]};
        verdict->first = verdict->frames_differing == 0 ? verdict->departure : verdict->first;
    }
    comparison->agree = agree;
    verdict->frames_differing += !agree && frame < verdict->frames;
    verdict->in_sync |= agree && frame + 1 >= verdict->frames;
    return true;
}

// The script cannot tell that a write failed, so a dump that is too short is tried once more here. If that
// fails too, it replaces the error.
static void check_room(const char *dump, size_t frames, Error *error) {
    static const uint8_t frame[RAM_SIZE] = {0};
    FILE *stream = fopen(dump, "ab");
    bool written = stream && fseek(stream, 0, SEEK_END) == 0;
    for (size_t i = 0; written && i < PROBE_FRAMES && (size_t)ftell(stream) < frames * RAM_SIZE; i++) {
        written = fwrite(frame, sizeof frame, 1, stream) == 1 && fflush(stream) == 0;
    }
    if (!written) {
        error_set(
            error,
            "%s: cannot write it: %s; verify needs %zu MiB in the temporary folder, which TMPDIR chooses",
            dump, strerror(errno), (frames * RAM_SIZE >> 20) + 1);
    }
    if (stream) {
        fclose(stream);
    }
}

static bool compare(const char *dump, Machine *machine, const Movie *movie, const ChildResult *run,
                    Verdict *verdict, Error *error) {
    Comparison comparison = {fopen(dump, "rb"), run, verdict, true};
    const bool compared = replay_run(machine, movie, movie->frames, compare_frame, &comparison, error);
    if (comparison.dump) {
        fclose(comparison.dump);
    }
    if (!compared) {
        check_room(dump, movie->frames, error);
    }
    return compared;
}

static bool play_both(const Rom *rom, const Movie *movie, const char *program, Verdict *verdict,
                      Error *error) {
    Machine *machine = replay_open(&(MachineSpec){.nes = movie_nes_setup(movie, rom)}, error);
    char *folder = machine ? scratch_folder_new(error) : NULL;
    char *places[PLACES] = {0};
    ChildResult run = {0};
    const bool played = folder && name_places(folder, places, error) &&
                        write_files(places, rom, movie, error) &&
                        run_fceux(places, program, movie->frames, &run, error) &&
                        compare(places[AT_DUMP], machine, movie, &run, verdict, error);
    buffer_free(&run.output);
    for (size_t i = 0; i < PLACES; i++) {
        free(places[i]);
    }
    scratch_folder_remove(folder);
    machine_close(machine);
    return played;
}

static bool time_for_fceux(const Rom *rom, const Movie *movie, Movie *timed, Error *error) {
    if (movie->setup.emulator == EMULATOR_FCEUX) {
        return movie_copy(timed, movie, movie->frames, error);
    }
    Resync resync;
    const bool tried = resync_movie(rom, movie, EMULATOR_FCEUX, &resync, error);
    if (tried && !resync.confirmed) {
        resync_explain(&resync, movie, error);
    }
    *timed = resync.movie;
    return tried && resync.confirmed;
}

bool verify_in_fceux(const Rom *rom, const Movie *movie, const char *program, Verdict *verdict,
                     Error *error) {
    static const Input settling[SETTLING_FRAMES] = {0};
    if (!rom->prg) {
        return FAIL(error, "FCEUX plays only NES games");
    }
    // FCEUX would wait for someone to close its error box.
    if (movie->setup.save_ram.size > 0 && !rom->battery) {
        return FAIL(error, "%s has no battery, so FCEUX cannot start it from the movie's saved game",
                    rom->path);
    }
    Movie timed;
    bool played = time_for_fceux(rom, movie, &timed, error);
    if (played) {
        *verdict = (Verdict){.frames = timed.frames, .carried = movie->setup.emulator != EMULATOR_FCEUX};
        movie_name_rom(&timed, rom);
        // FCEUX gets the devices that frameshave leaves out, to show whether they matter.
        const bool own_lines = !verdict->carried && movie_has_own_lines(movie, FAMILY_FCEUX);
        timed.extras = own_lines ? movie->extras : timed.extras;
        played = movie_append(&timed, settling, own_lines ? 0 : SETTLING_FRAMES, error) &&
                 play_both(rom, &timed, program, verdict, error);
        timed.extras = (MovieExtras){0};
    }
    movie_free(&timed);
    return played;
}

static void add_difference(Error *sentence, const char *lead, const RamDifference *difference) {
    error_set(sentence, "%s%s frame %zu, where $%04X is $%02X in FCEUX and $%02X here", sentence->text, lead,
              difference->frame, difference->address, difference->theirs, difference->ours);
}

void verify_describe(const Verdict *verdict, Error *sentence) {
    error_set(sentence, "%s", verdict->carried ? "carried over to fceux timing, " : "");
    if (!verdict->in_sync) {
        add_difference(sentence, "FCEUX departs for good at", &verdict->departure);
        if (verdict->first.frame != verdict->departure.frame) {
            add_difference(sentence, "; it first differs at", &verdict->first);
        }
    } else if (verdict->frames_differing > 0) {
        error_set(sentence, "%sFCEUX ends the same after %zu frames; %zu of them differ in passing",
                  sentence->text, verdict->frames, verdict->frames_differing);
        add_difference(sentence, ", first", &verdict->first);
    } else {
        error_set(sentence, "%sFCEUX has the same RAM in all %zu frames", sentence->text, verdict->frames);
    }
}
