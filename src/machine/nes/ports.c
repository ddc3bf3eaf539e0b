#include "machine/nes/ports.h"

#include "base/memory.h"
#include "machine/nes/apu.h"
#include "machine/nes/dmc.h"
#include "machine/nes/interrupts.h"
#include "machine/nes/mapper.h"
#include "machine/nes/ppu.h"
#include "machine/nes/screen.h"

uint8_t port_halt_read(Lane *lane) {
    dmc_settle(lane);
    return dmc_halt_read(lane);
}

uint8_t port_read(Lane *lane) {
    const bool repeated = port_halt_read(lane) & HALT_FETCHED;
    if (lane->address == 0x4015) {
        if (repeated && lane->nes->timing.hardware) {
            apu_read_status(lane);
        }
        return apu_read_status(lane);
    }
    for (int repeats = repeated ? 2 : 0; repeats > 0; repeats--) {
        ppu_read(lane);
    }
    // What narrows the time from here on is the next change in what the port gives.
    const int32_t latest = lane->latest;
    lane->latest = NEVER;
    const uint8_t value = ppu_read(lane);
    dmc_watch(lane, lane->latest + lane->delay);
    lane->latest = MIN(lane->latest, latest);
    return value;
}

uint8_t port_read_board(Lane *lane) {
    port_halt_read(lane);
    return lane->nes->mapper->read(lane);
}

uint8_t port_write(Lane *lane) {
    dmc_settle(lane);
    if (lane->address < 0x4000) {
        ppu_write(lane);
    } else if (lane->address < 0x4020) {
        apu_write(lane);
    } else {
        lane->nes->mapper->write(lane);
    }
    return 0;
}

uint8_t port_start_dma(Lane *lane) {
    dmc_settle(lane);
    screen_catch_up(lane);
    const bool usual =
        lane_get(lane, ROW_OAM_ADDRESS) == 0 &&
        (lane->nes->timing.fceux ? lane_get(lane, ROW_OAM_WRITES) == 0 : !ppu_is_rendering(lane));
    interrupts_halt_for_dma(lane);
    return usual;
}

uint8_t port_service_events(Lane *lane) {
    return (uint8_t)interrupts_service(lane);
}

uint8_t port_finish_hit(Lane *lane) {
    screen_finish_hit(lane);
    return 0;
}

uint8_t port_finish_screen(Lane *lane) {
    screen_finish(lane);
    return 0;
}

uint8_t port_roll_over(Lane *lane) {
    interrupts_roll_over(lane);
    return 0;
}
