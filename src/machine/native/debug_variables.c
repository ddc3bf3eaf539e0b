// A program's variables with their types and fields, from its DWARF debug information.
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "machine/native/program_internal.h"

enum { DEPTH_LIMIT = 6 };

typedef struct {
    VariableVisitor *visit;
    void *context;
    Buffer name;
    uint32_t image_end;
    Error *error;
} Walk;

// With no typedef or const around it.
static bool type_of(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number);
    return number;
}

static bool has_fields(Dwarf_Die *type) {
    const int tag = dwarf_tag(type);
    return tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_class_type;
}

// Of a pointer or a 64-bit number, an expression reads the low half.
static void find_item(Dwarf_Die type, ProgramVariable *variable) {
    for (int depth = 0; depth < DEPTH_LIMIT && dwarf_tag(&type) == DW_TAG_array_type && type_of(&type, &type);
         depth++) {
    }
    const Dwarf_Word size = has_fields(&type) ? 1 : number_of(&type, DW_AT_byte_size);
    const Dwarf_Word encoding = number_of(&type, DW_AT_encoding);
    variable->item_size = size == 2 || size == 4 ? (uint32_t)size : size == 8 && variable->size == 8 ? 4 : 1;
    variable->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

// `die` is a variable or a field. One with no name, such as a base class, lends its fields to its holder.
static bool visit_typed(Walk *walk, Dwarf_Die *die, uint64_t address, int depth) {
    Dwarf_Die type;
    Dwarf_Word size = 0;
    if (!type_of(die, &type) || dwarf_aggregate_size(&type, &size) != 0 || size == 0 ||
        address >= walk->image_end || size > walk->image_end - address) {
        return true;
    }
    const char *name = dwarf_diename(die);
    const size_t length = walk->name.size;
    bool ok = true;
    if (name) {
        buffer_format(&walk->name, "%s%s", length > 0 ? "." : "", name);
        ProgramVariable variable = {buffer_text(&walk->name), (uint32_t)address, (uint32_t)size, 1, false};
        find_item(type, &variable);
        ok = buffer_ok(&walk->name, walk->error) && walk->visit(walk->context, &variable, walk->error);
    }
    Dwarf_Die field;
    for (bool more = has_fields(&type) && depth < DEPTH_LIMIT && dwarf_child(&type, &field) == 0; ok && more;
         more = dwarf_siblingof(&field, &field) == 0) {
        if ((dwarf_tag(&field) == DW_TAG_member || dwarf_tag(&field) == DW_TAG_inheritance) &&
            !dwarf_hasattr(&field, DW_AT_bit_size) && !dwarf_hasattr(&field, DW_AT_declaration)) {
            ok =
                visit_typed(walk, &field, address + number_of(&field, DW_AT_data_member_location), depth + 1);
        }
    }
    buffer_truncate(&walk->name, length);
    return ok;
}

static bool find_address(Dwarf_Die *variable, Dwarf_Addr *address) {
    Dwarf_Attribute location;
    Dwarf_Attribute indexed;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &location), &steps, &count) != 0 ||
        count != 1) {
        return false;
    }
    *address = steps->number;
    return steps->atom == DW_OP_addr ||
           (steps->atom == DW_OP_addrx && dwarf_getlocation_attr(&location, steps, &indexed) == 0 &&
            dwarf_formaddr(&indexed, address) == 0);
}

static bool visit_scope(Walk *walk, Dwarf_Die *scope, int depth) {
    Dwarf_Die die;
    bool ok = true;
    for (bool more = depth < DEPTH_LIMIT && dwarf_child(scope, &die) == 0; ok && more;
         more = dwarf_siblingof(&die, &die) == 0) {
        const int tag = dwarf_tag(&die);
        Dwarf_Addr address = 0;
        if (tag == DW_TAG_variable && find_address(&die, &address) && address != 0) {
            ok = visit_typed(walk, &die, address, 0);
        } else if (tag == DW_TAG_namespace) {
            ok = visit_scope(walk, &die, depth + 1);
        }
    }
    return ok;
}

bool program_visit_debug_variables(const NativeProgram *program, VariableVisitor *visit, void *context,
                                   Error *error) {
    Dwarf *dwarf = dwarf_begin_elf(program->elf, DWARF_C_READ, NULL);
    Walk walk = {visit, context, .image_end = program->image.end, .error = error};
    bool ok = true;
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; ok && dwarf && dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        ok = visit_scope(&walk, &unit, 0);
    }
    buffer_free(&walk.name);
    dwarf_end(dwarf);
    return ok;
}
