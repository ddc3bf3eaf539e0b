#include "machine/nes/mappers/eeprom.h"

enum { CLOCK = EEPROM_FIRST_ROW, DATA, RELEASED, STEP, BITS, SHIFTED, ADDRESS };
typedef enum { IDLE, SELECTING, ADDRESSING, READING, WRITING } EepromStep;
enum { DEVICE = 0xA0 };

static uint32_t addressed_row(Lane *lane, bool small) {
    const uint32_t size = small && !lane->nes->timing.fceux ? EEPROM_SIZE / 2 : EEPROM_SIZE;
    return lane->nes->own_ram_row + lane_get(lane, ADDRESS) % size;
}

static void end_byte(Lane *lane, bool small, EepromStep step) {
    const uint32_t byte = lane_get(lane, SHIFTED);
    if (step == SELECTING) {
        const bool chosen = small || (byte & 0xFE) == DEVICE || lane->nes->timing.fceux;
        lane_put(lane, STEP, !chosen ? IDLE : byte & 1 ? READING : small ? WRITING : ADDRESSING);
        lane_put(lane, ADDRESS, small ? byte >> 1 : lane_get(lane, ADDRESS));
    } else if (step == ADDRESSING) {
        lane_put(lane, STEP, WRITING);
        lane_put(lane, ADDRESS, byte);
    } else {
        if (step == WRITING) {
            lane_put(lane, addressed_row(lane, small), byte);
        }
        lane_put(lane, ADDRESS, lane_get(lane, ADDRESS) + 1U);
    }
}

// Every ninth bit is the receiver's answer.
static void clock_bit(Lane *lane, bool small, bool data) {
    const EepromStep step = lane_get(lane, STEP);
    const uint32_t bits = lane_get(lane, BITS);
    if (step == IDLE) {
        return;
    }
    lane_put(lane, BITS, (bits + 1) % 9);
    if (bits == 8) {
        lane_put(lane, RELEASED, 0);
        lane_put(lane, SHIFTED, step == READING ? lane_get(lane, addressed_row(lane, small)) : 0);
        return;
    }
    if (step == READING) {
        lane_put(lane, RELEASED, lane_get(lane, SHIFTED) >> 7);
    }
    lane_put(lane, SHIFTED, lane_get(lane, SHIFTED) * 2U + (step != READING && data));
    if (bits == 7) {
        end_byte(lane, small, step);
    }
}

// FCEUX's output holds until the next bit. NesHawk's lets go when the clock falls.
void eeprom_drive(Lane *lane, bool small, bool clock, bool data) {
    if (clock && !lane_get(lane, CLOCK)) {
        clock_bit(lane, small, data);
    } else if (clock && data != lane_get(lane, DATA)) {
        lane_put(lane, STEP, data ? IDLE : SELECTING);
        lane_put(lane, BITS, 0);
    } else if (!clock && !lane->nes->timing.fceux) {
        lane_put(lane, RELEASED, 1);
    }
    lane_put(lane, CLOCK, clock);
    lane_put(lane, DATA, data);
}

bool eeprom_output(Lane *lane) {
    return lane_get(lane, RELEASED) && (lane_get(lane, DATA) || lane->nes->timing.fceux);
}
