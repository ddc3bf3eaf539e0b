#include "workbench/sweep/setting.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/range.h"
#include "expr/scope.h"
#include "machine/nes_machine.h"

enum { COMBINATION_BITS = 40 };

const char *const sweep_register_names[] = {
    [REGISTER_A] = "A", [REGISTER_X] = "X", [REGISTER_Y] = "Y", [REGISTER_P] = "P", [REGISTER_S] = "S"};

static bool read_run(Span text, SweepSetting *setting, size_t run, Error *error) {
    // Either sign is taken for either type: -1 is $FF.
    const int64_t span = (int64_t)1 << (8 * setting->type.size);
    Span low;
    Span high;
    span_split_range(text, &low, &high);
    int64_t first = 0;
    int64_t last = 0;
    if (!text_integer(low, -span / 2, span - 1, &first, error) ||
        !text_integer(high, -span / 2, span - 1, &last, error)) {
        return FAIL(error, "%s; a range is written LOW..HIGH", error->text);
    }
    if (last < first || last - first >= span) {
        return FAIL(error, "the range %.*s %s", SPAN_ARGS(text),
                    last < first ? "ends before it begins" : "holds some values twice");
    }
    setting->runs[run].first = first;
    setting->runs[run].count = (uint64_t)(last - first + 1);
    setting->count += setting->runs[run].count;
    return true;
}

static bool read_values(Span list, SweepSetting *setting, Error *error) {
    size_t run = 0;
    do {
        if (run == SETTING_RUN_LIMIT) {
            return FAIL(error, "give at most %d values or ranges", SETTING_RUN_LIMIT);
        }
        if (!read_run(span_trim(span_cut(&list, ',')), setting, run++, error)) {
            return false;
        }
    } while (list.length > 0);
    return true;
}

static bool append(SweepSettings *settings, const SweepSetting *setting, Error *error) {
    for (const SweepSetting *other = settings->items; other < settings->items + settings->count; other++) {
        for (uint32_t pair = 0; pair < (uint32_t)other->type.size * setting->type.size; pair++) {
            if (other->rows[pair % other->type.size] == setting->rows[pair / other->type.size]) {
                return FAIL(error, "it is already set, as %s", other->name);
            }
        }
    }
    if (settings->count == SETTING_LIMIT) {
        return FAIL(error, "a sweep sets at most %d values", SETTING_LIMIT);
    }
    settings->items[settings->count++] = *setting;
    return true;
}

static bool place_in_memory(SweepSetting *setting, uint32_t address, const Machine *machine, Error *error) {
    const ExprType type = setting->type;
    setting->in_memory = true;
    for (uint32_t i = 0; i < type.size; i++) {
        const int32_t row = machine_row(machine, address + i);
        if (row == NO_ROW) {
            return FAIL(error, "$%04X is not in this game's RAM", address + i);
        }
        setting->rows[type.big_endian ? type.size - 1 - i : i] = (uint32_t)row;
    }
    return true;
}

static bool find_register(Span name, uint32_t *row) {
    // The call needs the stack pointer for itself.
    for (size_t i = 0; i < REGISTER_S; i++) {
        if (span_is(name, sweep_register_names[i])) {
            *row = nes_machine_register_row((NesRegister)i);
            return true;
        }
    }
    return false;
}

// The addresses of "u16[x]", of a symbol wider than a byte, or else of every byte of a range.
static bool read_place(Span place, const ExprScope *symbols, ExprType *type, uint32_t *first, uint32_t *last,
                       Error *error) {
    const ScopeName *symbol = scope_find(symbols, place);
    Span inside = place;
    const Span head = span_cut(&inside, '[');
    if (inside.length > 0 && inside.start[inside.length - 1] == ']' && expr_type_parse(head, type, error)) {
        place = (Span){inside.start, inside.length - 1};
    } else if (symbol && symbol->type.size > 1) {
        *type = symbol->type;
    } else {
        return expr_address_range(symbols, place, first, last, error);
    }
    const bool found = expr_address(symbols, place, first, error);
    *last = *first;
    return found;
}

bool settings_add(SweepSettings *settings, const char *text, const ExprScope *symbols, const Machine *machine,
                  Error *error) {
    Span values = span_of(text);
    const Span place = span_trim(span_cut(&values, '='));
    if (place.length == 0 || values.length == 0) {
        return FAIL(error, "write it as '$10=0..255', in single quotes so that the shell leaves the $ alone");
    }
    SweepSetting setting = {.type = EXPR_U8};
    snprintf(setting.name, sizeof setting.name, "%.*s", SPAN_ARGS(place));
    if (!scope_find(symbols, place) && find_register(place, &setting.rows[0])) {
        return read_values(values, &setting, error) && append(settings, &setting, error);
    }
    uint32_t first = 0;
    uint32_t last = 0;
    bool ok = read_place(place, symbols, &setting.type, &first, &last, error) &&
              read_values(values, &setting, error);
    for (uint64_t address = first; ok && address <= last; address++) {
        if (first < last) {
            snprintf(setting.name, sizeof setting.name, "$%04X", (uint32_t)address);
        }
        ok =
            place_in_memory(&setting, (uint32_t)address, machine, error) && append(settings, &setting, error);
    }
    return ok;
}

bool settings_combinations(const SweepSettings *settings, uint64_t *count, Error *error) {
    *count = 1;
    for (size_t i = 0; i < settings->count; i++) {
        if (__builtin_mul_overflow(*count, settings->items[i].count, count) ||
            *count > (uint64_t)1 << COMBINATION_BITS) {
            return FAIL(error, "there are more than 2^%d combinations; give some places fewer values",
                        COMBINATION_BITS);
        }
    }
    return true;
}

void settings_places(const SweepSettings *settings, uint64_t combination, uint64_t *places) {
    for (size_t i = settings->count; i-- > 0;) {
        places[i] = combination % settings->items[i].count;
        combination /= settings->items[i].count;
    }
}

// The place of `value` among the setting's values, or its count if it has no such value.
static uint64_t place_of(const SweepSetting *setting, int64_t value) {
    uint64_t place = 0;
    while (place < setting->count && setting_value(setting, place) != value) {
        place++;
    }
    return place;
}

// A setting with a value for each letter reads the alphabet by itself. One with fewer goes by `model`, which
// is such a setting; with none, the letters stand for 0, 1, 2 and so on. NUL if there is no such letter.
static char letter_at(const Spelling *spelling, const SweepSetting *setting, uint64_t place) {
    const size_t letters = strlen(spelling->alphabet);
    if (setting->count != letters) {
        const int64_t value = setting_value(setting, place);
        place = spelling->model ? place_of(spelling->model, value) : (uint64_t)value;
    }
    return spelling->alphabet[MIN(place, letters)];
}

static bool has_letters(const Spelling *spelling, const SweepSetting *setting) {
    bool all = setting->count <= strlen(spelling->alphabet);
    for (uint64_t place = 0; all && place < setting->count; place++) {
        all = letter_at(spelling, setting, place) != '\0';
    }
    return all;
}

// A fixed value is a letter if it lies next to one in memory. Others, such as a mode, only set the scene.
static void add_fixed_letters(const SweepSettings *settings, const Spelling *spelling, bool *spelled) {
    for (size_t round = 0; round < settings->count; round++) {
        for (size_t pair = 0; pair < settings->count * settings->count; pair++) {
            const size_t i = pair % settings->count;
            const SweepSetting *fixed = &settings->items[i];
            const SweepSetting *other = &settings->items[pair / settings->count];
            spelled[i] |= spelled[pair / settings->count] && fixed->in_memory && other->in_memory &&
                          llabs((long long)fixed->rows[0] - other->rows[0]) == other->type.size &&
                          has_letters(spelling, fixed);
        }
    }
}

// Puts a fixed letter on the proper side of the letter that is nearest in memory.
static void insert_letter(const SweepSettings *settings, size_t index, bool descending, Spelling *spelling) {
    const uint32_t row = settings->items[index].rows[0];
    size_t at = 0;
    long long nearest = LLONG_MAX;
    for (size_t i = 0; i < spelling->length; i++) {
        const long long gap = (long long)row - settings->items[spelling->order[i]].rows[0];
        if (llabs(gap) < nearest) {
            nearest = llabs(gap);
            at = i + ((gap > 0) != descending);
        }
    }
    memmove(spelling->order + at + 1, spelling->order + at, spelling->length++ - at);
    spelling->order[at] = (uint8_t)index;
}

bool settings_spell(const SweepSettings *settings, const char *alphabet, Spelling *spelling, Error *error) {
    *spelling = (Spelling){.alphabet = alphabet};
    for (const char *letter = alphabet; *letter; letter++) {
        if (!isprint((unsigned char)*letter)) {
            return FAIL(error, "--alphabet takes only ASCII letters, digits and signs");
        }
    }
    const SweepSetting *items = settings->items;
    for (size_t i = settings->count; i-- > 0;) {
        spelling->model = items[i].count == strlen(alphabet) ? &items[i] : spelling->model;
    }
    bool spelled[SETTING_LIMIT] = {0};
    for (size_t i = 0; i < settings->count; i++) {
        spelled[i] = items[i].count > 1;
        if (spelled[i] && !has_letters(spelling, &items[i])) {
            return FAIL(
                error, "--alphabet has %zu letters, but %s takes %" PRIu64 " values, and some have no letter",
                strlen(alphabet), items[i].name, items[i].count);
        }
        spelling->order[spelling->length] = (uint8_t)i;
        spelling->length += spelled[i];
    }
    const bool descending =
        spelling->length > 1 && items[spelling->order[0]].rows[0] > items[spelling->order[1]].rows[0];
    add_fixed_letters(settings, spelling, spelled);
    for (size_t i = 0; i < settings->count; i++) {
        if (spelled[i] && items[i].count == 1) {
            insert_letter(settings, i, descending, spelling);
        }
    }
    return true;
}

void settings_describe(const SweepSettings *settings, uint64_t combination, const Spelling *spelling,
                       int64_t *values, char *word) {
    uint64_t places[SETTING_LIMIT] = {0};
    settings_places(settings, combination, places);
    for (size_t i = 0; i < settings->count; i++) {
        values[i] = setting_value(&settings->items[i], places[i]);
    }
    for (size_t i = 0; i < spelling->length; i++) {
        word[i] = letter_at(spelling, &settings->items[spelling->order[i]], places[spelling->order[i]]);
    }
}
