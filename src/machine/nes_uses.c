// Watches the 6502 to find the bytes that are only scratch space, sprites or the sound code's.
#include "machine/nes_uses.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "machine/nes/state.h"
#include "machine/nes_machine.h"

enum { OPCODE_JSR = 0x20, CALL_LIMIT = 128, ROUTINE_SLOTS = 4096 };
enum { PPU_FIRST = 0x2000, APU_FIRST = 0x4000, SPRITE_DMA = 0x4014, PAD_PORT = 0x4016, CART_RAM = 0x6000 };
enum { ADDRESS_END = 0x8000, PAGE = 0x100 };

enum {
    USE_WRITTEN_NOW = 1, // in this frame
    USE_CARRIED = 2,     // read in a frame that had not written it
    USE_TEMPORARY = 4,   // read in a frame that had
    USE_BY_SOUND = 8,
    USE_READ_BY_GAME = 16,
};

// What a subroutine does, its callees included.
typedef struct {
    uint32_t calls;
    uint32_t sounding_calls;
    bool does_more; // it touches the PPU or the pads
} Routine;

typedef struct {
    Routine *routine;
    uint8_t stack_pointer; // the caller's
    bool sounded;
    bool in_sound; // it or one of its callers is the sound code
} OpenCall;

typedef struct {
    Routine routines[ROUTINE_SLOTS]; // by a hash of the address
    OpenCall calls[CALL_LIMIT];
    uint32_t depth;
    uint8_t uses[ADDRESS_END];
    bool sprite_pages[PAGE];
} CodeWatch;

// The sound code feeds the APU all the time. A routine of the game that starts a sound now and then does not.
static bool is_sound(const Routine *routine) {
    return !routine->does_more && routine->sounding_calls >= 2 &&
           routine->sounding_calls * 4 >= routine->calls;
}

static void on_instruction(void *context, const NesInstruction *instruction) {
    CodeWatch *watch = context;
    while (watch->depth > 0 && watch->calls[watch->depth - 1].stack_pointer <= instruction->s) {
        watch->depth--;
    }
    if (instruction->bytes[0] == OPCODE_JSR && watch->depth < CALL_LIMIT) {
        const uint32_t target = instruction->bytes[1] | (uint32_t)instruction->bytes[2] << 8;
        Routine *routine = &watch->routines[random_mix(target) % ROUTINE_SLOTS];
        const bool called_by_sound = watch->depth > 0 && watch->calls[watch->depth - 1].in_sound;
        watch->calls[watch->depth++] =
            (OpenCall){routine, instruction->s, false, called_by_sound || is_sound(routine)};
        routine->calls++;
    }
}

static void on_port(CodeWatch *watch, const NesAccess *access) {
    const uint16_t address = access->address;
    const bool sounds = access->write && address >= APU_FIRST && address < SPRITE_DMA;
    for (OpenCall *call = watch->calls; call < watch->calls + watch->depth; call++) {
        call->routine->does_more |= address < APU_FIRST || address == SPRITE_DMA || address == PAD_PORT;
        call->routine->sounding_calls += sounds && !call->sounded;
        call->sounded |= sounds;
    }
    watch->sprite_pages[access->value] |= access->write && address == SPRITE_DMA;
}

static void on_access(void *context, const NesAccess *access) {
    CodeWatch *watch = context;
    if (access->stack || access->address >= ADDRESS_END) {
        return;
    }
    if (access->address >= PPU_FIRST && access->address < CART_RAM) {
        on_port(watch, access);
        return;
    }
    uint8_t *use = &watch->uses[access->address < PPU_FIRST ? access->address % RAM_SIZE : access->address];
    if (watch->depth > 0 && watch->calls[watch->depth - 1].in_sound) {
        *use |= USE_BY_SOUND;
    } else if (!access->write && !(*use & USE_WRITTEN_NOW)) {
        *use |= USE_READ_BY_GAME;
    }
    *use |= access->write ? USE_WRITTEN_NOW : *use & USE_WRITTEN_NOW ? USE_TEMPORARY : USE_CARRIED;
}

static void forget(CodeWatch *watch, uint8_t uses) {
    for (uint32_t address = 0; address < ADDRESS_END; address++) {
        watch->uses[address] &= (uint8_t)~uses;
    }
}

static void play_clip(Machine *machine, CodeWatch *watch, const MachineClip *clip) {
    batch_fill(&machine->batch, clip->state);
    watch->depth = 0;
    for (uint32_t frame = 0; frame < clip->frames; frame++) {
        forget(watch, USE_WRITTEN_NOW);
        machine_step(machine, &clip->inputs[frame], 1);
    }
}

static uint8_t use_of(const CodeWatch *watch, uint32_t address) {
    const uint8_t use = watch->uses[address];
    if (!(use & USE_CARRIED) && watch->sprite_pages[address / PAGE]) {
        return BYTE_SPRITES;
    }
    if ((use & (USE_TEMPORARY | USE_CARRIED)) == USE_TEMPORARY) {
        return BYTE_SCRATCH;
    }
    return (use & (USE_BY_SOUND | USE_READ_BY_GAME)) == USE_BY_SOUND ? BYTE_SOUND : BYTE_UNKNOWN;
}

bool nes_machine_find_uses(Machine *machine, const MachineClip *clips, size_t count, uint8_t *uses,
                           Error *error) {
    CodeWatch *watch = memory_new(1, sizeof *watch, error);
    if (!watch) {
        return false;
    }
    nes_machine_observe(machine, &(NesObserver){.instruction = on_instruction,
                                                .access = on_access,
                                                .context = watch,
                                                .skips_waits = true});
    for (size_t i = 0; i < count; i++) {
        play_clip(machine, watch, &clips[i]);
        forget(watch, i == 0 ? USE_BY_SOUND | USE_READ_BY_GAME : 0);
    }
    nes_machine_observe(machine, NULL);
    for (uint32_t row = 0; row < machine->batch.size; row++) {
        uint32_t address = 0;
        const bool drawn = row >= ROW_PALETTE && row < ROW_NAMETABLES;
        uses[row] = machine_address(machine, row, &address) ? use_of(watch, address)
                    : drawn                                 ? BYTE_SPRITES
                                                            : BYTE_UNKNOWN;
    }
    free(watch);
    return true;
}
