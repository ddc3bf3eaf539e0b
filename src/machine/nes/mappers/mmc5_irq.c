#include "machine/nes/mappers/mmc5_irq.h"

#include "base/memory.h"
#include "machine/nes/interrupts.h"
#include "machine/nes/ppu.h"
#include "machine/nes/screen.h"

enum { WANTED_LINE = MMC5_IRQ_FIRST_ROW, ENABLED, STATUS, LINES_COUNTED };
enum { IN_FRAME = 0x40, PENDING = 0x80 };

// Start 0 is that of the pre-render line, which only NesHawk counts. ROW_COUNTER_CLOCKS_DONE says how many
// are in the state.
enum { LAST_START = VISIBLE_LINES };

static bool counts_prerender(const Lane *lane) {
    return lane->nes->setup.emulator == EMULATOR_NESHAWK;
}

static int32_t start_dot(Lane *lane, int32_t start) {
    const int32_t dot = lane->nes->timing.fceux ? 0 : 4;
    return start == 0 ? lane->nes->prerender + dot : screen_dot(lane, start - 1, dot);
}

static int32_t next_start(Lane *lane) {
    return MAX(lane_get(lane, ROW_COUNTER_CLOCKS_DONE), counts_prerender(lane) ? 0 : 1);
}

// The start at which the wanted line comes, with rendering on. The one that begins a frame counts as none.
static int32_t wanted_start(Lane *lane) {
    const int32_t wanted = lane_get(lane, WANTED_LINE) + counts_prerender(lane);
    const bool in_frame = lane_get(lane, STATUS) & IN_FRAME;
    const int32_t counted = in_frame ? lane_get(lane, LINES_COUNTED) : 0;
    return wanted > counted ? next_start(lane) + wanted - counted - in_frame : LAST_START + 1;
}

static int32_t irq_time(Lane *lane, int32_t start) {
    return lane_cycle_at(lane, start_dot(lane, start)) - interrupts_irq_lag(lane);
}

static bool is_drawing(Lane *lane) {
    return lane_get(lane, ROW_MASK) & MASK_RENDERING && lane_get(lane, ROW_DEAD_FRAMES) == 0;
}

static int32_t next_irq(Lane *lane) {
    const int32_t start = lane_get(lane, ENABLED) && is_drawing(lane) ? wanted_start(lane) : LAST_START + 1;
    return start <= LAST_START ? irq_time(lane, start) : NEVER;
}

static void begin_status(Lane *lane, uint32_t status) {
    lane_put(lane, STATUS, status);
    lane_put(lane, LINES_COUNTED, 0);
    interrupts_lower(lane, IRQ_MAPPER);
}

static void catch_up(Lane *lane) {
    if (ppu_sync(lane) < STAGE_PRERENDER) {
        return;
    }
    const int32_t lines = lane_lines_reached(lane, start_dot(lane, 1), VISIBLE_LINES);
    const int32_t reached = lines > 0 ? lines + 1 : lane_reached(lane, start_dot(lane, 0));
    int32_t starts = reached - next_start(lane);
    if (starts <= 0) {
        return;
    }
    if (is_drawing(lane)) {
        const int32_t wanted = wanted_start(lane);
        if (!(lane_get(lane, STATUS) & IN_FRAME)) {
            begin_status(lane, IN_FRAME);
            starts--;
        }
        lane_put(lane, LINES_COUNTED, (uint32_t)(lane_get(lane, LINES_COUNTED) + starts));
        if (wanted < reached) {
            lane_put(lane, STATUS, IN_FRAME | PENDING);
        }
        if (wanted < reached && lane_get(lane, ENABLED)) {
            interrupts_raise(lane, IRQ_MAPPER, irq_time(lane, wanted));
        }
    } else {
        begin_status(lane, 0);
    }
    lane_put(lane, ROW_COUNTER_CLOCKS_DONE, (uint32_t)reached);
}

static void end_frame(Lane *lane, int32_t cycles) {
    (void)cycles;
    begin_status(lane, 0);
}

const IrqSource mmc5_irq = {catch_up, next_irq, end_frame};

// In FCEUX both writes end the IRQ, and enabling it does not raise one that is pending.
static void write_setting(Lane *lane, uint32_t row, uint32_t value) {
    catch_up(lane);
    lane_put(lane, row, value);
    if (lane->nes->timing.fceux || !lane_get(lane, ENABLED)) {
        interrupts_lower(lane, IRQ_MAPPER);
    } else if (lane_get(lane, STATUS) & PENDING && !(lane_get(lane, ROW_IRQ_LINES) & IRQ_MAPPER)) {
        interrupts_raise(lane, IRQ_MAPPER,
                         lane_time(lane) + lane->access - (lane->nes->timing.hardware ? 0 : 1));
    }
    interrupts_reschedule(lane);
}

void mmc5_irq_write_line(Lane *lane) {
    write_setting(lane, WANTED_LINE, lane_value(lane, 0xFF));
}

void mmc5_irq_write_enable(Lane *lane) {
    write_setting(lane, ENABLED, lane_value(lane, 0x80));
}

uint8_t mmc5_irq_read_status(Lane *lane) {
    catch_up(lane);
    const uint8_t status = lane_get(lane, STATUS);
    lane_change(lane, STATUS, status & IN_FRAME);
    interrupts_acknowledge(lane, IRQ_MAPPER);
    return status;
}
