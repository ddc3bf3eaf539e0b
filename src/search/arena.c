#include "search/arena.h"

#include <string.h>

#include "base/memory.h"
#include "base/page_hints.h"
#include "base/system.h"

enum { SMALLEST_MAPPING = 16 << 20, HUGE_PAGE = 2 << 20, SMALL_USE = 4 << 20, LARGEST_PAGE = 64 << 10 };

static bool widen(Arena *arena, size_t size, Error *error) {
    if (arena->bytes && size <= arena->capacity) {
        return true;
    }
    const size_t capacity = MAX(size + size / 2, SMALLEST_MAPPING);
    void *bytes = pages_new(capacity, error);
    if (!bytes) {
        return false;
    }
    if (arena->bytes) {
        memcpy(bytes, arena->bytes, arena->resident);
    }
    pages_free(arena->bytes, arena->capacity);
    *arena = (Arena){bytes, capacity, arena->resident};
    return true;
}

bool arena_reserve(Arena *arena, size_t most, size_t slack, Error *error) {
    if (most > arena->capacity || arena->resident > most + slack) {
        arena_free(arena);
    }
    const bool fresh = !arena->bytes;
    if (!widen(arena, most, error)) {
        return false;
    }
    // Huge pages round the use up, so they are for those who can afford it, and not for a small use.
    if (fresh && slack >= HUGE_PAGE) {
        huge_pages_advise((char *)arena->bytes + SMALL_USE, arena->capacity - SMALL_USE);
    }
    return true;
}

void arena_touch(Arena *arena, size_t size) {
    arena->resident = MAX(arena->resident, size);
}

void arena_settle(Arena *arena, size_t size, size_t slack) {
    const size_t kept = (size + LARGEST_PAGE - 1) / LARGEST_PAGE * LARGEST_PAGE;
    if (arena->resident > kept + slack) {
        pages_release((char *)arena->bytes + kept, arena->resident - kept);
        arena->resident = kept;
    }
    arena_touch(arena, size);
}

bool arena_fit(Arena *arena, size_t size, size_t slack, Error *error) {
    return arena_reserve(arena, size, slack, error) && arena_grow(arena, size, error);
}

bool arena_grow(Arena *arena, size_t size, Error *error) {
    if (!widen(arena, size, error)) {
        return false;
    }
    // Beyond a small use the pages are huge, and are left to the threads that fill them.
    const size_t small = MIN(size, SMALL_USE);
    pages_expect((char *)arena->bytes + arena->resident, small - MIN(arena->resident, small));
    arena_touch(arena, size);
    return true;
}

void arena_trim(Arena *arena, size_t most) {
    if (arena->resident > most) {
        arena_free(arena);
    }
}

void arena_free(Arena *arena) {
    pages_free(arena->bytes, arena->capacity);
    *arena = (Arena){0};
}
