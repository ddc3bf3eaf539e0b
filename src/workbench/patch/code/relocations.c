// The tables are walked for each query and never unpacked, so a hostile one costs no memory.
#include "base/memory.h"
#include "workbench/patch/bytes.h"
#include "workbench/patch/code/image.h"

typedef struct {
    const ProgramImage *image;
    uint64_t start;
    uint64_t end;
    uint64_t found;
} RelocationQuery;

static bool hits(RelocationQuery *query, uint64_t address, size_t width) {
    query->found = address;
    return width > 0 && address < query->end && address + width > query->start;
}

// Blocks of a page's address, the block's size, and 16-bit entries of a type and an offset in the page.
static bool search_pe(RelocationQuery *query, const RelocationTable *table) {
    enum { HEAD = 8, HIGH_ADJUSTED = 4 };
    static const uint8_t widths[16] = {0, 2, 2, 4, 2, 4, 4, 4, 4, 4, 8, 4, 4, 4, 4, 4};
    for (size_t block = 0, size = 0; block + HEAD <= table->size; block += MAX(size, HEAD)) {
        const uint8_t *bytes = table->bytes + block;
        const uint64_t page = query->image->base + bytes_little(bytes, 4);
        size = (size_t)MIN(bytes_little(bytes + 4, 4), table->size - block);
        for (size_t at = HEAD; at + 2 <= size; at += 2) {
            const uint64_t entry = bytes_little(bytes + at, 2);
            if (hits(query, page + (entry & 0xFFF), widths[entry >> 12])) {
                return true;
            }
            at += entry >> 12 == HIGH_ADJUSTED ? 2 : 0; // its next entry is data
        }
    }
    return false;
}

// Entries of an address and a type, and in RELA an addend. Type 0 does nothing.
static bool search_rel(RelocationQuery *query, const RelocationTable *table) {
    const size_t word = query->image->pointer_size;
    const size_t size = (table->kind == RELOCATIONS_RELA ? 3 : 2) * word;
    for (size_t at = 0; at + size <= table->size; at += size) {
        const uint8_t type = table->bytes[at + word];
        const bool narrow = word == 4 || type == 2 || type == 10 || type == 11; // x86-64's PC32, 32 and 32S
        if (type != 0 && hits(query, bytes_little(table->bytes + at, word), narrow ? 4 : 8)) {
            return true;
        }
    }
    return false;
}

// An even word is an address; an odd one is a bitmap of the words that follow the last.
static bool search_relr(RelocationQuery *query, const RelocationTable *table) {
    const size_t word = query->image->pointer_size;
    uint64_t next = 0;
    for (size_t at = 0; at + word <= table->size; at += word) {
        const uint64_t entry = bytes_little(table->bytes + at, word);
        const uint64_t first = entry & 1 ? next : entry;
        for (uint64_t bits = entry & 1 ? entry >> 1 : 1; bits != 0; bits &= bits - 1) {
            if (hits(query, first + (uint64_t)__builtin_ctzll(bits) * word, word)) {
                return true;
            }
        }
        next = first + (entry & 1 ? 8 * word - 1 : 1) * word;
    }
    return false;
}

bool image_find_relocation(const ProgramImage *image, uint64_t start, uint64_t end, uint64_t *address) {
    static bool (*const searches[])(RelocationQuery *, const RelocationTable *) = {search_pe, search_rel,
                                                                                   search_rel, search_relr};
    RelocationQuery query = {image, start, end, 0};
    for (size_t i = 0; i < image->relocation_count; i++) {
        if (searches[image->relocations[i].kind](&query, &image->relocations[i])) {
            *address = query.found;
            return true;
        }
    }
    return false;
}
