// Finds out which pages the program writes. All its writable memory is protected, and a page is opened when
// it is first written. It then stays open, so a page that changes in every frame costs a comparison and no
// fault.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    uint8_t *memory;
    uint8_t *before; // what it held when it was opened; a page with rows has its place in them
    uint32_t row;
    bool has_rows;
    bool is_open;
} Page;

typedef struct {
    Page **items; // by address
    uint32_t count;
} OpenPages;

extern OpenPages open_pages;

// Lists the program's memory as it is now.
bool pages_find(Error *error);
// NULL if the address is not in the program's writable memory.
Page *pages_at(const void *address);
bool pages_can_read(const void *address);
// Where the heap ends.
uint64_t pages_heap_end(void);

// Protects all pages.
void pages_track(void);
bool pages_are_tracked(void);
// False if that is no protected page.
bool pages_open(const void *address);
void pages_open_range(const uint8_t *first, size_t size);
void pages_close_all(void);
