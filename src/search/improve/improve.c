// Runs the passes, and shares out the time among them.
#include "search/improve/improve.h"

#include <stdlib.h>
#include <xxhash.h>

#include "base/memory.h"
#include "base/system.h"
#include "search/improve/improver.h"

// The share of the time that is left which each pass takes. Cheap passes come first: each makes the guide
// better for the next. The last share is for all further passes.
static const double pass_shares[] = {0.02, 0.03, 0.05, 0.1, 0.3, 0.7};

#define REST_SHARE 0.1 // of the time, kept back for repairs after the goal

enum { LAST_REPLAYS = 3 }; // of the whole movie, for which time is kept back

static bool trace_old(Improver *improver, Error *error) {
    const ImproveRequest *request = improver->request;
    ImproveResult *result = improver->result;
    Deck *deck = &improver->deck;
    const uint32_t most = request->frames + MAX(improver->problem->coast, IMPROVE_OVERRUN);
    if (!deck_open(deck, improver->problem, most, error)) {
        return false;
    }
    const double opened = improver_now(improver);
    for (uint32_t frame = 0; frame < most && !line_end(&deck->line)->goal; frame++) {
        if (!deck_step(deck, frame < request->frames ? request->inputs[frame] : 0, error)) {
            return false;
        }
        if (machine_failure(deck->machine)) {
            return FAIL(error, "the core died on the movie: %s", machine_failure(deck->machine));
        }
        result->old_failure =
            !result->old_failure && line_end(&deck->line)->failed ? frame + 1 : result->old_failure;
    }
    if (!line_end(&deck->line)->goal) {
        return FAIL(error,
                    "the movie never reaches the profile's goal, not even in %u blank frames after its end; "
                    "`frameshave play --watch` shows what it does",
                    most - request->frames);
    }
    if (deck->line.frames <= request->from) {
        return FAIL(error, "the movie reaches the goal at frame %u, before frame %u, where the search begins",
                    request->first_frame + deck->line.frames - 1, request->first_frame + request->from);
    }
    improver->frame_seconds = (improver_now(improver) - opened) / deck->line.frames;
    result->old_frames = improver_cost(improver, &deck->line);
    result->old_coast = deck->line.frames - result->old_frames;
    return line_copy(&improver->old, &deck->line, deck->line.frames, error);
}

static uint64_t fingerprint(const ImproveRequest *request) {
    const uint32_t settings[] = {request->from, request->to, request->window};
    const uint64_t hash = XXH3_64bits_withSeed(settings, sizeof settings, request->problem->fingerprint);
    return XXH3_64bits_withSeed(request->inputs, request->frames * sizeof(Input), hash);
}

static bool open_improver(Improver *improver, Error *error) {
    if (!trace_old(improver, error)) {
        return false;
    }
    improver->state = memory_new(improver->deck.machine->batch.size, 1, error);
    return improver->state && improver_set_best(improver, &improver->old, error) &&
           improver_begin_pass(improver, error) && improver_resume(improver, error);
}

static bool end_pass(Improver *improver, double began, Error *error) {
    const ImproveRequest *request = improver->request;
    Standing *standing = &improver->standing;
    const uint32_t cost = improver_cost(improver, &improver->best);
    const ImprovePass pass = {++standing->passes, cost, standing->pass_began - cost, standing->widest,
                              improver_now(improver) - began};
    standing->stale = pass.gained > 0 ? 0 : standing->stale + 1;
    if (request->tell) {
        request->tell(request->tell_context, &pass);
    }
    return improver_begin_pass(improver, error);
}

static bool run_pass(Improver *improver, Error *error) {
    const double began = improver_now(improver);
    const double share = pass_shares[MIN(improver->standing.passes, COUNT_OF(pass_shares) - 1)];
    const bool last = improver->standing.passes + 1 == improver->request->passes;
    improver->pass_deadline =
        began + (improver->deadline - began) * (last ? pass_shares[COUNT_OF(pass_shares) - 1] : share);
    improver->result->search.log = (SearchLog){0};
    for (bool over = false; !over && !improver_must_stop(improver);) {
        if (!improver_search_window(improver, &over, error)) {
            return false;
        }
        if (improver->result->search.end == SEARCH_INTERRUPTED) {
            break;
        }
        improver->standing.searches++;
        if ((over && !end_pass(improver, began, error)) || !improver_save(improver, error)) {
            return false;
        }
    }
    return true;
}

// Once every style has failed, only a wider beam can help.
static bool is_worth_a_pass(const Improver *improver) {
    const Standing *standing = &improver->standing;
    const uint32_t passes = improver->request->passes;
    const bool widens = improver_is_timed(improver) && standing->passes < COUNT_OF(pass_shares);
    return (passes == 0 || standing->passes < passes) && (standing->stale < IMPROVE_STYLES || widens);
}

static bool run_passes(Improver *improver, Error *error) {
    const ImproveRequest *request = improver->request;
    const double seconds =
        improver->options->seconds - LAST_REPLAYS * improver->frame_seconds * request->frames;
    const bool has_rest = inputs_until_last(request->inputs, request->frames) > improver->old.frames;
    improver->deadline = seconds * (has_rest ? 1 - REST_SHARE : 1);
    while (is_worth_a_pass(improver) && !improver_must_stop(improver)) {
        if (!run_pass(improver, error)) {
            return false;
        }
    }
    improver->deadline = seconds;
    return improver_settle(improver, error);
}

static bool describe(const Improver *improver, Error *error) {
    const Line *best = &improver->best;
    SearchResult *search = &improver->result->search;
    const uint32_t frames = improver_cost(improver, best);
    search->route = (Route){.inputs = memory_new(frames, sizeof(Input), error),
                            .frames = frames,
                            .coast = best->frames - frames,
                            .stage = line_end(best)->stage,
                            .score = line_end(best)->score};
    if (search->route.inputs) {
        memcpy(search->route.inputs, best->inputs, frames * sizeof(Input));
    }
    search->steps = improver->standing.steps;
    search->seconds = improver_now(improver);
    improver->result->passes = improver->standing.passes;
    return search->route.inputs != NULL;
}

bool improve_run(const ImproveRequest *request, const SearchOptions *options, ImproveResult *result,
                 Error *error) {
    *result = (ImproveResult){0};
    Improver improver = {.request = request,
                         .problem = request->problem,
                         .options = options,
                         .result = result,
                         .fingerprint = fingerprint(request),
                         .began = system_seconds()};
    const bool ran = open_improver(&improver, error) && run_passes(&improver, error) &&
                     join_rest(&improver, error) && gains_find(&improver, error) &&
                     describe(&improver, error);
    guide_free(&improver.guide);
    line_free(&improver.old);
    line_free(&improver.best);
    deck_close(&improver.deck);
    free(improver.state);
    free(improver.window_folder);
    return ran;
}

void improve_result_free(ImproveResult *result) {
    search_result_free(&result->search);
    free(result->gains);
    free(result->inputs);
    *result = (ImproveResult){0};
}
