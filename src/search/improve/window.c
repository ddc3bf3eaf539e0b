// One window of a pass.
#include <stdlib.h>

#include "base/memory.h"
#include "search/improve/improver.h"

// The end of a window's route is chosen blind to what comes next, so one part in this many is searched again.
enum { OVERLAP_PARTS = 4 };

// The passes take these in turn. They go from polishing the path to leaving it, and at last to skipping its
// detours.
static const GuideStyle styles[IMPROVE_STYLES] = {
    {.reach = 8, .look = 2, .pull = 4, .crowds = true},
    {.reach = 8, .look = 4, .pull = 0},
    {.reach = 24, .look = 16, .pull = 1},
    {.reach = 120, .look = 8, .pull = 0},
};

uint32_t improver_cost(const Improver *improver, const Line *line) {
    return improver->problem->coast > 0 ? inputs_until_last(line->inputs, line->frames) : line->frames;
}

bool improver_set_best(Improver *improver, const Line *line, Error *error) {
    return (line == &improver->best || line_copy(&improver->best, line, line->frames, error)) &&
           guide_build(&improver->guide, &improver->best, styles[improver->standing.passes % IMPROVE_STYLES],
                       error);
}

// The frame of the best line at which a pass ends. All that has been gained so far was gained before it.
static uint32_t pass_end(const Improver *improver) {
    const uint32_t to = improver->request->to;
    const uint32_t spared = to > 0 ? improver->old.frames - MIN(to, improver->old.frames) : 0;
    return improver->best.frames - MIN(spared, improver->best.frames);
}

static bool return_to_line(Improver *improver, uint32_t frame, Error *error) {
    frame = MIN(MAX(frame, improver->request->from), improver->best.frames);
    improver->standing.drafting = false;
    improver->standing.track = (Track){frame, IN_STEP_FRAMES};
    return deck_load(&improver->deck, improver->best.inputs, frame, error);
}

static bool deck_is_better(const Improver *improver) {
    const Line *line = &improver->deck.line;
    const uint32_t cost = improver_cost(improver, line);
    const uint32_t coast = improver->problem->coast;
    return line_end(line)->goal && cost < improver_cost(improver, &improver->best) &&
           (coast == 0 || line->frames - cost <= MAX(coast, improver->result->old_coast));
}

// If the draft is a frame or more ahead, tries to make it the start of the best line. The deck stays as it
// is.
static bool try_join(Improver *improver, bool repairs, Error *error) {
    Standing *standing = &improver->standing;
    const uint32_t frames = improver->deck.line.frames;
    Join join = {.line = &improver->best, .frame = standing->track.frame, .repairs = repairs};
    bool joined = false;
    if (!standing->drafting || join.frame <= frames) {
        return true;
    }
    if (!join_run(improver, &join, &joined, error)) {
        return false;
    }
    if (joined && deck_is_better(improver)) {
        return improver_set_best(improver, &improver->deck.line, error) &&
               return_to_line(improver, frames, error);
    }
    deck_rewind(&improver->deck, frames);
    return true;
}

bool improver_settle(Improver *improver, Error *error) {
    return try_join(improver, false, error);
}

// Saves what lead it can, and goes on from the best line.
static bool end_draft(Improver *improver, Error *error) {
    if (!try_join(improver, true, error)) {
        return false;
    }
    return improver->result->search.end == SEARCH_INTERRUPTED ||
           return_to_line(improver, MAX(improver->standing.track.frame, improver->deck.line.frames), error);
}

typedef struct {
    Foray foray;
    uint32_t kept; // of its frames
} Window;

static Window plan_window(const Improver *improver) {
    const ImproveRequest *request = improver->request;
    const uint32_t size = request->window > 0 ? request->window : IMPROVE_DEFAULT_WINDOW;
    const uint32_t left = pass_end(improver) - improver->standing.track.frame;
    const uint32_t to_goal = improver->best.frames - improver->deck.line.frames;
    const bool last = left <= size + size / 2;
    const bool finishes = last && pass_end(improver) == improver->best.frames;
    const uint32_t frames = finishes ? to_goal : MIN(last ? left : size, to_goal);
    const uint32_t kept = last ? frames : frames - frames / OVERLAP_PARTS;
    const double share = last ? 1 : (double)kept / left;
    const uint32_t width = improver->problem->width;
    const double seconds = (improver->pass_deadline - improver_now(improver)) * share;
    return (Window){
        .foray = {.follower = {.guide = &improver->guide, .start = improver->standing.track},
                  .frames = frames,
                  .width = width > 0 || improver_is_timed(improver) ? width : IMPROVE_DEFAULT_WIDTH,
                  .coasts = finishes,
                  .is_window = true,
                  .seconds = improver_allow(improver, frames, seconds)},
        .kept = kept};
}

// Whether the end of the deck, which is on `track`, is further on than the best line is after as many frames.
static bool is_ahead(const Improver *improver, Track track) {
    const Line *line = &improver->deck.line;
    return line->frames < improver->best.frames && !line_end(line)->goal &&
           guide_locate(&improver->guide, track.frame - (track.frame > 0), line_end(line)).progress >
               guide_progress_at(&improver->guide, line->frames);
}

// Searches the window again, only as far as its peak, and tries to join the rest on there.
static bool salvage(Improver *improver, const Window *window, Error *error) {
    Standing *standing = &improver->standing;
    Foray foray = window->foray;
    foray.frames = foray.peak;
    foray.coasts = foray.is_window = false;
    foray.seconds =
        improver_allow(improver, foray.frames, foray.seconds * foray.peak / window->foray.frames / 2);
    Route route = {0};
    bool sound = false;
    standing->drafting = true;
    const bool done =
        foray_run(improver, &foray, &route, error) &&
        foray_play(improver, &foray.follower, &route, route.frames, &standing->track, &sound, error) &&
        (!sound || improver_must_stop(improver) || try_join(improver, true, error));
    free(route.inputs);
    return done;
}

// For a window that ends no further on than the best line.
static bool give_up_window(Improver *improver, const Window *window, Error *error) {
    Standing *standing = &improver->standing;
    const uint32_t began = window->foray.follower.depth;
    const bool drafting = standing->drafting;
    if (window->foray.peak > 0) {
        if (!salvage(improver, window, error)) {
            return false;
        }
        if (!standing->drafting) {
            return true; // it was joined on
        }
        deck_rewind(&improver->deck, began);
        standing->track = window->foray.follower.start;
    }
    return drafting ? end_draft(improver, error) : return_to_line(improver, began + window->kept, error);
}

static bool take_route(Improver *improver, const Window *window, const Route *route, Error *error) {
    Standing *standing = &improver->standing;
    Deck *deck = &improver->deck;
    const Follower *follower = &window->foray.follower;
    Track track = standing->track;
    bool sound = false;
    if (!foray_play(improver, follower, route, route->frames + route->coast, &track, &sound, error)) {
        return false;
    }
    if (sound && deck_is_better(improver)) {
        return improver_set_best(improver, &deck->line, error) && return_to_line(improver, UINT32_MAX, error);
    }
    const bool ahead = sound && route->frames > 0 && is_ahead(improver, track);
    deck_rewind(deck, follower->depth);
    if (!ahead) {
        return give_up_window(improver, window, error);
    }
    standing->drafting = true;
    const uint32_t kept = MIN(window->kept, route->frames);
    if (!foray_play(improver, follower, route, kept, &standing->track, &sound, error)) {
        return false;
    }
    return standing->track.streak < IN_STEP_FRAMES || try_join(improver, false, error);
}

bool improver_search_window(Improver *improver, bool *over, Error *error) {
    Standing *standing = &improver->standing;
    if (standing->track.frame >= pass_end(improver)) {
        *over = true;
        return end_draft(improver, error);
    }
    Window window = plan_window(improver);
    Route route = {0};
    const bool done =
        foray_run(improver, &window.foray, &route, error) &&
        (improver->result->search.end == SEARCH_INTERRUPTED || take_route(improver, &window, &route, error));
    free(route.inputs);
    return done;
}

bool improver_begin_pass(Improver *improver, Error *error) {
    improver->standing.pass_began = improver_cost(improver, &improver->best);
    improver->standing.widest = 0;
    return improver_set_best(improver, &improver->best, error) && return_to_line(improver, 0, error);
}
