// What a sweep varies: `PLACE=VALUES`, as in "$10=0..255", "A=1,2,4", "u16[x]=0..999" or "$0502-$0506=0..9".
#pragma once

#include "expr/expr.h"

enum { SETTING_LIMIT = 64, SETTING_RUN_LIMIT = 16, SWEEP_REGISTERS = 5 };

// By NesRegister.
extern const char *const sweep_register_names[SWEEP_REGISTERS];

// One value, which each combination takes from these runs.
typedef struct {
    char name[48];
    ExprType type;
    bool in_memory;   // and not a register
    uint32_t rows[4]; // from its least significant byte
    struct {
        int64_t first;
        uint64_t count;
    } runs[SETTING_RUN_LIMIT];
    uint64_t count;
} SweepSetting;

// The first varies slowest. A zeroed set has one combination, which sets nothing.
typedef struct {
    SweepSetting items[SETTING_LIMIT];
    size_t count;
} SweepSettings;

// A range of addresses adds one setting for each byte. `machine` is an NES core.
bool settings_add(SweepSettings *settings, const char *text, const ExprScope *symbols, const Machine *machine,
                  Error *error);
// Refuses more than a sweep could ever finish.
bool settings_combinations(const SweepSettings *settings, uint64_t *count, Error *error);
// Each setting's place among its own values, in a combination.
void settings_places(const SweepSettings *settings, uint64_t combination, uint64_t *places);

// How a combination is written as a word. A zeroed one writes nothing.
typedef struct {
    const char *alphabet;
    const SweepSetting *model;
    uint8_t order[SETTING_LIMIT]; // the settings that give the letters
    size_t length;
} Spelling;

// Every setting that varies is a letter, and so is a fixed one that lies among them.
bool settings_spell(const SweepSettings *settings, const char *alphabet, Spelling *spelling, Error *error);
// A combination's value for each setting, and its letters. It adds no NUL.
void settings_describe(const SweepSettings *settings, uint64_t combination, const Spelling *spelling,
                       int64_t *values, char *word);

static inline int64_t setting_value(const SweepSetting *setting, uint64_t place) {
    size_t run = 0;
    for (; place >= setting->runs[run].count; run++) {
        place -= setting->runs[run].count;
    }
    return setting->runs[run].first + (int64_t)place;
}
