#include "base/page_hints.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SMALLEST_HUGE_BLOCK = 4 << 20, WORTH_A_CALL = 16 << 10 };

// From the start of its page, so that the mapping stays in one piece and realloc can still move it.
static void advise(void *block, size_t size, int advice) {
    const size_t lead = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - lead, lead + size, advice);
}

void huge_pages_advise(void *block, size_t size) {
    if (block && size >= SMALLEST_HUGE_BLOCK) {
        advise(block, size, MADV_HUGEPAGE);
    }
}

void pages_expect(void *block, size_t size) {
    if (block && size >= WORTH_A_CALL) {
        advise(block, size, MADV_POPULATE_WRITE);
    }
}

void pages_release(void *block, size_t size) {
    advise(block, size, MADV_DONTNEED);
}
