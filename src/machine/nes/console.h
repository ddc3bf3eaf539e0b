// A batch of NES consoles with one cartridge. Their states are the lanes of a Batch; this holds the rest.
#pragma once

#include "base/halfway.h"
#include "base/input.h"
#include "machine/nes/cartridge.h"
#include "machine/nes/observer.h"
#include "machine/nes/timing.h"
#include "machine/watchpoints.h"

enum { PRG_PAGE = 0x2000, CHR_PAGE = 0x400, SCREEN_WIDTH = 256 };

typedef struct Mapper Mapper;
typedef struct Canvas Canvas;
typedef struct Compiler Compiler;
typedef struct Nes Nes;

// What a run of the CPU is to do, and what came of it.
typedef struct {
    const Input *inputs; // one a lane; NULL holds nothing
    LaneSet active;
    bool in_call; // no interrupts, and a lane ends when it reaches CALL_RETURN
    bool pauses;  // a lane stops once it has raised the pads' strobe
    bool resumes; // only the lanes that did so run, from there
    Halfway halfway;
    LaneSet polled;
    LaneSet jammed;
    LaneSet returned;
    uint64_t instructions;
    uint64_t lane_instructions;
} NesRun;

// One run of the test for sprite 0 (wide/hit_memo.h).
typedef struct {
    uint16_t count; // 0 if nothing is kept
    bool hits;
    uint32_t reads[31];
} HitMemo;

enum { HIT_MEMO_BITS = 11 };

// No cartridge has code at this address.
enum { CALL_RETURN = 0x4FF0 };

// The CPU, compiled for one width: runs the lanes to the end of a frame.
typedef void NesEngine(Nes *nes, NesRun *run);

struct Nes {
    NesSetup setup;
    Timing timing;
    const RegionTiming *region;
    Cartridge cartridge;
    const Mapper *mapper;
    NesEngine *engine;
    Batch *batch;

    // Whole pages of PRG, then a spare one for instructions that are copied from elsewhere. A LoopVerdict for
    // each of those bytes follows, nes_code_size() further on, and then the tables of nes_traps().
    uint8_t *prg;
    uint32_t prg_pages;
    uint32_t chr_pages;      // of CHR ROM, or with none, of CHR RAM
    uint32_t first_chr_page; // of those, as a video page (pages.h)
    uint32_t chr_ram_row;    // 0 if there is none
    uint32_t cart_ram_row;
    uint32_t cart_ram_pages;
    uint32_t own_ram_row; // see Mapper.own_ram
    bool free_prg;        // a window from $8000 up may hold something other than ROM
    bool free_video;      // video pages have high bytes
    bool bus_conflicts;
    int32_t prerender; // the dot at which the pre-render line starts

    uint32_t *row_marks; // these three are the log of lane.h
    uint32_t *row_reads;
    uint32_t *row_writes;
    uint32_t last_mark;

    HitMemo *hit_memos;
    Canvas *canvas;
    NesObserver observer;
    uint64_t observed_cycles;
    Entered entered;
    bool traps_next; // where an indirect jump or an interrupt leads is always seen
    Watchpoints watchpoints;
    uint32_t watchpoint_row; // 0 if there are none
    bool watches_writes;
    Input (*next_latch)(void *context);
    void *latch_context;
    Compiler *compiler; // NULL unless the engine has made one
    bool tried_compiler;
};

static inline size_t nes_code_size(const Nes *nes) {
    return ((size_t)nes->prg_pages + 1) * PRG_PAGE;
}

static inline NesTraps nes_traps(const Nes *nes) {
    const size_t size = nes_code_size(nes);
    return (NesTraps){
        .code = nes->prg + 2 * size, .rom_reads = nes->prg + 3 * size, .addresses = nes->prg + 4 * size};
}

// Sets the observer, which may be NULL, the traps that it and the watchpoints begin with, and the engine.
void nes_observe(Nes *nes, const NesObserver *observer);

// `watchpoints` may be NULL. Creates `batch` too, with every lane at power-on. `lanes` of 0 picks the fastest
// width.
bool nes_create(Nes *nes, const NesSetup *setup, const Watchpoints *watchpoints, uint32_t lanes, Batch *batch,
                Error *error);
void nes_destroy(Nes *nes);

// Runs a frame. Unless it resumes one, it first acts on the inputs' reset and power bits.
void nes_step(Nes *nes, NesRun *run);

// Runs the subroutine at `address`. Those that return in time are left in run->returned.
void nes_call(Nes *nes, NesRun *run, uint16_t address, uint64_t cycle_limit);

uint8_t nes_peek(const Nes *nes, uint32_t lane, uint16_t address);
int32_t nes_rom_offset(const Nes *nes, uint32_t lane, uint16_t address);
