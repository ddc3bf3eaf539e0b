#include "workbench/rng/timer.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/names.h"
#include "profile/script.h"

enum { LARGEST_SETTING = 1000 * 1000 };

static bool read_setting(const ScriptValue *root, const char *name, int64_t *value, Error *error) {
    return script_require(root, name, error) &&
           script_integer(script_field(root, name), 1, LARGEST_SETTING, value, error);
}

static bool read_pauses(const ScriptValue *table, Timer *timer, Error *error) {
    if (!table || !script_check_map(table, error)) {
        return !table;
    }
    if (table->field_count > TIMER_PAUSES_LIMIT) {
        return SCRIPT_FAIL(table, error, "give at most %d kinds", TIMER_PAUSES_LIMIT);
    }
    for (; timer->pause_count < table->field_count; timer->pause_count++) {
        const ScriptValue *field = &table->fields[timer->pause_count];
        TimerPause *pause = &timer->pauses[timer->pause_count];
        const char *detail = "";
        if (!script_text(field, &detail, error)) {
            return false;
        }
        snprintf(pause->name, sizeof pause->name, "%s", field->name);
        snprintf(pause->detail, sizeof pause->detail, "%s", detail);
    }
    return true;
}

bool timer_load(const char *game, Timer *timer, Error *error) {
    static const char *const known[] = {"format",      "minutes",     "ticks", "ticks_a_second",
                                        "hall_places", "not_counted", NULL};
    *timer = (Timer){0};
    Script *script = script_load_game(game, "timer.lua", error);
    const ScriptValue *root = script ? script_root(script) : NULL;
    const bool ok = root && script_check_version(root, "format", 1, error) &&
                    script_check_fields(root, known, error) &&
                    read_setting(root, "minutes", &timer->minutes, error) &&
                    read_setting(root, "ticks", &timer->ticks, error) &&
                    read_setting(root, "ticks_a_second", &timer->ticks_a_second, error) &&
                    read_setting(root, "hall_places", &timer->hall_places, error) &&
                    read_pauses(script_field(root, "not_counted"), timer, error);
    script_free(script);
    return ok;
}

TimerReading timer_reading(const Timer *timer, int64_t frames) {
    frames = MIN(frames, timer_expiry(timer));
    return (TimerReading){timer->minutes - frames / timer->ticks, timer->ticks - frames % timer->ticks};
}

bool timer_frames(const Timer *timer, TimerReading reading, int64_t *frames, Error *error) {
    if (reading.minutes < 0 || reading.minutes > timer->minutes || reading.ticks < 1 ||
        reading.ticks > timer->ticks) {
        return FAIL(error,
                    "the timer never reads %" PRId64 ":%" PRId64 "; minutes run from %" PRId64
                    " to 0, and ticks from %" PRId64 " to 1",
                    reading.minutes, reading.ticks, timer->minutes, timer->ticks);
    }
    *frames = (timer->minutes - reading.minutes) * timer->ticks + timer->ticks - reading.ticks;
    return *frames <= timer_expiry(timer) ||
           FAIL(error, "the timer never reads 0:%" PRId64 "; it stops at 0:%" PRId64, reading.ticks,
                timer->ticks);
}

TimerText timer_hall_text(const Timer *timer, int64_t frames) {
    const TimerReading reading = timer_reading(timer, frames);
    TimerText result = {"0:00"};
    if (reading.minutes > 0) {
        snprintf(result.text, sizeof result.text, "%" PRId64 ":%02" PRId64, reading.minutes - 1,
                 reading.ticks / timer->ticks_a_second);
    }
    return result;
}

TimerText timer_elapsed_text(const Timer *timer, int64_t frames) {
    const int64_t hundredths = frames * 100 / timer->ticks_a_second;
    TimerText result;
    snprintf(result.text, sizeof result.text, "%" PRId64 ":%02d.%02d", hundredths / 6000,
             (int)(hundredths / 100 % 60), (int)(hundredths % 100));
    return result;
}

static bool parse_pair(Span text, const char *form, int64_t *minutes, int64_t *rest, Error *error) {
    Span after = text;
    const Span before = span_cut(&after, ':');
    return (text_integer(before, 0, INT32_MAX, minutes, error) &&
            text_integer(after, 0, INT32_MAX, rest, error)) ||
           FAIL(error, "'%.*s' is not a time; write it as %s", SPAN_ARGS(text), form);
}

bool timer_parse_reading(const Timer *timer, Span text, int64_t *frames, Error *error) {
    TimerReading reading = {0};
    return parse_pair(text, "MINUTES:TICKS, or give --frames N", &reading.minutes, &reading.ticks, error) &&
           timer_frames(timer, reading, frames, error);
}

bool timer_parse_hall_text(const Timer *timer, Span text, int64_t *first, int64_t *last, Error *error) {
    int64_t minutes = 0;
    int64_t seconds = 0;
    if (!parse_pair(text, "MINUTES:SECONDS", &minutes, &seconds, error)) {
        return false;
    }
    const int64_t ticks = seconds * timer->ticks_a_second;
    const TimerReading most = {minutes + 1, MIN(timer->ticks, ticks + timer->ticks_a_second - 1)};
    const TimerReading least = {minutes + 1, MAX(1, ticks)};
    if (!timer_frames(timer, most, first, error) || !timer_frames(timer, least, last, error)) {
        return FAIL(error, "the hall of fame never shows %.*s; it starts at %s", SPAN_ARGS(text),
                    timer_hall_text(timer, 0).text);
    }
    *last += minutes == 0 && seconds == 0; // expiry shows the same text
    return true;
}

bool timer_deduct(const Timer *timer, Span text, int64_t *frames, Error *error) {
    const Span kind = span_trim(span_cut(&text, '='));
    NameList kinds = {0};
    for (size_t i = 0; i < timer->pause_count; i++) {
        if (span_is(kind, timer->pauses[i].name)) {
            int64_t count = 0;
            const bool ok = text_integer(text, 0, *frames, &count, error);
            *frames -= count;
            return ok || FAIL_IN(error, "%s", timer->pauses[i].name);
        }
        names_add(&kinds, timer->pauses[i].name);
    }
    return FAIL(error, "'%.*s' is not a kind of frame that does not count; the kinds are %s", SPAN_ARGS(kind),
                names_text(&kinds));
}

int64_t timer_hall_place(const Timer *timer, const int64_t *runs, size_t count, size_t which) {
    int64_t place = 1;
    for (size_t i = 0; i < count; i++) {
        place += runs[i] < runs[which] || (runs[i] == runs[which] && i < which);
    }
    return place <= timer->hall_places ? place : 0;
}
