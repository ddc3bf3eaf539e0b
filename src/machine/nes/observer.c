// Sets the traps for an observer and for watchpoints.
#include <assert.h>

#include "base/memory.h"
#include "machine/nes/engines.h"
#include "machine/nes/mapper.h"

enum { ADDRESSES = 0x10000, RAM_MIRRORS_END = 0x2000 };

static void trap_writes(NesTraps traps, const WatchedRange *range) {
    for (uint32_t address = range->first; address <= range->last; address++) {
        traps.addresses[address] |= TRAP_WRITE | TRAP_STACK;
        for (uint32_t mirror = address; address < RAM_SIZE && mirror < RAM_MIRRORS_END; mirror += RAM_SIZE) {
            traps.addresses[mirror] |= TRAP_WRITE;
        }
    }
}

// Any bank may come to be at those addresses.
static void trap_code(const Nes *nes, NesTraps traps, const WatchedRange *range) {
    const uint32_t size = MIN(nes->mapper->bank_size, nes->prg_pages * PRG_PAGE);
    for (uint32_t address = MAX(range->first, mapper_rom_start(nes->mapper)); address <= range->last;
         address++) {
        for (uint32_t at = address % PRG_PAGE; at < nes->prg_pages * PRG_PAGE; at += PRG_PAGE) {
            const bool in_bank = range->bank == WATCHPOINT_ANY || at / size == (uint32_t)range->bank;
            traps.code[at] |= in_bank ? TRAP_ALWAYS : 0;
        }
    }
}

void nes_observe(Nes *nes, const NesObserver *observer) {
    const NesTraps traps = nes_traps(nes);
    const size_t prg_size = (size_t)nes->prg_pages * PRG_PAGE;
    uint32_t lanes = nes->batch->lanes;
    nes->observer = observer ? *observer : (NesObserver){.skips_waits = true};
    nes->entered = ENTERED_NOTHING;
    nes->traps_next = false;
    if (!observer && nes->watchpoints.range_count == 0) {
        nes->engine = engines_choose(&lanes);
        return;
    }
    nes->engine = engines_choose_observed(&lanes);
    assert(lanes == nes->batch->lanes);
    memset(traps.code, observer ? TRAP_ALWAYS : 0, prg_size);
    memset(traps.code + prg_size, TRAP_ALWAYS, PRG_PAGE);
    memset(traps.rom_reads, 0, prg_size);
    memset(traps.addresses, 0, ADDRESSES);
    for (uint32_t i = 0; i < nes->watchpoints.range_count; i++) {
        const WatchedRange *range = &nes->watchpoints.ranges[i];
        nes->watches_writes |= range->writes;
        range->writes ? trap_writes(traps, range) : trap_code(nes, traps, range);
    }
}
