#include "machine/native/agent/pages.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "machine/native/agent/agent.h"

enum { REGION_LIMIT = 4096, MAPS_SIZE = 1 << 20 };
// Each open page needs a copy, and the agent's own memory must hold them all.
#define MEMORY_LIMIT (UINT64_C(3) << 29)

typedef struct {
    uint8_t *first;
    uint8_t *end;
    Page *pages; // NULL if it is only read
} Region;

OpenPages open_pages;

static Region regions[REGION_LIMIT];
static uint32_t region_count;
static uint64_t writable;
static uint64_t heap_end;
static bool tracked;

// The kernel shows the agent's memory and its neighbours as one, so they are parted again.
static void add_region(uint8_t *first, const uint8_t *end, bool is_writable) {
    while (first < end && region_count < REGION_LIMIT) {
        uint8_t *last = first;
        const bool owned = agent_owns(first);
        while (last < end && agent_owns(last) == owned) {
            last += NATIVE_PAGE;
        }
        const size_t size = (size_t)(last - first);
        if (!owned) {
            regions[region_count++] =
                (Region){first, last, is_writable ? agent_allocate(size / NATIVE_PAGE * sizeof(Page)) : NULL};
            writable += is_writable ? size : 0;
        }
        first = last;
    }
}

bool pages_find(Error *error) {
    char *text = agent_allocate(MAPS_SIZE);
    const int maps = open("/proc/self/maps", O_RDONLY);
    size_t size = 0;
    for (ssize_t got; maps >= 0 && (got = read(maps, text + size, MAPS_SIZE - 1 - size)) > 0;) {
        size += (size_t)got;
    }
    close(maps);
    for (char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        char *at = NULL;
        const uint64_t first = strtoull(line, &at, 16);
        const uint64_t last = strtoull(at + 1, &at, 16);
        if (strstr(at, "[heap]")) {
            heap_end = last;
        }
        if (at[1] == 'r' && at[4] == 'p' && !strstr(at, "[stack]") && !strstr(at, "[v")) {
            add_region(memory_at(first), memory_at(last), at[2] == 'w' && at[3] != 'x');
        }
    }
    open_pages.items = agent_allocate(writable / NATIVE_PAGE * sizeof(Page *));
    return (region_count > 0 && region_count < REGION_LIMIT && writable <= MEMORY_LIMIT) ||
           FAIL(error, "its memory cannot be listed, or is more than %d MiB", (int)(MEMORY_LIMIT >> 20));
}

static const Region *region_at(const uint8_t *address) {
    for (const Region *region = regions; region < regions + region_count; region++) {
        if (address >= region->first && address < region->end) {
            return region;
        }
    }
    return NULL;
}

Page *pages_at(const void *address) {
    const Region *region = region_at(address);
    if (!region || !region->pages) {
        return NULL;
    }
    const size_t index = (size_t)((const uint8_t *)address - region->first) / NATIVE_PAGE;
    region->pages[index].memory = region->first + index * NATIVE_PAGE;
    return &region->pages[index];
}

bool pages_can_read(const void *address) {
    return region_at(address) != NULL;
}

uint64_t pages_heap_end(void) {
    return heap_end;
}

static bool protect(const uint8_t *first, long size, int protection) {
    return system_call(SYS_mprotect, (long)first, size, protection, 0, 0, 0) == 0;
}

void pages_track(void) {
    tracked = true;
    for (const Region *region = regions; region < regions + region_count; region++) {
        if (region->pages) {
            protect(region->first, region->end - region->first, PROT_READ);
        }
    }
}

bool pages_are_tracked(void) {
    return tracked;
}

bool pages_open(const void *address) {
    Page *page = pages_at(address);
    if (!page || page->is_open || !protect(page->memory, NATIVE_PAGE, PROT_READ | PROT_WRITE)) {
        return false;
    }
    page->is_open = true;
    page->before = page->before ? page->before : agent_allocate(NATIVE_PAGE);
    memcpy(page->before, page->memory, NATIVE_PAGE);
    uint32_t at = open_pages.count++;
    for (; at > 0 && open_pages.items[at - 1]->memory > page->memory; at--) {
        open_pages.items[at] = open_pages.items[at - 1];
    }
    open_pages.items[at] = page;
    return true;
}

void pages_open_range(const uint8_t *first, size_t size) {
    const size_t lead = (uint64_t)first % NATIVE_PAGE;
    for (size_t at = 0; tracked && at < lead + size; at += NATIVE_PAGE) {
        pages_open(first - lead + at);
    }
}

void pages_close_all(void) {
    for (uint32_t i = 0; i < open_pages.count; i++) {
        open_pages.items[i]->is_open = false;
        protect(open_pages.items[i]->memory, NATIVE_PAGE, PROT_READ);
    }
    open_pages.count = 0;
}
