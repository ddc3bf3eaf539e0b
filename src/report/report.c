// The page is assets/page.html with a style, a script and one JSON object put in. The script does all the
// drawing, and puts users' text only into text nodes.
#include "report/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/json_text.h"
#include "base/memory.h"
#include "base/shipped.h"
#include "report/align.h"
#include "report/scenes.h"
#include "report/series.h"

enum { BEST_SHOT_LIMIT = 10, HEAT_CELL_BUDGET = 1 << 19, HEAT_LEVELS = 255, TEXT_LIMIT = 2000 };

// Jansson passes a failed allocation up as NULL, so the builders below need no checks of their own.
static json_t *append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) != 0) {
        json_decref(array);
        return NULL;
    }
    return array;
}

// Long text is cut between two characters, and ends in an ellipsis.
static json_t *text_value(const char *text) {
    size_t length = strnlen(text, TEXT_LIMIT);
    while (length > 0 && ((uint8_t)text[length] & 0xC0) == 0x80) {
        length--;
    }
    json_t *value = json_text((Span){text, length});
    if (value && text[length] != '\0') {
        json_t *marked = json_sprintf("%s\xE2\x80\xA6", json_string_value(value));
        json_decref(value);
        return marked;
    }
    return value;
}

static json_t *number_value(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *facts_value(const Report *report) {
    json_t *facts = json_array();
    for (size_t i = 0; i < report->fact_count; i++) {
        facts = append(
            facts, json_pack("[oo]", text_value(report->facts[i].label), text_value(report->facts[i].text)));
    }
    return facts;
}

static json_t *samples_value(const Report *report) {
    json_t *samples = json_array();
    for (size_t i = 0; report->log && i < report->log->count; i++) {
        const ReportSample *sample = &report->log->samples[i];
        samples =
            append(samples, json_pack("[oIIIoI]", number_value(sample->seconds), (json_int_t)sample->steps,
                                      (json_int_t)sample->states, (json_int_t)sample->frame,
                                      number_value(sample->score), (json_int_t)sample->best_frames));
    }
    return samples;
}

static json_t *gains_value(const Report *report) {
    json_t *gains = json_array();
    for (size_t i = 0; i < report->gain_count; i++) {
        gains = append(gains, json_pack("[Ii]", (json_int_t)report->gains[i].frame, report->gains[i].gained));
    }
    return gains;
}

static json_t *axis_value(const ReportAxis *axis) {
    return json_pack("{sosisisIsi}", "name", text_value(axis->name), "from", axis->from, "step", axis->step,
                     "count", (json_int_t)axis->count, "chosen", axis->chosen);
}

// The cells with the highest scores, each as [cell, score]. Of equals, the earlier comes first.
static json_t *best_shots_value(const float *scores, size_t cells) {
    size_t best[BEST_SHOT_LIMIT + 1];
    size_t count = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        if (isfinite(scores[cell])) {
            size_t at = count;
            for (; at > 0 && scores[cell] > scores[best[at - 1]]; at--) {
                best[at] = best[at - 1];
            }
            best[at] = cell;
            count = MIN(count + 1, BEST_SHOT_LIMIT);
        }
    }
    json_t *shots = json_array();
    for (size_t i = 0; i < count; i++) {
        shots = append(shots, json_pack("[If]", (json_int_t)best[i], (double)scores[best[i]]));
    }
    return shots;
}

// A cell is 0 for no score, or a level from 1 for the lowest up to HEAT_LEVELS.
static json_t *heat_map_value(const ReportHeatMap *map) {
    const size_t cells = (size_t)map->x.count * map->y.count;
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < cells; i++) {
        if (isfinite(map->scores[i])) {
            low = MIN(low, map->scores[i]);
            high = MAX(high, map->scores[i]);
        }
    }
    ReportSeries levels = {0};
    for (size_t i = 0; i < cells; i++) {
        const double share = high > low ? (map->scores[i] - low) / (high - low) : 1;
        series_add(&levels, isfinite(map->scores[i]) ? 1 + lround(share * (HEAT_LEVELS - 1)) : 0);
    }
    return json_pack("{sososososososo}", "title", text_value(map->title), "x", axis_value(&map->x), "y",
                     axis_value(&map->y), "low", number_value(low), "high", number_value(high), "levels",
                     series_take(&levels), "best", best_shots_value(map->scores, cells));
}

static json_t *heat_maps_value(const Report *report) {
    json_t *maps = json_array();
    size_t cells = 0;
    for (size_t i = 0; i < report->heat_map_count && cells < HEAT_CELL_BUDGET; i++) {
        cells += (size_t)report->heat_maps[i].x.count * report->heat_maps[i].y.count;
        maps = append(maps, heat_map_value(&report->heat_maps[i]));
    }
    return maps;
}

static const char *input_name(const Machine *machine, uint32_t bit) {
    return bit < INPUT_BUTTON_BITS          ? machine->button_names[bit]
           : (Input)1 << bit == INPUT_RESET ? "Reset"
                                            : "Power";
}

// The frames at which a button goes down or up.
static json_t *edges_value(ReportRun run, size_t first, uint32_t bit) {
    ReportSeries edges = {0};
    Input held = 0;
    for (size_t frame = first; frame <= run.frames; frame++) {
        const Input now = frame < run.frames ? run.inputs[frame] >> bit & 1 : 0;
        if (now != held) {
            series_add(&edges, (int64_t)(frame - first));
            held = now;
        }
    }
    return series_take(&edges);
}

static json_t *run_value(const ReportTrack *track, size_t first, const Machine *machine) {
    if (track->run.frames == 0) {
        return json_null();
    }
    ReportSeries x = {0};
    ReportSeries y = {0};
    Input used = 0;
    for (size_t frame = first; frame < track->run.frames; frame++) {
        series_add(&x, track->places[frame].x);
        series_add(&y, track->places[frame].y);
        used |= track->run.inputs[frame];
    }
    json_t *buttons = json_array();
    for (; used != 0; used &= used - 1) {
        const uint32_t bit = (uint32_t)__builtin_ctzll(used);
        if (input_name(machine, bit)) {
            buttons = append(buttons, json_pack("[iso]", (int)bit, input_name(machine, bit),
                                                edges_value(track->run, first, bit)));
        }
    }
    return json_pack("{sIsososo}", "frames", (json_int_t)track->run.frames, "x", series_take(&x), "y",
                     series_take(&y), "buttons", buttons);
}

// What comes of replaying the movies.
typedef struct {
    size_t first;
    Machine *machine;
    ReportTrack route;
    ReportTrack old;
    ReportSeries leads;
    json_t *scenes;
} Replays;

static bool has_exact_leads(const Report *report) {
    return report->lead_change_count > 0 || report->gain_count > 0;
}

static void add_exact_leads(const Report *report, Replays *replays) {
    const bool is_finer = report->lead_change_count > 0;
    const ReportGain *changes = is_finer ? report->lead_changes : report->gains;
    const size_t count = is_finer ? report->lead_change_count : report->gain_count;
    int64_t lead = 0;
    for (size_t frame = replays->first, next = 0; frame < report->route.frames; frame++) {
        for (; next < count && changes[next].frame <= frame; next++) {
            lead += changes[next].gained;
        }
        series_add(&replays->leads, lead);
    }
}

static bool find_leads(const Report *report, Replays *replays, Error *error) {
    if (has_exact_leads(report)) {
        add_exact_leads(report, replays);
        return true;
    }
    if (replays->route.run.frames == 0 || replays->old.run.frames == 0) {
        return true;
    }
    const size_t count = replays->route.run.frames - replays->first;
    int32_t *leads = memory_new(count, sizeof *leads, error);
    const bool found = leads && align_tracks(&replays->route, &replays->old, replays->first, leads, error);
    for (size_t i = 0; found && i < count; i++) {
        series_add(&replays->leads, leads[i]);
    }
    free(leads);
    return found;
}

static bool replay(const Report *report, Replays *replays, Error *error) {
    const size_t shorter =
        report->old.frames > 0 ? MIN(report->route.frames, report->old.frames) : report->route.frames;
    replays->first = MIN(report->first_frame, MAX(shorter, 1) - 1);
    replays->scenes = json_array();
    return track_record(&replays->route, report, report->route, error) &&
           track_record(&replays->old, report, report->old, error) && find_leads(report, replays, error) &&
           (replays->machine = replay_open(report->spec, error)) &&
           scenes_find(report, replays->machine, &replays->route, replays->first, replays->scenes, error);
}

static json_t *page_data(const Report *report, Replays *replays) {
    const Machine *machine = replays->machine;
    // clang-format off
    return json_pack("{so so ss so sI sI sI sb so so sO so sb so so so sI so}",
                     "title", text_value(report->title),
                     "ending", text_value(report->ending ? report->ending : ""),
                     "system", machine->system,
                     "framesPerSecond", number_value(machine->frames_per_second),
                     "first", (json_int_t)replays->first,
                     "coast", (json_int_t)report->coast,
                     "oldCoast", (json_int_t)report->old_coast,
                     "hasPosition", report->profile && report->profile->position_count > 0,
                     "route", run_value(&replays->route, replays->first, machine),
                     "old", run_value(&replays->old, replays->first, machine),
                     "scenes", replays->scenes,
                     "leads", series_take(&replays->leads),
                     "leadsAreExact", has_exact_leads(report),
                     "facts", facts_value(report),
                     "samples", samples_value(report),
                     "gains", gains_value(report),
                     "moveCount", (json_int_t)MAX(report->heat_map_count, report->move_count),
                     "heatMaps", heat_maps_value(report));
    // clang-format on
}

// With no `<` in it, nothing in the data can end its script element or open a comment.
static int append_escaped(const char *text, size_t size, void *page) {
    for (Span rest = {text, size}; rest.length > 0;) {
        const size_t before = rest.length;
        const Span plain = span_cut(&rest, '<');
        buffer_append(page, plain.start, plain.length);
        buffer_append_text(page, plain.length < before ? "\\u003c" : "");
    }
    return 0;
}

// In the template, `@data@` stands for the data and `@NAME@` for another asset.
static bool fill_template(const json_t *data, Buffer *page, Error *error) {
    Span rest = span_of((const char *)shipped_find("report/assets/page.html")->start);
    while (rest.length > 0) {
        const Span plain = span_cut(&rest, '@');
        const Span name = span_cut(&rest, '@');
        buffer_append(page, plain.start, plain.length);
        if (span_is(name, "data")) {
            page->failed |=
                json_dump_callback(data, append_escaped, page, JSON_COMPACT | JSON_REAL_PRECISION(10)) != 0;
        } else if (name.length > 0) {
            char path[64];
            snprintf(path, sizeof path, "report/assets/%.*s", SPAN_ARGS(name));
            buffer_append_text(page, (const char *)shipped_find(path)->start);
        }
    }
    return buffer_ok(page, error);
}

bool report_write(const Report *report, const char *path, Error *error) {
    Replays replays = {0};
    Buffer page = {0};
    json_t *data = NULL;
    const bool written = (replay(report, &replays, error) || FAIL_IN(error, "%s", path)) &&
                         ((data = page_data(report, &replays)) || FAIL(error, "out of memory")) &&
                         fill_template(data, &page, error) && file_write_buffer(path, &page, error);
    json_decref(data);
    buffer_free(&page);
    json_decref(replays.scenes);
    buffer_free(&replays.leads.text);
    track_free(&replays.route);
    track_free(&replays.old);
    machine_close(replays.machine);
    return written;
}
