// A core's memory map: from the emulated CPU's addresses to the core's own memory.
#pragma once

#include <libretro-common/libretro.h>

#include "base/error.h"

typedef struct retro_memory_descriptor MapEntry;

typedef struct {
    MapEntry *entries; // those of the main address space
    size_t count;
} MemoryMap;

typedef struct {
    uint8_t *bytes;
    size_t size;
} Stretch;

// Copies the descriptors, which the core need not keep.
bool memory_map_set(MemoryMap *map, const struct retro_memory_map *given);

// The byte at an address, or NULL. Big-endian memory needs nothing more: its bytes are at their addresses.
uint8_t *memory_map_find(const MemoryMap *map, size_t address, bool *constant);

// The writable memory that begins exactly at an address, as far as it goes on in one piece.
Stretch memory_map_ram(const MemoryMap *map, size_t address);

static inline bool map_entry_is_ram(const MapEntry *entry) {
    return entry->ptr && entry->len > 0 && !(entry->flags & RETRO_MEMDESC_CONST);
}
