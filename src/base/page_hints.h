#pragma once

#include <stddef.h>

// Asks that a large block be backed by huge pages, which saves most of the time of first touching it. It is
// only a hint: nothing happens for a small block, or on a system that has none.
void huge_pages_advise(void *block, size_t size);

// Asks for the pages of a block that is about to be written, all at once: a third quicker than one fault
// each. It too is only a hint.
void pages_expect(void *block, size_t size);

// Gives back the pages of a block that starts on one. It stays usable, and its contents are lost.
void pages_release(void *block, size_t size);
