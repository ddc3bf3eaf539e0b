#include "base/huge_pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SMALLEST_BLOCK = 4 << 20 };

void huge_pages_advise(void *block, size_t size) {
    if (block && size >= SMALLEST_BLOCK) {
        // From the start of its page, so that the mapping stays in one piece and realloc can still move it.
        const size_t lead = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)block - lead, lead + size, MADV_HUGEPAGE);
    }
}
