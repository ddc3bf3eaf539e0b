// Learns normal play from the movie, explores, and then shortens what it found.
#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"
#include "base/threads.h"
#include "movie/replay.h"
#include "search/hunt/hunter.h"

enum { MOST_STARTS = 256, LEAST_SPACING = 20, SAVESTATE_MEMORY = 512 << 20 };
// Every game has much code that one movie leaves out, so only the largest pieces are worth a look.
enum { MOST_NEW_CODE = 3 };
static const double exploring_share = 0.8;

bool hunt_must_stop(const Hunt *hunt) {
    return (hunt->deadline > 0 && system_seconds() > hunt->deadline) ||
           (hunt->request.interrupted && hunt->request.interrupted());
}

typedef struct {
    Hunt *hunt;
    size_t spacing;
    size_t next_start;
    bool has_polled;
} Survey;

// Memory means nothing before the game first reads the pads.
static bool survey_frame(void *context, Machine *machine, size_t frame, StepResult result, Error *error) {
    Survey *survey = context;
    Hunt *hunt = survey->hunt;
    survey->has_polled |= result.polled != 0;
    if (!survey->has_polled) {
        return true;
    }
    const size_t played = frame + 1;
    const bool due = played >= survey->next_start || played == hunt->request.last_frame;
    if (due && played <= hunt->request.last_frame && !result.crashed) {
        Savestate *start = &hunt->savestates[hunt->savestate_count++];
        *start = (Savestate){memory_new(machine->batch.size, 1, error),
                             (uint32_t)played,
                             {.start = (uint32_t)hunt->start_count++},
                             .tries = 0};
        if (!start->state) {
            return false;
        }
        batch_get(&machine->batch, 0, start->state);
        survey->next_start = played + survey->spacing;
    }
    return places_learn(&hunt->places, machine, frame, error);
}

static bool learn_movie(Hunt *hunt, Error *error) {
    const HuntRequest *request = &hunt->request;
    const Game *game = request->game;
    hunt->single = machine_open(&game->spec, 1, error);
    if (!hunt->single) {
        return false;
    }
    hunt->savestate_limit =
        MOST_STARTS + 2 + SAVESTATE_MEMORY / (hunt->single->batch.size + DETOUR_LIMIT * sizeof(Input));
    hunt->savestates = memory_new(hunt->savestate_limit, sizeof *hunt->savestates, error);
    Survey survey = {hunt, MAX((request->last_frame - request->first_frame) / MOST_STARTS + 1, LEAST_SPACING),
                     request->first_frame, false};
    const Input pressed = movie_pressed(&game->movie);
    for (uint32_t pad = 0; pad < 4; pad++) {
        const Input buttons = (Input)UINT8_MAX << 8 * pad;
        hunt->buttons |= pad == 0 || pressed & buttons ? buttons : 0;
    }
    return hunt->savestates &&
           replay_run(hunt->single, &game->movie, game->movie.frames, survey_frame, &survey, error) &&
           (hunt->start_count > 0 ||
            FAIL(error, "the game has not read the pads by frame %zu", request->last_frame)) &&
           (hunt->baseline = baseline_learn(game, error));
}

static bool open_hunters(Hunt *hunt, Error *error) {
    hunt->hunters = memory_new(hunt->request.threads, sizeof *hunt->hunters, error);
    for (uint32_t i = 0; hunt->hunters && i < hunt->request.threads; i++) {
        Hunter *hunter = &hunt->hunters[i];
        hunter->random = (Random){random_mix(hunt->request.seed * THREADS_LIMIT + i)};
        hunter->machine = machine_open(&hunt->request.game->spec, 0, error);
        hunter->detector = hunter->machine
                               ? detector_open(hunt->baseline, &hunt->places, hunter->machine, false, error)
                               : NULL;
        if (!hunter->detector) {
            return false;
        }
    }
    return hunt->hunters != NULL;
}

static void explore(void *context, uint32_t worker) {
    Hunt *hunt = context;
    Hunter *hunter = &hunt->hunters[worker];
    while (!hunter->failed && !hunt_must_stop(hunt) &&
           (hunt->request.tries == 0 || hunt->next_job++ < hunt->request.tries)) {
        hunter->failed = !hunt_explore(hunt, hunter);
    }
}

// Each finding gets an even share of the time that is left.
static void shorten(void *context, uint32_t worker) {
    Hunt *hunt = context;
    for (uint64_t i = 0; (i = hunt->next_job++) < hunt->finding_count;) {
        const double now = system_seconds();
        const double share = MIN((double)hunt->request.threads / (double)(hunt->finding_count - i), 1);
        hunt_shorten(hunt, &hunt->hunters[worker], &hunt->findings[i],
                     hunt->deadline > 0 ? now + (hunt->deadline - now) * share : 0);
    }
}

static size_t cut_list(Hunt *hunt) {
    size_t kept = 0;
    size_t new_code = 0;
    while (kept < MIN(hunt->finding_count, hunt->request.most_findings) &&
           (hunt->findings[kept].glitch.kind != GLITCH_NEW_CODE || new_code++ < MOST_NEW_CODE)) {
        kept++;
    }
    size_t left_out = 0;
    while (hunt->finding_count > kept) {
        const Finding *dropped = &hunt->findings[--hunt->finding_count];
        left_out += dropped->glitch.kind != GLITCH_NEW_CODE;
        free(dropped->detour.inputs);
    }
    return left_out;
}

static void count_instructions(const Hunt *hunt, HuntResult *result) {
    for (int32_t offset = 0; offset < (int32_t)hunt->request.game->rom.prg_size; offset++) {
        bool seen = false;
        for (uint32_t i = 0; i < hunt->request.threads; i++) {
            seen |= detector_has_seen(hunt->hunters[i].detector, offset);
        }
        result->movie_instructions += baseline_ran(hunt->baseline, offset);
        result->new_instructions += seen && !baseline_ran(hunt->baseline, offset);
    }
}

static bool run_phases(Hunt *hunt, Threads *threads, double began, HuntResult *result, Error *error) {
    const double seconds = hunt->request.seconds;
    const double now = system_seconds();
    hunt->deadline = seconds > 0 ? now + MAX(began + seconds - now, 0) * exploring_share : 0;
    threads_run(threads, explore, hunt);
    for (const Hunter *hunter = hunt->hunters; hunter < hunt->hunters + hunt->request.threads; hunter++) {
        if (hunter->failed) {
            *error = hunter->error;
            return false;
        }
    }
    if (!findings_review(hunt, error)) {
        return false;
    }
    result->left_out = cut_list(hunt);
    hunt->deadline = seconds > 0 ? began + seconds : 0;
    hunt->next_job = 0;
    threads_run(threads, shorten, hunt);
    count_instructions(hunt, result);
    for (uint32_t i = 0; i < hunt->request.threads; i++) {
        result->steps += hunt->hunters[i].steps;
    }
    const bool reviewed = findings_review(hunt, error) && findings_drop_covered(hunt, error);
    result->findings = hunt->findings;
    result->count = hunt->finding_count;
    return reviewed;
}

Hunt *hunt_run(const HuntRequest *request, HuntResult *result, Error *error) {
    const double began = system_seconds();
    *result = (HuntResult){0};
    Hunt *hunt = memory_new(1, sizeof *hunt, error);
    if (!hunt) {
        return NULL;
    }
    hunt->request = *request;
    hunt->places.exprs = request->places;
    pthread_mutex_init(&hunt->lock, NULL);
    Threads *threads =
        learn_movie(hunt, error) && open_hunters(hunt, error) ? threads_start(request->threads, error) : NULL;
    const bool ran = threads && run_phases(hunt, threads, began, result, error);
    if (threads) {
        threads_stop(threads);
    }
    if (!ran) {
        hunt_free(hunt);
    }
    return ran ? hunt : NULL;
}

void hunt_free(Hunt *hunt) {
    if (!hunt) {
        return;
    }
    for (uint32_t i = 0; hunt->hunters && i < hunt->request.threads; i++) {
        detector_close(hunt->hunters[i].detector);
        machine_close(hunt->hunters[i].machine);
    }
    for (size_t i = 0; i < hunt->savestate_count; i++) {
        free(hunt->savestates[i].state);
        free(hunt->savestates[i].detour.inputs);
    }
    for (size_t i = 0; i < hunt->finding_count; i++) {
        free(hunt->findings[i].detour.inputs);
    }
    machine_close(hunt->single);
    baseline_free(hunt->baseline);
    pthread_mutex_destroy(&hunt->lock);
    free(hunt->hunters);
    free(hunt->savestates);
    free(hunt);
}
