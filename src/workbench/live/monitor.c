#include "workbench/live/monitor.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/system.h"
#include "workbench/rng/orbit.h"

// A state that is further on than this was set afresh, or restored from a saved game.
enum { MOST_DRAWS = 100000 };

static json_t *reading_json(const HookValue *value, HookReading reading) {
    if (!reading.known) {
        return json_null();
    }
    return value->type.is_real ? json_real(reading.real) : json_integer(reading.integer);
}

static bool timer_frame(const Hook *hook, const HookSample *sample, int64_t *frame) {
    const HookReading minutes = sample->readings[hook->timer_minutes];
    const HookReading ticks = sample->readings[hook->timer_ticks];
    Error unused;
    return minutes.known && ticks.known &&
           timer_frames(&hook->timer, (TimerReading){minutes.integer, ticks.integer}, frame, &unused);
}

// Since the row before; -1 if that cannot be told.
static int64_t count_draws(const Hook *hook, const HookSample *sample, MonitorHistory *history) {
    const HookReading reading = sample->readings[hook->rng_state];
    const uint64_t state = (uint64_t)reading.integer & bits_mask(hook->generator.bits);
    const int64_t draws = history->has_state && reading.known
                              ? orbit_walk(&hook->generator, history->state, state, MOST_DRAWS)
                              : -1;
    history->has_state = reading.known;
    history->state = state;
    history->draws_in_frame = draws < 0 || history->draws_in_frame < 0 ? -1 : history->draws_in_frame + draws;
    return draws;
}

// A frame's draws may arrive over several rows, and one row may span several frames.
static json_t *draws_per_frame(MonitorHistory *history, bool has_frame, int64_t frame) {
    const bool counted =
        has_frame && history->has_frame && frame > history->frame && history->draws_in_frame >= 0;
    json_t *rate =
        counted ? json_real((double)history->draws_in_frame / (double)(frame - history->frame)) : json_null();
    if (!history->has_frame || frame != history->frame) {
        history->draws_in_frame = 0;
    }
    history->has_frame = has_frame;
    history->frame = frame;
    return rate;
}

json_t *monitor_row(const Hook *hook, const HookSample *sample, MonitorHistory *history) {
    json_t *row = json_object();
    for (size_t i = 0; i < hook->value_count; i++) {
        json_object_set_new(row, hook->values[i].name, reading_json(&hook->values[i], sample->readings[i]));
    }
    const bool has_timer = hook->timer_ticks != HOOK_NO_VALUE;
    int64_t frame = 0;
    const bool has_frame = has_timer && timer_frame(hook, sample, &frame);
    if (has_timer) {
        json_object_set_new(row, "frames", has_frame ? json_integer(frame) : json_null());
        json_object_set_new(row, "hall_of_fame",
                            has_frame ? json_string(timer_hall_text(&hook->timer, frame).text) : json_null());
    }
    if (history && hook->rng_state != HOOK_NO_VALUE) {
        const int64_t draws = count_draws(hook, sample, history);
        json_object_set_new(row, "draws", draws >= 0 ? json_integer(draws) : json_null());
        if (has_timer) {
            json_object_set_new(row, "draws_per_frame", draws_per_frame(history, has_frame, frame));
        }
    }
    return row;
}

// The game runs on while it is read, so a sample can catch it in the middle of a frame. Reads until two in a
// row agree, or until it is plain that the values never rest.
static bool read_until_stable(const Monitor *monitor, HookSample *sample, Error *error) {
    enum { TRIES = 4 };
    HookSample earlier;
    for (int i = 0; i < TRIES; i++) {
        earlier = *sample;
        interrupt_sleep(MIN(monitor->interval, 0.001) / 2);
        if (!probe_read(monitor->probe, sample, error)) {
            return false;
        }
        if (probe_same(monitor->probe, sample, &earlier)) {
            break;
        }
    }
    return true;
}

typedef struct {
    double start;
    bool begun;
    bool ended;
    HookSample last;
    MonitorHistory history;
    uint64_t rows;
} Progress;

static bool look(const Monitor *monitor, Progress *progress, Error *error) {
    const HookProbe *probe = monitor->probe;
    HookSample sample = {0};
    if (!probe_read(probe, &sample, error)) {
        return false;
    }
    if (progress->begun && probe_same(probe, &sample, &progress->last)) {
        return true;
    }
    HookReading wanted = {.integer = 1};
    if (!read_until_stable(monitor, &sample, error) ||
        (monitor->condition && !probe_evaluate(probe, &sample, monitor->condition, &wanted, error))) {
        return false;
    }
    progress->begun = true;
    progress->last = sample;
    json_t *row = monitor_row(probe->hook, &sample, &progress->history);
    if (!row) {
        return FAIL(error, "out of memory");
    }
    if (wanted.integer != 0) {
        progress->ended =
            !monitor->show(monitor->context, system_seconds() - progress->start, row, sample.valid);
        progress->rows++;
    }
    json_decref(row);
    return true;
}

bool monitor_run(const Monitor *monitor, Error *error) {
    Progress progress = {.start = system_seconds()};
    while (look(monitor, &progress, error)) {
        const double left = progress.start + monitor->seconds - system_seconds();
        if (left <= 0 || progress.ended || progress.rows == monitor->most_rows || interrupt_seen()) {
            return true;
        }
        interrupt_sleep(MIN(monitor->interval, left));
    }
    return false;
}
