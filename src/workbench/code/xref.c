#include "workbench/code/xref.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "machine/nes/instruction.h"

const char *const xref_kind_names[XREF_KINDS] = {"read", "write", "modify", "call", "jump"};
const char *const xref_way_names[XREF_WAYS] = {"direct", "pointer", "indexed", "indirect", "stack"};

static uint32_t without_mirrors(uint32_t address) {
    return address < 0x2000 ? address & 0x07FF : address < 0x4000 ? address & 0x2007 : address;
}

bool xref_covers(const XrefQuery *query, uint32_t address) {
    const uint32_t period = address < 0x2000 ? 0x800 : 8;
    const uint32_t end = address < 0x2000 ? 0x2000 : address < 0x4000 ? 0x4000 : address + 1;
    uint32_t mirror = without_mirrors(address);
    if (mirror < query->first) {
        mirror += (query->first - mirror + period - 1) / period * period;
    }
    return mirror < end && mirror <= query->last;
}

XrefKind xref_kind_of(Access access) {
    return access == ACCESS_MODIFY ? XREF_MODIFY : access == ACCESS_WRITE ? XREF_WRITE : XREF_READ;
}

bool xrefs_add(Xrefs *refs, const Xref *ref, Error *error) {
    if (!memory_reserve(&refs->items, &refs->capacity, refs->count + 1, sizeof *ref, error)) {
        return false;
    }
    refs->items[refs->count++] = *ref;
    return true;
}

// Addresses wrap within `mask`, as they do in the zero page.
static bool find_index(const XrefQuery *query, uint32_t base, uint32_t mask, uint32_t most, uint32_t *index) {
    for (*index = 0; *index <= most; ++*index) {
        // An indexed access to a PPU register is not meant for the mirrors after it.
        const uint32_t address = (base + *index) & mask;
        if (xref_covers(query, address) && (*index == 0 || address < 0x2008 || address >= 0x4000)) {
            return true;
        }
    }
    return false;
}

static bool uses_pointer(const XrefQuery *query, uint32_t pointer) {
    // The high byte comes from the same page, even when the low byte is its last.
    return xref_covers(query, pointer) || xref_covers(query, (pointer & 0xFF00) | ((pointer + 1) & 0xFF));
}

static bool describe(const XrefQuery *query, Xref *ref) {
    const Opcode *opcode = &opcodes[ref->bytes[0]];
    const uint32_t operand = instruction_operand(ref->bytes, ref->address);
    const Access access = opcode_access(opcode);
    ref->kind = xref_kind_of(access);
    switch (opcode->mode) {
    case MODE_RELATIVE:
    case MODE_ZERO_PAGE:
    case MODE_ABSOLUTE:
        if (access == ACCESS_NONE) {
            ref->kind = opcode->operation == OP_JSR ? XREF_CALL : XREF_JUMP;
        }
        return xref_covers(query, operand);
    case MODE_ZERO_PAGE_X:
    case MODE_ZERO_PAGE_Y:
    case MODE_ABSOLUTE_X:
    case MODE_ABSOLUTE_Y:
        ref->way = XREF_INDEXED;
        return find_index(query, operand, opcode->mode >= MODE_ABSOLUTE ? 0xFFFF : 0xFF, query->reach,
                          &ref->index);
    case MODE_INDIRECT_X:
        ref->kind = XREF_READ;
        ref->way = XREF_INDEXED;
        if (!find_index(query, operand, 0xFF, query->reach + 1, &ref->index)) {
            return false;
        }
        ref->index -= ref->index > 0 ? 1 : 0; // the pointer's high byte
        return true;
    case MODE_INDIRECT_Y:
    case MODE_INDIRECT:
        ref->kind = XREF_READ;
        ref->way = XREF_POINTER;
        return uses_pointer(query, operand);
    default:
        return false;
    }
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_place(const void *first, const void *second) {
    const Xref *a = first;
    const Xref *b = second;
    return a->offset != b->offset ? ORDER(a->offset, b->offset) : ORDER(a->kind, b->kind);
}

static int by_likelihood(const void *first, const void *second) {
    const Xref *a = first;
    const Xref *b = second;
    const int orders[] = {ORDER(a->count == 0, b->count == 0), ORDER(a->index, b->index),
                          ORDER(a->guessed, b->guessed),       by_place(a, b),
                          ORDER(a->address, b->address),       ORDER(a->first_frame, b->first_frame)};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i] != 0) {
            return orders[i];
        }
    }
    return 0;
}

bool xrefs_find(Xrefs *refs, const CodeMap *map, const XrefQuery *query, Error *error) {
    const size_t seen = refs->count;
    if (seen > 0) {
        qsort(refs->items, seen, sizeof *refs->items, by_place);
    }
    for (uint32_t offset = 0; offset < map->size; offset++) {
        if (!(map->marks[offset] & MARK_OPCODE) || xref_in_other_bank(query, map->targets[offset])) {
            continue;
        }
        Xref ref = {.offset = (int32_t)offset,
                    .address = banks_address(&map->banks, offset),
                    .guessed = map->marks[offset] & MARK_GUESSED};
        memcpy(ref.bytes, map->prg + offset, instruction_length(map->prg[offset]));
        if (describe(query, &ref) && (query->kinds >> ref.kind & 1) &&
            !(seen > 0 && bsearch(&ref, refs->items, seen, sizeof ref, by_place)) &&
            !xrefs_add(refs, &ref, error)) {
            return false;
        }
    }
    if (refs->count > 0) {
        qsort(refs->items, refs->count, sizeof *refs->items, by_likelihood);
    }
    return true;
}

void xrefs_free(Xrefs *refs) {
    free(refs->items);
    *refs = (Xrefs){0};
}
