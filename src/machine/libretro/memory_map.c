#include "machine/libretro/memory_map.h"

#include <stdlib.h>

#include "base/memory.h"

bool memory_map_set(MemoryMap *map, const struct retro_memory_map *given) {
    Error error;
    MapEntry *entries = memory_new(given->num_descriptors, sizeof *entries, &error);
    if (!entries) {
        return false;
    }
    free(map->entries);
    *map = (MemoryMap){entries, 0};
    for (size_t i = 0; i < given->num_descriptors; i++) {
        const MapEntry *entry = &given->descriptors[i];
        if (!entry->addrspace || !entry->addrspace[0]) {
            entries[map->count++] = *entry;
        }
    }
    return true;
}

// Takes the bits of `mask` out of `value` and closes the gaps.
static size_t remove_bits(size_t value, size_t mask) {
    for (; mask != 0; mask = (mask & (mask - 1)) >> 1) {
        const size_t below = (mask - 1) & ~mask;
        value = (value & below) | (value >> 1 & ~below);
    }
    return value;
}

static size_t highest_bit(size_t value) {
    return (size_t)1 << (63 - __builtin_clzll(value));
}

static bool claims(const MapEntry *entry, size_t address) {
    if (entry->select != 0) {
        return ((address ^ entry->start) & entry->select) == 0 && address >= entry->start;
    }
    return address >= entry->start && remove_bits(address - entry->start, entry->disconnect) < entry->len;
}

uint8_t *memory_map_find(const MemoryMap *map, size_t address, bool *constant) {
    *constant = true;
    for (size_t i = 0; i < map->count; i++) {
        const MapEntry *entry = &map->entries[i];
        if (claims(entry, address)) {
            size_t place = remove_bits(address - entry->start, entry->disconnect);
            while (entry->len > 0 && place >= entry->len) {
                place -= highest_bit(place);
            }
            *constant = !entry->ptr || entry->flags & RETRO_MEMDESC_CONST;
            return entry->ptr ? (uint8_t *)entry->ptr + entry->offset + place : NULL;
        }
    }
    return NULL;
}

static Stretch entry_at(const MemoryMap *map, size_t address) {
    for (size_t i = 0; i < map->count; i++) {
        const MapEntry *entry = &map->entries[i];
        if (entry->start == address && map_entry_is_ram(entry)) {
            return (Stretch){(uint8_t *)entry->ptr + entry->offset, entry->len};
        }
    }
    return (Stretch){0};
}

Stretch memory_map_ram(const MemoryMap *map, size_t address) {
    Stretch ram = entry_at(map, address);
    while (ram.bytes) {
        const Stretch next = entry_at(map, address + ram.size);
        if (next.bytes != ram.bytes + ram.size) {
            break;
        }
        ram.size += next.size;
    }
    return ram;
}
