// A batch of consoles of one game: the interface that search and inspect use. The NES core and the libretro
// host implement it.
//
// A state is the plain bytes of one lane of `batch`. It means the same in every machine made from the same
// spec, whatever the lane count, and a lane's next state depends only on its state and its input.
// One thread uses a machine at a time.
#pragma once

#include "base/halfway.h"
#include "base/input.h"
#include "base/picture.h"
#include "machine/nes/observer.h"
#include "machine/nes/setup.h"

typedef struct LibretroSetup LibretroSetup;

typedef struct {
    NesSetup nes;
    const LibretroSetup *libretro; // if not NULL, used in place of the NES core
} MachineSpec;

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

typedef struct Machine Machine;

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
} MachineOps;

struct Machine {
    const MachineOps *ops;
    Batch batch;
    const char *system;              // as BizHawk names it: "NES", "GB", "GBA", "SNES", ...
    const char *const *button_names; // one for each of INPUT_BUTTON_BITS bits; NULL where there is none
    const MemoryArea *areas;         // work RAM first
    size_t area_count;
    int32_t stack_pointer_row; // NO_ROW if no row has ROLE_STACK
    double frames_per_second;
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
