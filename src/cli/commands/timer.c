#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/json_text.h"
#include "base/memory.h"
#include "cli/command.h"
#include "workbench/rng/timer.h"

enum { RUNS_LIMIT = 256 };

// Counted frames, in the order given: the readings, then each --frames.
typedef struct {
    int64_t frames[RUNS_LIMIT];
    size_t count;
} Runs;

static bool read_runs(const Call *call, const Timer *timer, Runs *runs, Error *error) {
    if (call->word_count + call->given_count > RUNS_LIMIT) {
        return FAIL(error, "give fewer than %d runs", RUNS_LIMIT);
    }
    bool ok = true;
    for (size_t i = 1; ok && i < call->word_count; i++) {
        ok = timer_parse_reading(timer, span_of(call->words[i]), &runs->frames[runs->count++], error);
    }
    const size_t readings = runs->count;
    for (size_t i = 0; ok && i < call->given_count; i++) {
        const char *name = call->given[i].option->name;
        const Span value = span_of(call->given[i].value);
        if (strcmp(name, "frames") == 0) {
            ok = text_integer(value, 0, INT32_MAX, &runs->frames[runs->count++], error) ||
                 FAIL_IN(error, "--frames");
        } else if (strcmp(name, "less") == 0) {
            ok = runs->count > readings ? timer_deduct(timer, value, &runs->frames[runs->count - 1], error)
                                        : FAIL(error, "put --less after the --frames that it is taken from");
        }
    }
    for (size_t i = 0; i < runs->count; i++) {
        runs->frames[i] = MIN(runs->frames[i], timer_expiry(timer));
    }
    return ok;
}

static json_t *run_json(const Timer *timer, int64_t frames) {
    const TimerReading reading = timer_reading(timer, frames);
    return json_pack("{sI sI sI ss ss sI sb}", "frames", frames, "minutes", reading.minutes, "ticks",
                     reading.ticks, "hall_of_fame", timer_hall_text(timer, frames).text, "elapsed",
                     timer_elapsed_text(timer, frames).text, "frames_left", timer_expiry(timer) - frames,
                     "expired", reading.minutes == 0);
}

static void print_run(const Timer *timer, int64_t frames) {
    const TimerReading reading = timer_reading(timer, frames);
    printf("%" PRId64 " frames (%s): timer %" PRId64 ":%" PRId64 ", hall of fame %s, ", frames,
           timer_elapsed_text(timer, frames).text, reading.minutes, reading.ticks,
           timer_hall_text(timer, frames).text);
    if (reading.minutes == 0) {
        puts("expired");
    } else {
        printf("%" PRId64 " frames left\n", timer_expiry(timer) - frames);
    }
}

static Status show_runs_as_json(const Timer *timer, const Runs *runs, Error *error) {
    if (runs->count == 1) {
        return print_json(run_json(timer, runs->frames[0]), STATUS_DONE, error);
    }
    json_t *list = json_array();
    for (size_t i = 0; i < runs->count; i++) {
        json_t *run = run_json(timer, runs->frames[i]);
        json_object_set_new(run, "place",
                            json_integer(timer_hall_place(timer, runs->frames, runs->count, i)));
        json_array_append_new(list, run);
    }
    return print_json(json_pack("{so sI}", "runs", list, "difference", runs->frames[1] - runs->frames[0]),
                      STATUS_DONE, error);
}

static void show_runs(const Timer *timer, const Runs *runs) {
    for (size_t i = 0; i < runs->count; i++) {
        print_run(timer, runs->frames[i]);
    }
    for (size_t i = 1; i < runs->count; i++) {
        const int64_t difference = runs->frames[i] - runs->frames[0];
        const int64_t place = timer_hall_place(timer, runs->frames, runs->count, i);
        printf("run %zu is %" PRId64 " frames (%s) %s than run 1, ", i + 1, imaxabs(difference),
               timer_elapsed_text(timer, imaxabs(difference)).text, difference < 0 ? "faster" : "slower");
        if (place > 0) {
            printf("and takes place %" PRId64 "\n", place);
        } else {
            puts("and misses the hall of fame");
        }
    }
}

static Status show_text(const Call *call, const Timer *timer, const char *text, Error *error) {
    int64_t first = 0;
    int64_t last = 0;
    if (!timer_parse_hall_text(timer, span_of(text), &first, &last, error)) {
        return STATUS_BAD_INPUT;
    }
    if (call->json) {
        return print_json(
            json_pack("{so so}", "first", run_json(timer, first), "last", run_json(timer, last)), STATUS_DONE,
            error);
    }
    fputs("from ", stdout);
    print_run(timer, first);
    fputs("to   ", stdout);
    print_run(timer, last);
    return STATUS_DONE;
}

static Status show_rules(const Call *call, const Timer *timer, Error *error) {
    if (call->json) {
        json_t *pauses = json_object();
        for (size_t i = 0; i < timer->pause_count; i++) {
            json_object_set_new(pauses, timer->pauses[i].name, json_text(span_of(timer->pauses[i].detail)));
        }
        return print_json(json_pack("{sI sI sI so}", "minutes", timer->minutes, "ticks", timer->ticks,
                                    "expiry", timer_expiry(timer), "not_counted", pauses),
                          STATUS_DONE, error);
    }
    printf("The timer starts at %" PRId64 ":%" PRId64 " and expires after %" PRId64 " counted frames.\n",
           timer->minutes, timer->ticks, timer_expiry(timer));
    puts(timer->pause_count > 0 ? "Frames that do not count, for --less KIND=N:" : "Every frame counts.");
    for (size_t i = 0; i < timer->pause_count; i++) {
        printf("  %-12s%s\n", timer->pauses[i].name, timer->pauses[i].detail);
    }
    return STATUS_DONE;
}

static Status run_timer(const Call *call, Error *error) {
    Timer timer;
    Runs runs = {0};
    const char *text = call_text(call, "shown");
    if (!timer_load(call->words[0], &timer, error) || !read_runs(call, &timer, &runs, error)) {
        return STATUS_BAD_INPUT;
    }
    if (text && runs.count > 0) {
        error_set(error, "--shown stands for a range of frames, so give it alone");
        return STATUS_BAD_INPUT;
    }
    if (runs.count == 0) {
        return text ? show_text(call, &timer, text, error) : show_rules(call, &timer, error);
    }
    if (call->json) {
        return show_runs_as_json(&timer, &runs, error);
    }
    show_runs(&timer, &runs);
    return STATUS_DONE;
}

static const Option timer_options[] = {
    {"frames", "N", "a run of N counted frames; repeat it to compare runs", 0},
    {"less", "KIND=N",
     "subtract N frames of this kind from the --frames before it; `timer GAME` lists the kinds", 0},
    {"shown", "MM:SS", "the frames on which the hall of fame shows this text", 0},
    {0}};

const Command timer_commands[] = {{.name = "timer",
                                   .words = "GAME [MINUTES:TICKS]...",
                                   .fewest_words = 1,
                                   .most_words = ANY_NUMBER,
                                   .summary = "Turn frames into a game's timer and back, and compare runs",
                                   .example = "frameshave timer prince-of-persia --frames 8700",
                                   .options = {timer_options},
                                   .run = run_timer},
                                  {0}};
