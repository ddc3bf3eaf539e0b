// Where each byte of a console lives in its state. A state is plain bytes: it can be copied, compared and
// stored. Rows may move between releases, because checkpoints are rebuilt from their inputs.
//
// A name marked "word" is two rows, low byte first. Times are CPU cycles on the frame's clock (timing.h).
#pragma once

enum { MAPPER_ROWS = 48, CPU_WINDOWS = 5, VIDEO_WINDOWS = 12 };

enum {
    ROW_RAM = 0,
    ROW_STACK = 0x100,
    RAM_SIZE = 0x800,

    ROW_A = ROW_RAM + RAM_SIZE,
    ROW_X,
    ROW_Y,
    ROW_P,
    ROW_S,
    ROW_PC,                 // word
    ROW_TIME = ROW_PC + 2,  // word: when the next instruction starts
    ROW_DUE = ROW_TIME + 2, // word: when the CPU must next stop, for an interrupt or the frame's end
    ROW_LAST = ROW_DUE + 2, // the opcode before the last stop
    ROW_LAST_NOTES,         // LAST_ flags
    ROW_JAMMED,
    ROW_RESET_PENDING, // PENDING_ flags
    ROW_CYCLE_PARITY,
    ROW_NMI_AT,                      // word: from when a latched NMI can be taken, or NEVER
    ROW_IRQ_SINCE = ROW_NMI_AT + 2,  // word
    ROW_DMA_END = ROW_IRQ_SINCE + 2, // word: no interrupt is taken at this time
    ROW_IRQ_LINES = ROW_DMA_END + 2,
    ROW_DUE_IF_OPEN,                         // word: ROW_DUE while the I flag is clear
    ROW_DUE_IF_MASKED = ROW_DUE_IF_OPEN + 2, // word

    ROW_PHASE = ROW_DUE_IF_MASKED + 2, // master clocks by which the CPU's cycles trail the frame's start
    ROW_FRAME_COUNT,
    ROW_DEAD_FRAMES,
    ROW_STAGE,
    ROW_SHORT_FRAME,
    ROW_CONTROL,
    ROW_MASK,
    ROW_STATUS,
    ROW_SECOND_WRITE,
    // The PPU's `t` and fine x, cut so that a $2005 write is a plain store.
    ROW_SCROLL_X,
    ROW_SCROLL_Y,
    ROW_SCROLL_TABLE,
    ROW_ADDRESS, // word: the PPU's `v`
    ROW_READ_BUFFER = ROW_ADDRESS + 2,
    ROW_PPU_BUS,
    ROW_PPU_BUS_FRESH, // the bits that were driven since the last decay
    ROW_OAM_ADDRESS,
    ROW_OAM_WRITES,
    ROW_CROWDING, // a sprite height and what is known of overflow at that height; 0 if nothing is
    ROW_LINES_DONE,
    ROW_COUNTER_CLOCKS_DONE,
    ROW_ADDRESS_LINE_12,

    ROW_SEQUENCER_NEXT, // word
    ROW_SEQUENCER_STEP = ROW_SEQUENCER_NEXT + 2,
    ROW_SEQUENCER_MODE,
    ROW_CHANNELS_ENABLED,
    ROW_CHANNELS_HALTED,
    ROW_LENGTHS, // 4 rows
    ROW_DMC_CONTROL = ROW_LENGTHS + 4,
    ROW_DMC_LENGTH,
    ROW_DMC_PLAYING, // a DmcPlaying
    ROW_DMC_BUFFERED,
    ROW_DMC_REMAINING,                       // word
    ROW_DMC_EMPTIES = ROW_DMC_REMAINING + 2, // word: when the output unit next takes the buffer

    ROW_DMC_SEEN =
        ROW_DMC_EMPTIES + 2, // word: with FCEUX, the end of the last instruction that was followed exactly
    ROW_DMC_LOAD = ROW_DMC_SEEN, // word: otherwise, when a sample's first fetch begins, or 0

    ROW_STROBE = ROW_DMC_SEEN + 2,
    ROW_LATCH_COUNT,
    ROW_PAD_READS,                       // 2 rows
    ROW_PAD_LATCHES = ROW_PAD_READS + 2, // 4 rows, in the order of an Input's bytes

    ROW_CPU_PAGES = ROW_PAD_LATCHES + 4,           // what is in each 8 KiB from $6000 up (pages.h)
    ROW_VIDEO_PAGES = ROW_CPU_PAGES + CPU_WINDOWS, // likewise for each 1 KiB of patterns and nametables
    ROW_VIDEO_PAGES_HIGH = ROW_VIDEO_PAGES + VIDEO_WINDOWS, // their high bytes, if Nes.free_video
    ROW_COUNTED_TO = ROW_VIDEO_PAGES_HIGH + VIDEO_WINDOWS,  // word: see cycle_counter.h
    ROW_SWITCHING_SPRITES = ROW_COUNTED_TO + 2,             // 8 rows, a bit a sprite: see Mapper.finish_lines
    ROW_MAPPER = ROW_SWITCHING_SPRITES + 8, // MAPPER_ROWS rows that each mapper names for itself

    ROW_DMC_START = ROW_MAPPER + MAPPER_ROWS, // these three are kept only where the timing is cycle-exact
    ROW_DMC_SAMPLE,                           // the last byte fetched
    ROW_DMC_ADDRESS,                          // word

    // Kept only while the CPU runs where there is no memory (wide/fetch.h).
    ROW_OPEN_BUS = ROW_DMC_ADDRESS + 2,
    ROW_OPEN_BUS_PC, // word: the instruction that will find that byte on the bus, or 0

    ROW_PALETTE = RAM_SIZE + 0xE0,
    ROW_OAM = ROW_PALETTE + 0x20,
    ROW_NAMETABLES = ROW_OAM + 0x100, // CHR RAM, cartridge RAM and the mapper's own RAM follow
};

_Static_assert(ROW_OPEN_BUS_PC + 2 <= ROW_PALETTE, "the registers fit before the palette");

enum { NEVER = 0xFFFF };

enum {
    FLAG_CARRY = 0x01,
    FLAG_ZERO = 0x02,
    FLAG_INTERRUPT = 0x04,
    FLAG_DECIMAL = 0x08,
    FLAG_BREAK = 0x10,
    FLAG_UNUSED = 0x20,
    FLAG_OVERFLOW = 0x40,
    FLAG_NEGATIVE = 0x80,
};

enum { PENDING_RESET = 1, PENDING_POWER = 2 };
enum { LAST_BRANCH_TAKEN = 1, LAST_BRANCH_CROSSED = 2, LAST_FLIPPED_I = 4 };
// Without this bit, no line holds enough sprites to overflow.
enum { CROWDED = 0x80 };
enum { IRQ_MAPPER = 0x01, IRQ_FRAME = 0x40, IRQ_DMC = 0x80 };
enum { VECTOR_NMI = 0xFFFA, VECTOR_RESET = 0xFFFC, VECTOR_IRQ = 0xFFFE };
