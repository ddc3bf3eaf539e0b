#include "search/learn/listen.h"

#include "base/memory.h"
#include "machine/nes/state.h"
#include "machine/nes_machine.h"
#include "search/learn/inert.h"

enum { VISIT_FRAMES = 8, OPCODE_JSR = 0x20, CALL_LIMIT = 128, ROUTINE_SLOTS = 4096 };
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
} Listener;

// The sound code feeds the APU all the time. A routine of the game that starts a sound now and then does not.
static bool is_sound(const Routine *routine) {
    return !routine->does_more && routine->sounding_calls >= 2 &&
           routine->sounding_calls * 4 >= routine->calls;
}

static void on_instruction(void *context, const NesInstruction *instruction) {
    Listener *listener = context;
    while (listener->depth > 0 && listener->calls[listener->depth - 1].stack_pointer <= instruction->s) {
        listener->depth--;
    }
    if (instruction->bytes[0] == OPCODE_JSR && listener->depth < CALL_LIMIT) {
        const uint32_t target = instruction->bytes[1] | (uint32_t)instruction->bytes[2] << 8;
        Routine *routine = &listener->routines[random_mix(target) % ROUTINE_SLOTS];
        const bool called_by_sound = listener->depth > 0 && listener->calls[listener->depth - 1].in_sound;
        listener->calls[listener->depth++] =
            (OpenCall){routine, instruction->s, false, called_by_sound || is_sound(routine)};
        routine->calls++;
    }
}

static void on_port(Listener *listener, const NesAccess *access) {
    const uint16_t address = access->address;
    const bool sounds = access->write && address >= APU_FIRST && address < SPRITE_DMA;
    for (OpenCall *call = listener->calls; call < listener->calls + listener->depth; call++) {
        call->routine->does_more |= address < APU_FIRST || address == SPRITE_DMA || address == PAD_PORT;
        call->routine->sounding_calls += sounds && !call->sounded;
        call->sounded |= sounds;
    }
    listener->sprite_pages[access->value] |= access->write && address == SPRITE_DMA;
}

static void on_access(void *context, const NesAccess *access) {
    Listener *listener = context;
    if (access->stack || access->address >= ADDRESS_END) {
        return;
    }
    if (access->address >= PPU_FIRST && access->address < CART_RAM) {
        on_port(listener, access);
        return;
    }
    uint8_t *use =
        &listener->uses[access->address < PPU_FIRST ? access->address % RAM_SIZE : access->address];
    if (listener->depth > 0 && listener->calls[listener->depth - 1].in_sound) {
        *use |= USE_BY_SOUND;
    } else if (!access->write && !(*use & USE_WRITTEN_NOW)) {
        *use |= USE_READ_BY_GAME;
    }
    *use |= access->write ? USE_WRITTEN_NOW : *use & USE_WRITTEN_NOW ? USE_TEMPORARY : USE_CARRIED;
}

static void forget(Listener *listener, uint8_t uses) {
    for (uint32_t address = 0; address < ADDRESS_END; address++) {
        listener->uses[address] &= (uint8_t)~uses;
    }
}

static void visit(Lab *lab, Machine *machine, Listener *listener, const uint8_t *state) {
    Input script[VISIT_FRAMES];
    lab_script(lab, script, VISIT_FRAMES);
    batch_fill(&machine->batch, state);
    listener->depth = 0;
    for (uint32_t frame = 0; frame < VISIT_FRAMES; frame++) {
        forget(listener, USE_WRITTEN_NOW);
        machine_step(machine, &script[frame], 1);
    }
    lab->steps += VISIT_FRAMES;
}

static InertKind kind_of(const Listener *listener, uint32_t address) {
    const uint8_t use = listener->uses[address];
    if (!(use & USE_CARRIED) && listener->sprite_pages[address / PAGE]) {
        return INERT_SPRITES;
    }
    if ((use & (USE_TEMPORARY | USE_CARRIED)) == USE_TEMPORARY) {
        return INERT_SCRATCH;
    }
    return (use & (USE_BY_SOUND | USE_READ_BY_GAME)) == USE_BY_SOUND ? INERT_SOUND : INERT_NOT;
}

bool listen_for_uses(Lab *lab, const Samples *samples, uint32_t visits, uint8_t *kinds) {
    Listener *listener = lab_new(lab, 1, sizeof *listener);
    Machine *machine = listener ? machine_open(lab->spec, 1, lab->error) : NULL;
    if (!machine) {
        return false;
    }
    nes_machine_observe(machine, &(NesObserver){on_instruction, on_access, listener, true, NULL});
    // The first visit is to get to know the routines.
    visit(lab, machine, listener, samples_state(samples, 0));
    forget(listener, USE_BY_SOUND | USE_READ_BY_GAME);
    for (uint32_t n = 0; n < visits; n++) {
        visit(lab, machine, listener, samples_spread(samples, n, visits));
    }
    for (uint32_t row = 0; row < lab->size; row++) {
        uint32_t address = 0;
        if (row >= ROW_PALETTE && row < ROW_NAMETABLES) {
            kinds[row] = INERT_SPRITES;
        } else if (lab_address(machine, row, &address) && kind_of(listener, address) != INERT_NOT) {
            kinds[row] = (uint8_t)kind_of(listener, address);
        }
    }
    machine_close(machine);
    return true;
}
