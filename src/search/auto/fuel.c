#include "search/auto/fuel.h"

#include <stdlib.h>

#include "base/memory.h"

enum { SAMPLES = 64, LEAST_FALLS = 16, FALLS_A_RISE = 4, CANDIDATES = LANES_LIMIT / 2, NEARLY_SPENT = 2 };

typedef struct {
    uint32_t falls;
    uint32_t rises;
    uint32_t spent;
    uint8_t first;
    uint8_t last;
} FuelGauge;

static void read_gauges(Tracer *tracer, uint32_t from, uint32_t frames, FuelGauge *gauges) {
    for (uint32_t i = 0; i <= SAMPLES; i++) {
        greenzone_seek(&tracer->greenzone, from + (uint32_t)((uint64_t)frames * i / SAMPLES));
        const uint8_t *state = greenzone_state(&tracer->greenzone);
        for (uint32_t row = 0; row < tracer->pool->state_size; row++) {
            FuelGauge *gauge = &gauges[row];
            gauge->first = i == 0 ? state[row] : gauge->first;
            gauge->falls += state[row] < gauge->last;
            gauge->rises += i > 0 && state[row] > gauge->last;
            gauge->spent += (uint32_t)MAX(gauge->last - state[row], 0);
            gauge->last = state[row];
        }
    }
}

bool fuel_find(Fuel *fuel, Tracer *tracer, const RouteTrace *route, const Subgoals *subgoals, Error *error) {
    const uint32_t from = MIN(subgoals->first_control + 2, subgoals->last_control);
    const uint32_t frames = subgoals->last_control - from;
    FuelGauge *gauges = memory_new(tracer->pool->state_size, sizeof *gauges, error);
    if (!gauges || !greenzone_load(&tracer->greenzone, route->inputs, route->frames, error)) {
        free(gauges);
        return false;
    }
    read_gauges(tracer, from, frames, gauges);
    Variation plays[CANDIDATES][2];
    uint32_t count = 0;
    for (uint32_t row = 0; row < tracer->pool->state_size && count < CANDIDATES; row++) {
        if (tracer->problem->roles[row] == ROLE_MEMORY &&
            gauges[row].falls >= MAX(LEAST_FALLS, FALLS_A_RISE * gauges[row].rises) &&
            !subgoals_read(subgoals, row)) {
            plays[count][0] = (Variation){.freezes = true, .row = row, .value = gauges[row].first};
            plays[count++][1] = (Variation){.pokes = true, .row = row, .value = NEARLY_SPENT};
        }
    }
    const VariationSpan span = {.from = from, .frames = route->frames - from, .ends_on_departure = true};
    const bool played = variations_play(tracer, route, span, &plays[0][0], 2 * count, error);
    *fuel = (Fuel){0};
    for (uint32_t i = 0; played && i < count; i++) {
        const uint32_t row = plays[i][0].row;
        if (plays[i][0].goal_at > 0 && plays[i][1].goal_at == 0 &&
            (fuel->frames == 0 || gauges[row].falls > gauges[fuel->row].falls)) {
            *fuel = (Fuel){row, (uint32_t)((uint64_t)frames * FUEL_SCALE / gauges[row].spent)};
        }
    }
    free(gauges);
    return played;
}
