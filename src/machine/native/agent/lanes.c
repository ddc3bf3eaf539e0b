// Moves states between the batch and the program's memory.
//
// Between two lanes, memory equals the batch's base but for the touched rows. So a lane is loaded by writing
// just those. After its frame they are read back, and the open pages are compared for rows that have newly
// changed.
#include "base/memory.h"
#include "machine/native/agent/agent.h"
#include "machine/native/agent/pages.h"

enum {
    // Pages that are no longer written would be compared for ever, so all are closed from time to time.
    REQUESTS_A_CLOSING = 512,
    // This much below the stack pointer is zeroed, so that no lane inherits another's leftovers.
    CLEARED_STACK = 1024,
    STACK_MARGIN = 8192,
};

typedef struct {
    uint8_t *memory;
    uint32_t row;
} Touched;

static Batch batch;
static uint8_t *known;   // for each row, what memory is known to hold
static uint8_t **homes;  // for each page of rows, its memory
static SpareLine *spare; // the memory of the rows from spare_row on
static Touched *touched;
static uint32_t *rows;
static uint32_t touched_count;
static uint64_t sound_stack; // below this, frames have left the stack unlike its rows
static uint32_t requests;
static bool armed;

// Most of a step goes here. With no early exit it is twice as fast as memcmp. `size` is in whole lines.
__attribute__((target_clones("avx512f", "avx2", "default"))) static bool
differ(const uint8_t *a, const uint8_t *b, size_t size) {
    typedef uint64_t Line __attribute__((vector_size(NATIVE_LINE), may_alias));
    Line any = {0};
#pragma GCC unroll 8
    for (size_t i = 0; i < size / sizeof any; i++) {
        any |= ((const Line *)a)[i] ^ ((const Line *)b)[i];
    }
    return (any[0] | any[1] | any[2] | any[3] | any[4] | any[5] | any[6] | any[7]) != 0;
}

static void arm(void) {
    if (armed) {
        return;
    }
    armed = true;
    hooks_arm(mailbox->skip_limit);
    if (!mailbox->plain) {
        pages_track();
    }
}

static void add_run(NativeLayout *layout, const Page *page) {
    NativeRun *run = &layout->runs[MAX(layout->run_count, 1) - 1];
    const uint64_t address = (uint64_t)page->memory;
    const uint64_t image_end = layout->bias + mailbox->order.image.end;
    if (layout->run_count == 0 || run->address + run->size != address || address == image_end) {
        if (layout->run_count == NATIVE_RUN_LIMIT) {
            return;
        }
        run = &layout->runs[layout->run_count++];
        *run = (NativeRun){.address = address, .row = layout->stack_row};
    }
    run->size += NATIVE_PAGE;
    run->written += memcmp(page->memory, page->before, NATIVE_PAGE) != 0;
    layout->stack_row += NATIVE_PAGE;
}

static uint32_t whole_pages(uint64_t size) {
    return (uint32_t)((size + NATIVE_PAGE - 1) / NATIVE_PAGE * NATIVE_PAGE);
}

bool lanes_survey(Error *error) {
    (void)error;
    static uint64_t depth;
    static bool ended;
    const NativeOrder *order = &mailbox->order;
    arm();
    depth = MAX(depth, NATIVE_STACK_TOP - world->stack_pointer);
    for (uint32_t i = 0; i < mailbox->survey_count && !ended; i++) {
        ended = !guest_play(mailbox->survey[i]);
        depth = MAX(depth, NATIVE_STACK_TOP - world->stack_pointer);
    }
    for (const NativeSpan *span = order->named; span < order->named + order->named_count; span++) {
        pages_open_range(memory_at(hooks_bias() + span->first), span->end - span->first);
    }
    NativeLayout *layout = &mailbox->layout;
    *layout = (NativeLayout){.bias = hooks_bias(), .heap_end = pages_heap_end()};
    for (uint32_t i = 0; i < open_pages.count; i++) {
        add_run(layout, open_pages.items[i]);
    }
    layout->stack_size = whole_pages(MIN(2 * depth + STACK_MARGIN, STACK_SIZE));
    layout->spare_row = layout->stack_row + layout->stack_size;
    layout->size = layout->spare_row + whole_pages(order->spare);
    return true;
}

static bool attach(Error *error) {
    const NativeLayout *layout = &mailbox->layout;
    if (known) {
        return true;
    }
    if (!worker_view_batch(sidecar_memory(), NATIVE_BATCH_OFFSET, mailbox->lanes, layout->size, &batch,
                           error)) {
        return false;
    }
    known = agent_allocate(layout->size);
    homes = agent_allocate(layout->size / NATIVE_PAGE * sizeof *homes);
    spare = agent_allocate(layout->size - layout->spare_row);
    touched = agent_allocate(layout->size * sizeof *touched);
    rows = agent_allocate(layout->size * sizeof *rows);
    for (const NativeRun *run = layout->runs; run < layout->runs + layout->run_count; run++) {
        for (uint32_t at = 0; at < run->size; at += NATIVE_PAGE) {
            Page *page = pages_at(memory_at(run->address + at));
            if (!page) {
                return FAIL(error, "its memory lies elsewhere each time that it starts");
            }
            *page = (Page){page->memory, known + run->row + at, run->row + at, .has_rows = true};
            homes[page->row / NATIVE_PAGE] = page->memory;
        }
    }
    for (uint32_t row = layout->stack_row; row < layout->size; row += NATIVE_PAGE) {
        homes[row / NATIVE_PAGE] = row < layout->spare_row
                                       ? memory_at(NATIVE_STACK_TOP - (layout->spare_row - row))
                                       : (uint8_t *)spare + (row - layout->spare_row);
    }
    return true;
}

bool lanes_first_state(Error *error) {
    if (!attach(error)) {
        return false;
    }
    for (uint32_t row = 0; row < batch.size; row += NATIVE_PAGE) {
        memcpy(known + row, homes[row / NATIVE_PAGE], NATIVE_PAGE);
    }
    batch_fill(&batch, known);
    return true;
}

static uint32_t row_on_stack(uint64_t address) {
    return mailbox->layout.spare_row - (uint32_t)(NATIVE_STACK_TOP - address);
}

// The host may have changed anything in the batch, and a frame that was given up anything in memory.
static void return_to_base(void) {
    for (uint32_t row = 0; row < batch.size; row += NATIVE_PAGE) {
        uint8_t *home = homes[row / NATIVE_PAGE];
        if (differ(home, batch.base + row, NATIVE_PAGE)) {
            memcpy(home, batch.base + row, NATIVE_PAGE);
        }
    }
    memcpy(known, batch.base, batch.size);
    sound_stack = 0;
    if (++requests % REQUESTS_A_CLOSING == 0) {
        pages_close_all();
    }
    touched_count = batch_touched_rows(&batch, rows);
    for (uint32_t i = 0; i < touched_count; i++) {
        touched[i] = (Touched){homes[rows[i] / NATIVE_PAGE] + rows[i] % NATIVE_PAGE, rows[i]};
    }
}

static void write_touched(uint32_t lane) {
    const uint8_t *column = batch.rows + lane;
    const size_t lanes = batch.lanes;
    for (const Touched *at = touched, *end = at + touched_count; at < end; at++) {
        *at->memory = column[at->row * lanes];
    }
}

static void load(uint32_t lane) {
    write_touched(lane);
    const uint64_t pointer = world->stack_pointer;
    if (pointer < sound_stack) {
        memcpy(memory_at(pointer), batch.base + row_on_stack(pointer), sound_stack - pointer);
        write_touched(lane);
    }
    memset(memory_at(pointer - CLEARED_STACK), 0, CLEARED_STACK);
    for (const SpareLine *line = spare; line < spare + world->spare_lines; line++) {
        memcpy(memory_at(line->address), line->bytes, NATIVE_LINE);
    }
}

// Lists the lines that differ from power-on in the pages without rows, and puts those pages back. Returns how
// many there are, which may be more than there is room for.
static uint32_t gather_spare(uint32_t room) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < open_pages.count; i++) {
        const Page *page = open_pages.items[i];
        if (page->has_rows || !differ(page->memory, page->before, NATIVE_PAGE)) {
            continue;
        }
        for (uint32_t at = 0; at < NATIVE_PAGE; at += NATIVE_LINE) {
            if (memcmp(page->memory + at, page->before + at, NATIVE_LINE) != 0 && count++ < room) {
                spare[count - 1].address = (uint64_t)(page->memory + at);
                memcpy(spare[count - 1].bytes, page->memory + at, NATIVE_LINE);
            }
        }
        memcpy(page->memory, page->before, NATIVE_PAGE);
    }
    return count;
}

static void find_changes(uint8_t *memory, uint32_t row, size_t size, uint32_t lane) {
    if (!differ(memory, known + row, size)) {
        return;
    }
    for (uint32_t line = 0; line < size; line += NATIVE_LINE) {
        const bool same = !differ(memory + line, known + row + line, NATIVE_LINE);
        for (uint32_t at = line; !same && at < line + NATIVE_LINE; at++) {
            if (memory[at] != known[row + at]) {
                batch_row(&batch, row + at)[lane] = known[row + at] = memory[at];
                batch_touch(&batch, row + at);
                touched[touched_count++] = (Touched){memory + at, row + at};
            }
        }
    }
}

static void read_touched(uint32_t lane) {
    uint8_t *column = batch.rows + lane;
    uint8_t *copy = known;
    const size_t lanes = batch.lanes;
    for (const Touched *at = touched, *end = at + touched_count; at < end; at++) {
        const uint32_t row = at->row;
        column[row * lanes] = copy[row] = *at->memory;
    }
}

static void store(uint32_t lane, uint32_t spare_lines) {
    const NativeLayout *layout = &mailbox->layout;
    read_touched(lane);
    for (uint32_t i = 0; i < open_pages.count; i++) {
        const Page *page = open_pages.items[i];
        if (page->has_rows) {
            find_changes(page->memory, page->row, NATIVE_PAGE, lane);
        }
    }
    for (uint32_t row = 0; mailbox->plain && row < layout->stack_row; row += NATIVE_PAGE) {
        find_changes(homes[row / NATIVE_PAGE], row, NATIVE_PAGE, lane);
    }
    sound_stack = world->stack_pointer / NATIVE_LINE * NATIVE_LINE;
    find_changes(memory_at(sound_stack), row_on_stack(sound_stack), NATIVE_STACK_TOP - sound_stack, lane);
    find_changes((uint8_t *)spare, layout->spare_row, whole_pages(spare_lines * sizeof *spare), lane);
}

static bool step(uint32_t lane, Error *error) {
    const NativeLayout *layout = &mailbox->layout;
    const uint32_t room = (layout->size - layout->spare_row) / sizeof *spare;
    load(lane);
    const uint32_t lines_before = world->spare_lines;
    const bool played = guest_play(mailbox->call.inputs[lane]);
    const uint32_t lines = gather_spare(room);
    if (!played) {
        return false;
    }
    if (lines > room) {
        return FAIL(
            error,
            "it changed %zu KiB of memory that it did not use at first, which is more than a state has room "
            "for; raise the profile's `spare`, skip the function that does it, or name that in `stop`",
            lines * sizeof *spare / 1024 + 1);
    }
    if (NATIVE_STACK_TOP - world->stack_pointer > layout->stack_size) {
        return FAIL(error,
                    "a frame ended much deeper in the stack than at first; begin with a start movie that "
                    "reaches this part of the game");
    }
    if (lines < lines_before) {
        memset(spare + lines, 0, (lines_before - lines) * sizeof *spare);
    }
    world->spare_lines = lines;
    mailbox->call.writing = true;
    store(lane, MAX(lines, lines_before));
    return true;
}

static bool is_present_state(void) {
    const uint32_t row = native_world_row(&mailbox->layout) + offsetof(NativeWorld, frames);
    return memcmp(batch.rows + row, &world->frames, sizeof world->frames) == 0;
}

WorkerReply lanes_step(Error *error) {
    WorkerCall *call = &mailbox->call;
    if (!attach(error) || (mailbox->plain && !is_present_state() &&
                           !FAIL(error, "play without saved states cannot go back, or on after a crash"))) {
        return REPLY_FAILED;
    }
    arm();
    return_to_base();
    for (; call->pending; call->pending &= call->pending - 1) {
        if (!step(lanes_lowest(call->pending), error)) {
            return REPLY_LOST;
        }
        call->writing = false;
    }
    if (mailbox->drawing) {
        sdl_take_picture((uint32_t *)((uint8_t *)mailbox + NATIVE_OUTPUT_OFFSET));
    }
    return REPLY_DONE;
}
