#include "workbench/play/poke.h"

#include <string.h>

#include "base/memory.h"
#include "workbench/ram/filter.h"

bool pokes_add(Pokes *pokes, const char *text, const ExprScope *symbols, const Machine *machine,
               size_t frames, Error *error) {
    if (!strchr(text, ':')) {
        return FAIL(error, "write it as 'FRAME: ADDRESS=VALUE', such as '200: $18=3'");
    }
    Span change = span_of(text);
    RamFilter when;
    SweepSettings settings = {0};
    if (!ram_filter_parse_frames(span_cut(&change, ':'), frames, &when, error) ||
        !settings_add(&settings, change.start, symbols, machine, error)) {
        return false;
    }
    if (when.first >= frames) {
        return FAIL(error, "frame %zu never comes, as only %zu frames are played", when.first, frames);
    }
    for (const SweepSetting *setting = settings.items; setting < settings.items + settings.count; setting++) {
        if (setting->count > 1) {
            return FAIL(error, "give one value");
        }
        if (!memory_reserve(&pokes->items, &pokes->capacity, pokes->count + setting->type.size, sizeof(Poke),
                            error)) {
            return false;
        }
        for (uint32_t byte = 0; byte < setting->type.size; byte++) {
            pokes->items[pokes->count++] = (Poke){when.first, when.last, setting->rows[byte],
                                                  (uint8_t)((uint64_t)setting_value(setting, 0) >> 8 * byte)};
        }
    }
    return true;
}

void pokes_apply(const Pokes *pokes, Machine *machine, size_t frame) {
    for (size_t i = 0; i < pokes->count; i++) {
        const Poke *poke = &pokes->items[i];
        if (frame >= poke->first_frame && frame <= poke->last_frame) {
            batch_set(&machine->batch, poke->row, 1, poke->value);
        }
    }
}
