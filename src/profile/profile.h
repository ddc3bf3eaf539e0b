// A profile (docs/profiles.md): what a search is to do, read from a Lua file and checked as a whole.
// It is read-only once loaded, so threads share it.
#pragma once

#include "machine/libretro/setup.h"
#include "profile/program_table.h"
#include "profile/readers.h"
#include "profile/symbols.h"

// Every expression of a profile takes these values, and may use start(...).
enum { PROFILE_SLOT_FRAME, PROFILE_SLOTS };

enum { PROFILE_INPUT_LIMIT = 4096, PROFILE_POSITION_LIMIT = 8 };

typedef enum {
    OBJECTIVE_FRAMES,     // fewest frames to the goal
    OBJECTIVE_LAST_INPUT, // fewest frames to the last input, with the game coasting on to the goal
    OBJECTIVE_SCORE,      // best score at max_frames; the default when there is no goal
} Objective;

typedef struct {
    const ScriptValue *buttons; // where it is written, for messages
    char *text;                 // "Left+A", "P2 A" or ""
    Expr *when;                 // tried only from states where this holds; NULL for always
} ProfileInput;

typedef struct {
    Expr *goal;  // NULL only in the last stage
    Expr *score; // the stage's own, else the profile's; may be NULL
    Expr *fail;  // the stage's own or the profile's, whichever holds; may be NULL
} ProfileStage;

typedef struct {
    uint32_t first;
    uint32_t last;
} AddressRange;

typedef struct {
    AddressRange *items;
    size_t count;
} AddressRanges;

typedef struct {
    Script *script;
    const ScriptValue *root; // for messages: SCRIPT_FAIL(script_field(root, "width"), ...)

    // Ready to open. Each may be NULL.
    char *rom;
    char *start;
    LibretroRequest core; // for a GameRequest; its core is NULL for the NES core
    NativeOrder *program; // likewise; NULL unless the game is a native program

    Symbols symbols;
    ExprScope *symbol_scope;
    ExprScope *scope;        // frame, vars and symbols
    Watchpoints watchpoints; // what its expressions use, for a MachineSpec

    ProfileInput *inputs; // none if the field is absent
    size_t input_count;

    // `stages`, then `goal` if there is one. Never empty: the search has ended when the last goal holds.
    ProfileStage *stages;
    size_t stage_count;

    Expr *position[PROFILE_POSITION_LIMIT];
    size_t position_count;
    Expr *pose;             // what the player is doing; NULL if absent
    Expr *level;            // a value that changes when a level is finished; NULL if absent
    AddressRanges state;    // none if the field is absent
    AddressRanges ignore;   // bytes that never tell states apart
    AddressRanges progress; // bytes that mark it

    Objective objective;
    uint32_t coast_frames; // how long the game may coast, for OBJECTIVE_LAST_INPUT
    uint32_t width;        // 0 if absent
    uint32_t max_frames;   // 0 if absent
    uint64_t seed;

    // Left for their users to read and check. Each may be NULL.
    const ScriptValue *strategy; // script_choice()
    const ScriptValue *emulator; // script_choice()
    const ScriptValue *moves;

    uint64_t fingerprint;      // of all but the paths, comments and layout, for checkpoints
    uint64_t goal_fingerprint; // of what a route must do, and not of how the search looks for it
} Profile;

// `symbols` adds to the profile's own symbol files. It may be NULL.
Profile *profile_load(const char *path, const Symbols *symbols, Error *error);
// Takes over `script`, even on failure.
Profile *profile_from_script(Script *script, const Symbols *symbols, Error *error);
// The same, with the game that the user has named, which a profile for a native program needs. It may be
// NULL.
Profile *profile_for_game(Script *script, const Symbols *symbols, const char *game, Error *error);
// A profile that says nothing.
Profile *profile_empty(Error *error);
void profile_free(Profile *profile);

// Fills input_count inputs, by a machine's button names.
bool profile_inputs(const Profile *profile, const Machine *machine, Input *inputs, Error *error);
