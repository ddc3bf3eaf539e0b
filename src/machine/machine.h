// A batch of consoles of one game: the interface that the search and the workbench use. Callers ask what a
// machine can do, never which kind it is.
//
// A state is the plain bytes of one lane of `batch`. It means the same in every machine made from the same
// spec, whatever the lane count, and a lane's next state depends only on its state and its input.
// One thread uses a machine at a time.
#pragma once

#include "base/buffer.h"
#include "base/halfway.h"
#include "base/input.h"
#include "base/picture.h"

typedef struct MachineSpec MachineSpec; // machine/spec.h

// What a row means when states are compared.
typedef enum {
    ROLE_HIDDEN, // clocks, registers, a core's private bytes: carried along, but not compared
    ROLE_MEMORY, // the CPU can address it
    ROLE_VIDEO,  // the game can read it back through a port
    ROLE_STACK,  // memory, but dead in a lane where (row & 0xFF) <= that lane's byte of `stack_pointer_row`
} RowRole;

// A stretch of the address space that lies in consecutive rows.
typedef struct {
    const char *name;
    uint32_t address;
    uint32_t size;
    uint32_t row;
    uint32_t mirrors; // how many copies of it follow it in the address space
} MemoryArea;

typedef struct {
    LaneSet polled;  // read a pad in this frame. In the others, any input would have given the same state
    LaneSet crashed; // the CPU is stuck until a reset, or the core died
} StepResult;

typedef struct {
    uint64_t instructions;      // dispatched, each for a group of lanes
    uint64_t lane_instructions; // over `instructions`, this is the mean number of busy lanes
} MachineWork;

enum { NO_ROW = -1 };

typedef struct {
    uint32_t first;
    uint32_t count;
} RowRange;

// The hardware's list of sprites.
typedef struct {
    uint32_t row;
    uint32_t count; // 0 if the machine does not show them
    uint32_t size;  // bytes in each
    uint32_t x;     // where in those bytes the place on the screen is
    uint32_t y;
    uint32_t hidden_y; // a sprite this low or lower is off the screen
} SpriteTable;

// Zero means "no" throughout.
typedef struct {
    bool serial;        // lanes run one after another, so an empty lane costs nothing
    bool slow;          // a step takes about a hundred times as long as one of the built-in NES core
    bool tells_lag;     // StepResult.polled is exact; if not, every step counts as polled
    bool opaque_states; // hidden rows may hold pointers and counters, which differ from run to run
    bool retimed;       // the same inputs may play differently than when version 1 checkpoints were written
    // Hidden rows that mostly hold leftovers but can change later play, so a proof must compare them.
    RowRange registers;
    RowRange held; // the buttons held, where the game hears only of changes: no `state` may leave them out
    SpriteTable sprites;
    RowRange scroll;        // x, then y
    RowRange picture;       // video memory: with the scroll, it decides what is on the screen
    const char *video_name; // what a ROLE_VIDEO row is, for messages
} MachineTraits;

// A state, and some inputs to play from it.
typedef struct {
    const uint8_t *state;
    const Input *inputs;
    uint32_t frames;
} MachineClip;

// What the game's code was seen to use a byte for.
typedef enum { BYTE_UNKNOWN, BYTE_SCRATCH, BYTE_SPRITES, BYTE_SOUND } ByteUse;

typedef struct Machine Machine;

// Where a search begins, and what it will press.
typedef struct {
    const Input *start; // the movie that leads there
    size_t start_frames;
    const uint8_t *start_state; // what a machine made of that movie; needed if it has any frames
    const Input *choices;       // if there are none, any buttons
    size_t choice_count;
    // A hash of all that the search goes by, in lane 0. It may be NULL.
    uint64_t (*observe)(const void *observer, const Machine *machine);
    const void *observer;
} MachineTrial;

typedef struct {
    void (*close)(Machine *machine);
    StepResult (*step)(Machine *machine, const Input *inputs, LaneSet active);
    // These two may be NULL. Together they are a step, with no reset or power in its input. The first returns
    // false, and leaves states that are of no use, if a lane has needed its input after all.
    bool (*begin_step)(Machine *machine, LaneSet active, Halfway *halfway);
    StepResult (*end_step)(Machine *machine, const Input *inputs, LaneSet active, Halfway halfway);
    uint8_t (*read)(const Machine *machine, uint32_t lane, uint32_t address);
    bool (*roles)(const Machine *machine, const uint8_t *state, uint8_t *roles, Error *error);
    bool (*start_drawing)(Machine *machine, Error *error);
    Picture (*picture)(const Machine *machine);
    // Mixes into `seed` all that decides how the game runs, besides the inputs. Checkpoints hold the result,
    // so it must be the same in every release.
    uint64_t (*identity)(const Machine *machine, uint64_t seed);

    // The rest may be NULL. The functions below say what they do.
    const char *(*failure)(const Machine *machine);
    void (*play_straight)(Machine *machine);
    bool (*check_address)(const Machine *machine, uint32_t address, Error *error);
    bool (*check_input)(const Machine *machine, Input input, Error *error);
    bool (*check_repeats)(const Machine *machine, const MachineTrial *trial, Error *error);
    bool (*check_shortcuts)(const Machine *machine, const MachineTrial *trial, Error *error);
    // For a machine that plays straight: has the game write its own recording of all that was played.
    bool (*save_recording)(Machine *machine, Buffer *file, Error *error);
    // One-lane machines only. Watches the code while it plays the clips, and fills a ByteUse for each row.
    // The first clip serves to get to know the game's routines.
    bool (*find_uses)(Machine *machine, const MachineClip *clips, size_t count, uint8_t *uses, Error *error);
} MachineOps;

struct Machine {
    const MachineOps *ops;
    Batch batch;
    const char *system;              // as BizHawk names it: "NES", "GB", "GBA", "SNES", ...
    const char *const *button_names; // one for each of INPUT_BUTTON_BITS bits; NULL where there is none
    const MemoryArea *areas;         // work RAM first
    size_t area_count;
    size_t video_area_count;   // they follow the others. Their addresses are made up, beyond those of the CPU
    int32_t stack_pointer_row; // NO_ROW if no row has ROLE_STACK
    uint32_t watchpoint_row;   // see watchpoints.h; 0 if it has none
    bool keeps_input; // in its watchpoints, so that even in a lag frame each input gives another state
    double frames_per_second;
    MachineTraits traits;
    MachineWork work;
};

// Every lane starts at power-on. `lanes` is 1, 16, 32 or 64, or 0 for the fastest on this computer. A back
// end may give fewer: go by batch.lanes.
Machine *machine_open(const MachineSpec *spec, uint32_t lanes, Error *error);
void machine_close(Machine *machine);

// Runs one frame in the active lanes, each on inputs[lane]. The other lanes do not change.
static inline StepResult machine_step(Machine *machine, const Input *inputs, LaneSet active) {
    return machine->ops->step(machine, inputs, active);
}

// The row that holds an address, or NO_ROW if it lies in no area.
int32_t machine_row(const Machine *machine, uint32_t address);
// The same, but an address in a mirror of an area counts too.
int32_t machine_mirrored_row(const Machine *machine, uint32_t address);
// The other way. False for a row that has no address, such as one of video memory.
bool machine_address(const Machine *machine, uint32_t row, uint32_t *address);

// The byte at any address, ROM and mirrors included, with no side effect; 0 where there is no memory.
static inline uint8_t machine_read(const Machine *machine, uint32_t lane, uint32_t address) {
    return machine->ops->read(machine, lane, address);
}

// Fills batch.size RowRoles, for play that goes on from `state`.
static inline bool machine_roles(const Machine *machine, const uint8_t *state, uint8_t *roles, Error *error) {
    return machine->ops->roles(machine, state, roles, error);
}

// One-lane machines only. From now on each step draws; the picture is good until the next step.
static inline bool machine_start_drawing(Machine *machine, Error *error) {
    return machine->ops->start_drawing(machine, error);
}

static inline Picture machine_picture(const Machine *machine) {
    return machine->ops->picture(machine);
}

// Why the emulator itself died in the latest `crashed` step. NULL if it never has.
const char *machine_failure(const Machine *machine);

// For a one-lane machine at power-on. From now on it plays as an ordinary emulator does, with no shortcut.
// Its memory rows are still right after each step, but its state may be good for nothing else.
void machine_play_straight(Machine *machine);

// Refuses an address at which the machine shows nothing although the game may have memory there.
bool machine_check_address(const Machine *machine, uint32_t address, Error *error);
// Refuses an input that uses a pad which is not plugged in.
bool machine_check_input(const Machine *machine, Input input, Error *error);
// Refuses a machine that does not play the same after a state is saved and loaded.
bool machine_check_repeats(const Machine *machine, const MachineTrial *trial, Error *error);
// Fails, and names the shortcut, if one that a search takes changes what is observed in the trial's start.
bool machine_check_shortcuts(const Machine *machine, const MachineTrial *trial, Error *error);
