#include "machine/nes_machine.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/memory.h"
#include "base/random.h"
#include "machine/nes/buttons.h"
#include "machine/nes/engines.h"
#include "machine/nes/mapper.h"
#include "machine/nes/render.h"
#include "machine/nes_uses.h"

typedef struct {
    Machine machine;
    Nes nes;
    MemoryArea areas[6]; // up to three of the CPU, and three of video memory
    Cheats cheats;
} NesMachine;

static Nes *nes_of(const Machine *machine) {
    return &((NesMachine *)machine)->nes;
}

static void close_machine(Machine *machine) {
    nes_destroy(nes_of(machine));
    free(machine);
}

static void count_work(Machine *machine, const NesRun *run) {
    machine->work.instructions += run->instructions;
    machine->work.lane_instructions += run->lane_instructions;
}

static void hold_frozen_bytes(Machine *machine, LaneSet lanes) {
    const Cheats *cheats = &((NesMachine *)machine)->cheats;
    for (const Cheat *cheat = cheats->items; cheat < cheats->items + cheats->count; cheat++) {
        if (!cheat_is_in_rom(cheat)) {
            batch_set(&machine->batch, (uint32_t)machine_mirrored_row(machine, cheat->address), lanes,
                      cheat->value);
        }
    }
}

static StepResult run_frame(Machine *machine, NesRun *run) {
    nes_step(nes_of(machine), run);
    hold_frozen_bytes(machine, run->pauses ? 0 : run->active);
    count_work(machine, run);
    return (StepResult){.polled = run->polled, .crashed = run->jammed};
}

static StepResult step(Machine *machine, const Input *inputs, LaneSet active) {
    return run_frame(machine, &(NesRun){.inputs = inputs, .active = active});
}

static bool begin_step(Machine *machine, LaneSet active, Halfway *halfway) {
    static const Input nothing[LANES_LIMIT];
    NesRun run = {.inputs = nothing, .active = active, .pauses = true};
    const StepResult result = run_frame(machine, &run);
    *halfway = run.halfway;
    return result.polled == 0;
}

static StepResult end_step(Machine *machine, const Input *inputs, LaneSet active, Halfway halfway) {
    return run_frame(machine,
                     &(NesRun){.inputs = inputs, .active = active, .resumes = true, .halfway = halfway});
}

static uint8_t read_byte(const Machine *machine, uint32_t lane, uint32_t address) {
    if (address <= 0xFFFF) {
        return nes_peek(nes_of(machine), lane, (uint16_t)address);
    }
    const int32_t row = machine_row(machine, address);
    return row == NO_ROW ? 0 : batch_row(&machine->batch, (uint32_t)row)[lane];
}

typedef struct {
    uint32_t lowest; // stack pointer
    bool holds_data[256];
} StackUse;

static void note_stack_pointer(void *context, const NesInstruction *instruction) {
    StackUse *use = context;
    use->lowest = MIN(use->lowest, instruction->s);
}

static void note_stack_data(void *context, const NesAccess *access) {
    StackUse *use = context;
    if (!access->stack && access->address < 0x2000 && access->address % RAM_SIZE >> 8 == 1) {
        use->holds_data[access->address & 0xFF] = true;
    }
}

// Games keep data in the low part of the stack page. So a byte counts as stack only if a little random play
// pushes down to it and uses it in no other way.
static bool find_stack(const Nes *nes, const uint8_t *state, uint8_t *roles, Error *error) {
    enum { PROBE_FRAMES = 24 };
    Machine *probe = nes_machine_open(&nes->setup, 1, error);
    if (!probe) {
        return false;
    }
    StackUse use = {.lowest = 0xFF};
    Random random = {0};
    batch_fill(&probe->batch, state);
    nes_machine_observe(probe,
                        &(NesObserver){note_stack_pointer, note_stack_data, &use, .skips_waits = true});
    for (int frame = 0; frame < PROBE_FRAMES; frame++) {
        const Input input = random_next(&random) & 0xFF & ~(Input)(PAD_START | PAD_SELECT);
        step(probe, &input, 1);
    }
    close_machine(probe);
    for (uint32_t offset = use.lowest + 1; offset <= 0xFF; offset++) {
        roles[ROW_STACK + offset] = use.holds_data[offset] ? ROLE_MEMORY : ROLE_STACK;
    }
    return true;
}

static bool find_roles(const Machine *machine, const uint8_t *state, uint8_t *roles, Error *error) {
    const Nes *nes = nes_of(machine);
    memset(roles, ROLE_MEMORY, machine->batch.size);
    memset(roles + RAM_SIZE, ROLE_HIDDEN, ROW_PALETTE - RAM_SIZE);
    memset(roles + ROW_PALETTE, ROLE_VIDEO, nes->cart_ram_row - ROW_PALETTE);
    memset(roles + nes->watchpoint_row, ROLE_VIDEO, nes->watchpoint_row ? WATCHPOINT_ROWS : 0);
    return find_stack(nes, state, roles, error);
}

static bool start_drawing(Machine *machine, Error *error) {
    Nes *nes = nes_of(machine);
    assert(machine->batch.lanes == 1);
    nes->canvas = nes->canvas ? nes->canvas : canvas_new(error);
    return nes->canvas != NULL;
}

static Picture picture(const Machine *machine) {
    return (Picture){SCREEN_WIDTH, VISIBLE_LINES, nes_of(machine)->canvas->pixels[0]};
}

static uint64_t identity(const Machine *machine, uint64_t seed) {
    const NesSetup *setup = &nes_of(machine)->setup;
    const Rom *rom = setup->rom;
    const uint32_t settings[] = {setup->emulator,     setup->region,     rom->mapper,
                                 rom->mirroring,      setup->four_score, setup->unplugged[0],
                                 setup->unplugged[1], setup->ram_fill};
    const Cheats *cheats = &((const NesMachine *)machine)->cheats;
    for (size_t i = 0; i < cheats->count; i++) {
        seed = XXH3_64bits_withSeed(cheats->items[i].text, CHEAT_TEXT_SIZE, seed);
    }
    seed = XXH3_64bits_withSeed(setup->ram_pattern, setup->ram_pattern_size, seed);
    seed = XXH3_64bits_withSeed(setup->save_ram, setup->save_ram_size, seed);
    return XXH3_64bits_withSeed(rom->file.data, rom->file.size,
                                XXH3_64bits_withSeed(settings, sizeof settings, seed));
}

static bool check_input(const Machine *machine, Input input, Error *error) {
    const NesSetup *setup = &nes_of(machine)->setup;
    for (uint32_t port = 0; port < COUNT_OF(setup->unplugged); port++) {
        const uint32_t held = (uint16_t)(input >> port * INPUT_PAD_BITS);
        if ((held && setup->unplugged[port]) || (held > UINT8_MAX && !setup->four_score)) {
            return FAIL(error, "that pad is not plugged in, according to the start movie's header");
        }
    }
    return true;
}

static MachineTraits traits_of(const Nes *nes) {
    return (MachineTraits){
        .tells_lag = true,
        .retimed = nes->setup.emulator != EMULATOR_FCEUX,
        .registers = {ROW_A, ROW_PALETTE - ROW_A},
        .sprites = {.row = ROW_OAM, .count = 64, .size = 4, .x = 3, .y = 0, .hidden_y = 0xEF},
        .scroll = {ROW_SCROLL_X, 2},
        .picture = {ROW_PALETTE, nes->cart_ram_row - ROW_PALETTE},
        .video_name = "a byte of video memory"};
}

static size_t list_areas(const Nes *nes, MemoryArea *areas) {
    size_t count = 0;
    areas[count++] = (MemoryArea){"RAM", 0, RAM_SIZE, ROW_RAM, 3};
    if (nes->cart_ram_pages > 0) {
        areas[count++] = (MemoryArea){"cartridge RAM", 0x6000, PRG_PAGE, nes->cart_ram_row, 0};
    }
    const OwnRam *own = &nes->mapper->own_ram;
    if (own->shown > 0) {
        areas[count++] = (MemoryArea){"mapper RAM", own->address, own->shown, nes->own_ram_row, 0};
    }
    return count;
}

static Machine *open_machine(const NesSetup *setup, const Watchpoints *watchpoints, uint32_t lanes,
                             Error *error) {
    static const MachineOps ops = {.close = close_machine,
                                   .step = step,
                                   .begin_step = begin_step,
                                   .end_step = end_step,
                                   .read = read_byte,
                                   .roles = find_roles,
                                   .start_drawing = start_drawing,
                                   .picture = picture,
                                   .identity = identity,
                                   .check_input = check_input,
                                   .find_uses = nes_machine_find_uses};
    NesMachine *self = memory_new(1, sizeof *self, error);
    if (!self || !nes_create(&self->nes, setup, watchpoints, lanes, &self->machine.batch, error)) {
        free(self);
        return NULL;
    }
    Machine *machine = &self->machine;
    machine->ops = &ops;
    machine->system = "NES";
    machine->button_names = nes_button_names;
    machine->areas = self->areas;
    machine->area_count = list_areas(&self->nes, self->areas);
    MemoryArea *video = self->areas + machine->area_count;
    const uint32_t nametables_end = self->nes.chr_ram_row ? self->nes.chr_ram_row : self->nes.cart_ram_row;
    video[0] = (MemoryArea){"nametables", 0x12000, nametables_end - ROW_NAMETABLES, ROW_NAMETABLES, 0};
    video[1] = (MemoryArea){"palette", 0x13F00, ROW_OAM - ROW_PALETTE, ROW_PALETTE, 0};
    video[2] = (MemoryArea){"OAM", 0x14000, ROW_NAMETABLES - ROW_OAM, ROW_OAM, 0};
    machine->video_area_count = 3;
    machine->stack_pointer_row = ROW_S;
    machine->watchpoint_row = self->nes.watchpoint_row;
    machine->keeps_input = watchpoints_keep_input(&self->nes.watchpoints);
    machine->frames_per_second = region_frames_per_second(setup->region);
    machine->traits = traits_of(&self->nes);
    return machine;
}

Machine *nes_machine_open(const NesSetup *setup, uint32_t lanes, Error *error) {
    return open_machine(setup, NULL, lanes, error);
}

static bool serves(const MachineSpec *spec) {
    return spec->nes.rom != NULL;
}

static bool use_cheats(Machine *machine, const Cheats *cheats, Error *error) {
    for (const Cheat *cheat = cheats->items; cheat < cheats->items + cheats->count; cheat++) {
        if (!cheat_is_in_rom(cheat) && machine_mirrored_row(machine, cheat->address) == NO_ROW) {
            return FAIL(error, "--freeze: $%04X is not in this game's RAM", cheat->address);
        }
    }
    ((NesMachine *)machine)->cheats = *cheats;
    cheats_patch_rom(cheats, nes_of(machine));
    return true;
}

static Machine *open_spec(const MachineSpec *spec, uint32_t lanes, Error *error) {
    Machine *machine = open_machine(&spec->nes, spec->watchpoints, lanes, error);
    if (machine && spec->cheats && !use_cheats(machine, spec->cheats, error)) {
        close_machine(machine);
        return NULL;
    }
    return machine;
}

const MachineBackend nes_backend = {serves, open_spec};

uint32_t nes_machine_register_row(NesRegister which) {
    static const uint32_t rows[] = {[REGISTER_A] = ROW_A,
                                    [REGISTER_X] = ROW_X,
                                    [REGISTER_Y] = ROW_Y,
                                    [REGISTER_P] = ROW_P,
                                    [REGISTER_S] = ROW_S};
    return rows[which];
}

LaneSet nes_machine_call(Machine *machine, uint16_t address, LaneSet active, uint64_t cycle_limit) {
    NesRun run = {.active = active};
    nes_call(nes_of(machine), &run, address, cycle_limit);
    count_work(machine, &run);
    return run.returned;
}

int32_t nes_machine_rom_offset(const Machine *machine, uint32_t lane, uint16_t address) {
    return nes_rom_offset(nes_of(machine), lane, address);
}

void nes_machine_observe(Machine *machine, const NesObserver *observer) {
    Nes *nes = nes_of(machine);
    nes_observe(nes, observer);
    nes->observed_cycles = 0 - (uint64_t)lane_alone(nes, 0).start;
}

NesTraps nes_machine_traps(const Machine *machine) {
    return nes_traps(nes_of(machine));
}

BeamPlace nes_machine_beam(const Machine *machine, const NesInstruction *instruction) {
    const RegionTiming *region = nes_of(machine)->region;
    const int32_t dots =
        (instruction->clocks + VISIBLE_LINES * LINE_DOTS * region->dot_clocks) / region->dot_clocks;
    return (BeamPlace){dots / LINE_DOTS % region->lines, dots % LINE_DOTS};
}

uint16_t nes_machine_pc(const Machine *machine, uint32_t lane) {
    const Batch *batch = &machine->batch;
    return (uint16_t)(batch_row(batch, ROW_PC)[lane] | batch_row(batch, ROW_PC + 1)[lane] << 8);
}

uint32_t nes_machine_latches(const Machine *machine, uint32_t lane) {
    return batch_row(&machine->batch, ROW_LATCH_COUNT)[lane];
}

void nes_machine_feed_latches(Machine *machine, Input (*next)(void *context), void *context) {
    assert(machine->batch.lanes == 1);
    nes_of(machine)->next_latch = next;
    nes_of(machine)->latch_context = context;
}
