#include "machine/libretro/layout.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

// Even a core that saves nothing needs room for the inputs of its first frames.
enum { LEAST_HEADROOM = CORE_BOOT_LIMIT * sizeof(Input), MEMORY_PATIENCE = 60 };

static Stretch source_of(const Core *core, RamSource source, size_t offset) {
    if (source == SOURCE_MAP_ONLY) {
        return (Stretch){0};
    }
    const unsigned id = source == SOURCE_SAVE_RAM ? RETRO_MEMORY_SAVE_RAM : RETRO_MEMORY_SYSTEM_RAM;
    uint8_t *bytes = core->get_memory_data(id);
    const size_t size = bytes ? core->get_memory_size(id) : 0;
    return size > offset ? (Stretch){bytes + offset, size - offset} : (Stretch){0};
}

// Either of the two ways to show memory may be missing or partial, so the longer wins.
Stretch layout_locate(const Core *core, const CoreArea *area) {
    const Stretch mapped = memory_map_ram(&core->map, area->address);
    const Stretch plain = source_of(core, area->source, area->offset);
    const Stretch longer = plain.size > mapped.size ? plain : mapped;
    return (Stretch){longer.bytes, MIN(longer.size, area->size)};
}

static bool overlap(uintptr_t a, size_t a_size, uintptr_t b, size_t b_size) {
    return a < b + b_size && b < a + a_size;
}

static uint64_t whole_blocks(uint64_t size) {
    return (size + ROW_BLOCK - 1) / ROW_BLOCK * ROW_BLOCK;
}

// Leaves out memory that is absent, and mirrors of what is there already.
static void add_area(const Core *core, CoreLayout *layout, SystemRam ram) {
    CoreArea area = {"", ram.address, ram.size, layout->header_row, ram.source, ram.offset};
    const Stretch found = layout_locate(core, &area);
    if (found.size == 0 || layout->area_count == CORE_AREA_LIMIT ||
        layout->header_row + found.size > CORE_STATE_LIMIT) {
        return;
    }
    area.size = (uint32_t)found.size;
    for (uint32_t i = 0; i < layout->area_count; i++) {
        const CoreArea *other = &layout->areas[i];
        if (overlap(area.address, area.size, other->address, other->size) ||
            overlap((uintptr_t)found.bytes, area.size, (uintptr_t)layout_locate(core, other).bytes,
                    other->size)) {
            return;
        }
    }
    snprintf(area.name, sizeof area.name, "%s", ram.name);
    layout->areas[layout->area_count++] = area;
    layout->header_row += (uint32_t)whole_blocks(area.size);
}

static void add_mapped_areas(const Core *core, CoreLayout *layout, uint64_t flags) {
    for (size_t i = 0; i < core->map.count; i++) {
        const MapEntry *entry = &core->map.entries[i];
        if (map_entry_is_ram(entry) && (entry->flags & (flags | RETRO_MEMDESC_VIDEO_RAM)) == flags &&
            entry->start <= UINT32_MAX && entry->len <= CORE_STATE_LIMIT) {
            add_area(core, layout,
                     (SystemRam){"RAM", (uint32_t)entry->start, (uint32_t)entry->len, SOURCE_MAP_ONLY, 0});
        }
    }
}

static void find_areas(const Core *core, CoreLayout *layout) {
    const SystemRam *known = core->system->ram;
    for (size_t i = 0; i < SYSTEM_RAM_LIMIT && known[i].name; i++) {
        add_area(core, layout, known[i]);
    }
    if (layout->area_count == 0) {
        add_mapped_areas(core, layout, RETRO_MEMDESC_SYSTEM_RAM);
        add_mapped_areas(core, layout, 0);
    }
    if (layout->area_count == 0) {
        add_area(core, layout, (SystemRam){"RAM", 0, CORE_STATE_LIMIT, SOURCE_SYSTEM_RAM, 0});
        add_area(core, layout,
                 (SystemRam){"Save RAM", layout->header_row, CORE_STATE_LIMIT, SOURCE_SAVE_RAM, 0});
    }
}

// 0 if the core cannot save now.
static size_t try_saving(const Core *core) {
    const size_t size = core->serialize_size();
    if (size == 0 || size > CORE_STATE_LIMIT) {
        return size;
    }
    void *state = calloc(size, 1);
    const bool saved = state && core->serialize(state, size);
    free(state);
    return saved ? size : 0;
}

bool layout_measure(Core *core, CoreLayout *layout, Error *error) {
    *layout = (CoreLayout){0};
    size_t length = 0;
    for (;; core_run(core, 0)) {
        length = length > 0 ? length : try_saving(core);
        if (length > 0 || core->frames >= CORE_BOOT_LIMIT) {
            find_areas(core, layout);
            if (layout->area_count > 0 || core->frames >= MEMORY_PATIENCE) {
                break;
            }
        }
    }
    if (layout->area_count == 0) {
        return FAIL(error, "it shows none of the game's memory, so nothing could be tested or compared");
    }
    const uint64_t asked = core->mailbox->order.state_size;
    const uint64_t growth = core->quirks & RETRO_SERIALIZATION_QUIRK_CORE_VARIABLE_SIZE ? length : length / 8;
    const uint64_t room =
        MAX(asked > 0 ? asked : length + MAX(growth, core->habits.growth) + LEAST_HEADROOM, LEAST_HEADROOM);
    if (room > CORE_STATE_LIMIT) {
        return FAIL(error, "its states need more than the limit of %d MiB", CORE_STATE_LIMIT >> 20);
    }
    layout->first_length = (uint32_t)MIN(length, room);
    layout->size = layout->header_row + ROW_BLOCK + (uint32_t)whole_blocks(room);
    layout->width = MAX(MIN(core->av.geometry.base_width, CORE_PICTURE_SIDE), 1);
    layout->height = MAX(MIN(core->av.geometry.base_height, CORE_PICTURE_SIDE), 1);
    layout->frames_per_second = core->av.timing.fps;
    layout->always_reloads = core->habits.disturbed_by_states;
    layout->incomplete = core->quirks & RETRO_SERIALIZATION_QUIRK_INCOMPLETE;
    layout->single_session = core->quirks & RETRO_SERIALIZATION_QUIRK_SINGLE_SESSION;
    return true;
}
