#include "machine/nes/mappers/mmc3_irq.h"

#include "machine/nes/interrupts.h"

void mmc3_irq_write(Lane *lane, Mmc3IrqPort port, uint8_t inverted) {
    line_counter_catch_up(lane);
    const bool raised = lane_get(lane, ROW_IRQ_LINES) & IRQ_MAPPER;
    // While the IRQ is raised or disabled, the counter has no say in when the next one comes.
    const bool counts = !raised && lane_get(lane, MMC3_IRQ_ENABLED);
    if (port == MMC3_SET_RELOAD && !counts && !inverted) {
        lane_copy_value(lane, MMC3_RELOAD);
        return;
    }
    if (port == MMC3_SET_RELOAD) {
        lane_put(lane, MMC3_RELOAD, lane_value(lane, 0xFF) ^ inverted);
    } else if (port == MMC3_RESTART) {
        lane_put(lane, MMC3_COUNTER, 0);
    } else {
        lane_put(lane, MMC3_IRQ_ENABLED, port == MMC3_ENABLE);
    }
    if (port == MMC3_DISABLE && raised) {
        interrupts_acknowledge(lane, IRQ_MAPPER);
    } else {
        interrupts_reschedule(lane);
    }
}

void mmc3_irq_clock(Lane *lane, int32_t clocks) {
    const int32_t counter = lane_get(lane, MMC3_COUNTER);
    if (clocks <= counter) {
        lane_put(lane, MMC3_COUNTER, (uint32_t)(counter - clocks));
    } else {
        const int32_t reload = lane_get(lane, MMC3_RELOAD);
        lane_put(lane, MMC3_COUNTER, (uint32_t)(reload - (clocks - counter - 1) % (reload + 1)));
    }
}

int32_t mmc3_irq_clocks_left(Lane *lane) {
    if (!lane_get(lane, MMC3_IRQ_ENABLED)) {
        return 0;
    }
    const int32_t counter = lane_get(lane, MMC3_COUNTER);
    return counter > 0 ? counter : lane_get(lane, MMC3_RELOAD) + 1;
}
