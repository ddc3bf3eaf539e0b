#include "machine/nes/compiler/emit.h"

#include "base/memory.h"
#include "machine/nes/pages.h"

typedef struct {
    Allocator *allocator;
    const Host *host;
    const Block *block;
    Assembler *out;
    ExitWriter *write_exit;
    void *context;
    Value room_stack; // the stack pointer that HOST_ROOM is right for
} Emitter;

#define K(number) x86_register(ZYDIS_REGISTER_K##number)

static bool has_masks(const Emitter *emitter) {
    return emitter->host->parts == 1;
}

static Operand part_of(const Emitter *emitter, Value value, uint32_t part) {
    return registers_part(emitter->allocator, value, part);
}

static uint32_t parts_of(const Emitter *emitter, Value value) {
    return emitter->block->steps[value].kind == KIND_UNIFORM ? 1 : emitter->host->parts;
}

static void emit_scalar(const Emitter *emitter, const Step *step) {
    static const ZydisMnemonic mnemonics[] = {
        [STEP_ADD] = ZYDIS_MNEMONIC_ADD,      [STEP_AND] = ZYDIS_MNEMONIC_AND,
        [STEP_OR] = ZYDIS_MNEMONIC_OR,        [STEP_XOR] = ZYDIS_MNEMONIC_XOR,
        [STEP_SUBTRACT] = ZYDIS_MNEMONIC_SUB, [STEP_SHIFT] = ZYDIS_MNEMONIC_SHR};
    const Operand first = registers_scalar(emitter->allocator, step->in[0], 4);
    const Operand second = registers_scalar(emitter->allocator, step->in[1], 1);
    const uint32_t result = registers_result(emitter->allocator, step->in[1]);
    if (first.base != x86_dword(result).base) {
        X86(emitter->out, MOV, x86_dword(result), first);
    }
    X86_AS(emitter->out, mnemonics[step->code], x86_byte(result), second);
}

// A narrow input may share the result's register, so the first part is always written last.
static void emit_vector(const Emitter *emitter, const Step *step) {
    static const ZydisMnemonic mnemonics[][2] = {
        [STEP_ADD] = {ZYDIS_MNEMONIC_VPADDB, ZYDIS_MNEMONIC_VPADDB},
        [STEP_AND] = {ZYDIS_MNEMONIC_VPAND, ZYDIS_MNEMONIC_VPANDQ},
        [STEP_OR] = {ZYDIS_MNEMONIC_VPOR, ZYDIS_MNEMONIC_VPORQ},
        [STEP_XOR] = {ZYDIS_MNEMONIC_VPXOR, ZYDIS_MNEMONIC_VPXORQ},
        [STEP_MAXIMUM] = {ZYDIS_MNEMONIC_VPMAXUB, ZYDIS_MNEMONIC_VPMAXUB},
        [STEP_EQUAL] = {ZYDIS_MNEMONIC_VPCMPEQB, ZYDIS_MNEMONIC_VPCMPEQB},
        [STEP_SUBTRACT] = {ZYDIS_MNEMONIC_VPSUBB, ZYDIS_MNEMONIC_VPSUBB},
        [STEP_AND_NOT] = {ZYDIS_MNEMONIC_VPANDN, ZYDIS_MNEMONIC_VPANDNQ},
        [STEP_GREATER] = {ZYDIS_MNEMONIC_VPCMPGTB, ZYDIS_MNEMONIC_VPCMPGTB},
        [STEP_SHIFT] = {ZYDIS_MNEMONIC_VPSRLW, ZYDIS_MNEMONIC_VPSRLW}};
    Allocator *allocator = emitter->allocator;
    const bool swapped = step->code <= STEP_EQUAL && allocator->locations[step->in[0]].slot == NO_REGISTER &&
                         allocator->locations[step->in[1]].slot != NO_REGISTER;
    const Value first = step->in[swapped];
    const Value second = step->in[!swapped];
    registers_load(allocator, first);
    if (second) {
        registers_reach(allocator, second);
    }
    const uint32_t result = registers_result(allocator, 0);
    const bool by_mask = has_masks(emitter) && (step->code == STEP_EQUAL || step->code == STEP_GREATER);
    for (uint32_t part = parts_of(emitter, (Value)allocator->now); part-- > 0;) {
        X86_AS(emitter->out, mnemonics[step->code][has_masks(emitter)],
               by_mask ? K(2) : host_wide(emitter->host, result, part), part_of(emitter, first, part),
               second ? part_of(emitter, second, part) : x86_number(1));
    }
    if (by_mask) {
        X86(emitter->out, VPMOVM2B, host_wide(emitter->host, result, 0), K(2));
    }
}

static void emit_blend(const Emitter *emitter, const Step *step) {
    const Value *in = step->in;
    registers_load(emitter->allocator, in[0]);
    registers_load(emitter->allocator, in[2]);
    registers_reach(emitter->allocator, in[1]);
    const uint32_t result = registers_result(emitter->allocator, 0);
    if (has_masks(emitter)) {
        X86(emitter->out, VPMOVB2M, K(2), part_of(emitter, in[0], 0));
        X86(emitter->out, VPBLENDMB, host_wide(emitter->host, result, 0), K(2), part_of(emitter, in[2], 0),
            part_of(emitter, in[1], 0));
        return;
    }
    for (uint32_t part = emitter->host->parts; part-- > 0;) {
        X86(emitter->out, VPBLENDVB, host_wide(emitter->host, result, part), part_of(emitter, in[2], part),
            part_of(emitter, in[1], part), part_of(emitter, in[0], part));
    }
}

static Operand plus_index(const Emitter *emitter, Operand memory, Value index, uint32_t scale) {
    return index ? x86_indexed(memory, ZYDIS_REGISTER_RAX + registers_load(emitter->allocator, index), scale)
                 : memory;
}

static void emit_spread(const Emitter *emitter, const Step *step) {
    const Step *source = &emitter->block->steps[step->in[0]];
    if (source->kind == KIND_CONSTANT) {
        registers_leave_in(emitter->allocator, host_constant(emitter->host, (uint8_t)source->number));
        return;
    }
    const Operand four = plus_index(emitter, HOST_TABLE(4, spread), step->in[0], 4);
    X86(emitter->out, VPBROADCASTD, host_wide(emitter->host, registers_result(emitter->allocator, 0), 0),
        four);
}

static void emit_address(const Emitter *emitter, const Step *step) {
    X86(emitter->out, MOV, x86_dword(RAX), registers_scalar(emitter->allocator, step->in[1], 4));
    X86(emitter->out, SHL, x86_dword(RAX), x86_number(8));
    for (size_t i = 0; i < COUNT_OF(step->in); i += 2) {
        const Operand term = registers_scalar(emitter->allocator, step->in[i], 4);
        if (term.kind != OPERAND_NUMBER || term.number != 0) {
            X86(emitter->out, ADD, x86_dword(RAX), term);
        }
    }
    X86(emitter->out, MOVZX, x86_dword(registers_result(emitter->allocator, 0)),
        x86_register(ZYDIS_REGISTER_AX));
}

// With an index, it is good until rax changes.
static Operand reach_row(const Emitter *emitter, const Step *step) {
    const Operand row =
        x86_memory(1, ZYDIS_REGISTER_RAX + HOST_ROWS, (step->number - ROW_BIAS) * LANES_LIMIT);
    if (!step->in[0]) {
        return row;
    }
    X86(emitter->out, RORX, x86_dword(RAX), x86_dword(registers_load(emitter->allocator, step->in[0])),
        x86_number(32 - __builtin_ctz(LANES_LIMIT)));
    return x86_indexed(row, ZYDIS_REGISTER_RAX, 1);
}

static void emit_row(const Emitter *emitter, const Step *step) {
    const Operand row = reach_row(emitter, step);
    if (!step->in[0]) {
        registers_leave_in(emitter->allocator, row);
        return;
    }
    const uint32_t result = registers_result(emitter->allocator, 0);
    for (uint32_t part = 0; part < emitter->host->parts; part++) {
        host_move(emitter->host, emitter->out, host_wide(emitter->host, result, part),
                  host_part(emitter->host, row, part));
    }
}

static void emit_leader(const Emitter *emitter, Operand vector) {
    X86_AS(emitter->out, vector.index ? ZYDIS_MNEMONIC_ADD : ZYDIS_MNEMONIC_MOV, x86_dword(RAX),
           host_field(emitter->host, 4, FIELD_LEADER, 0));
    X86(emitter->out, MOVZX, x86_dword(registers_result(emitter->allocator, 0)),
        x86_indexed(vector, ZYDIS_REGISTER_RAX, 1));
}

static Operand rom_page(const Emitter *emitter, int32_t window) {
    return host_field(emitter->host, 8, FIELD_PAGES, (size_t)window * sizeof(void *));
}

static void emit_rom(const Emitter *emitter, const Step *step) {
    X86(emitter->out, MOV, x86_qword(RAX), rom_page(emitter, step->extra));
    const Operand byte = plus_index(
        emitter, x86_memory(1, ZYDIS_REGISTER_RAX, step->number - step->extra * PRG_PAGE), step->in[0], 1);
    X86(emitter->out, MOVZX, x86_dword(registers_result(emitter->allocator, 0)), byte);
}

// Loads the values that have been left in the memory which this step may overwrite.
static void rescue_overwritten(const Emitter *emitter, const Step *step) {
    for (Value value = 1; value < (Value)emitter->allocator->now; value++) {
        const Step *load = &emitter->block->steps[value];
        const bool same = load->number == step->number;
        const bool in_rows = step->code == STEP_CALL || (step->code == STEP_STORE && (same || step->in[0]));
        const bool in_field =
            step->code == STEP_CALL ? load->number == FIELD_DATA : step->code == STEP_PUT && same;
        if (load->code == STEP_ROW ? in_rows : load->code == STEP_FIELD && in_field) {
            registers_rescue(emitter->allocator, value);
        }
    }
}

static void emit_touch(const Emitter *emitter, const Step *step) {
    for (const Step *earlier = emitter->block->steps; earlier < step; earlier++) {
        if (earlier->code == STEP_STORE && earlier->number == step->number && earlier->in[0] == step->in[0]) {
            return;
        }
    }
    const Host *host = emitter->host;
    const Operand flags = x86_memory(1, ZYDIS_REGISTER_RAX + HOST_ROWS, host->touched + step->number);
    X86(emitter->out, MOV, plus_index(emitter, flags, step->in[0], 1), x86_number(1));
    if (step->extra) {
        X86(emitter->out, MOV, x86_dword(RAX), x86_number(step->number));
        if (step->in[0]) {
            X86(emitter->out, ADD, x86_dword(RAX), registers_scalar(emitter->allocator, step->in[0], 4));
        }
        X86(emitter->out, SHR, x86_dword(RAX), x86_number(__builtin_ctz(BATCH_STRETCH)));
        X86(emitter->out, MOV,
            x86_indexed(x86_memory(1, ZYDIS_REGISTER_RAX + HOST_ROWS, host->stretches), ZYDIS_REGISTER_RAX,
                        1),
            x86_number(1));
    }
}

static void emit_store(const Emitter *emitter, const Step *step) {
    const Host *host = emitter->host;
    rescue_overwritten(emitter, step);
    registers_load(emitter->allocator, step->in[1]);
    const Operand blended = host_wide(host, registers_spare_wide(emitter->allocator), 0);
    const Operand row = reach_row(emitter, step);
    for (uint32_t part = 0; part < host->parts; part++) {
        const Operand target = host_part(host, row, part);
        if (has_masks(emitter)) {
            X86(emitter->out, VPBLENDMB, blended, K(1), part_of(emitter, step->in[1], part), target);
        } else {
            X86(emitter->out, VPBLENDVB, blended, part_of(emitter, step->in[1], part), target,
                host_wide(host, WIDE_IDLE, part));
        }
        host_move(host, emitter->out, target, blended);
    }
    emit_touch(emitter, step);
}

static void emit_put(const Emitter *emitter, const Step *step) {
    const Host *host = emitter->host;
    rescue_overwritten(emitter, step);
    registers_load(emitter->allocator, step->in[1]);
    for (uint32_t part = 0; part < host->parts; part++) {
        host_move(host, emitter->out, host_part(host, host_field(host, 0, (Field)step->number, 0), part),
                  part_of(emitter, step->in[1], part));
    }
}

// Puts in rax the lanes in which a vector is zero, or has its top bit set. A uniform one may fill only eax.
static void find_lanes(const Emitter *emitter, Value value, bool zero, uint32_t parts) {
    registers_load(emitter->allocator, value);
    if (has_masks(emitter)) {
        const Operand vector = part_of(emitter, value, 0);
        X86_AS(emitter->out, zero ? ZYDIS_MNEMONIC_VPTESTNMB : ZYDIS_MNEMONIC_VPMOVB2M, K(2), vector,
               zero ? vector : (Operand){0});
        X86(emitter->out, KMOVQ, x86_qword(RAX), K(2));
        return;
    }
    const Operand equal =
        zero ? host_wide(emitter->host, registers_spare_wide(emitter->allocator), 0) : (Operand){0};
    for (uint32_t part = 0; part < parts; part++) {
        if (zero) {
            X86(emitter->out, VPCMPEQB, equal, part_of(emitter, value, part),
                host_constant(emitter->host, 0));
        }
        X86(emitter->out, VPMOVMSKB, x86_dword(RAX + part), zero ? equal : part_of(emitter, value, part));
    }
    if (parts > 1) {
        X86(emitter->out, SHL, x86_qword(RCX), x86_number(32));
        X86(emitter->out, OR, x86_qword(RAX), x86_qword(RCX));
    }
}

static void emit_negative(const Emitter *emitter, const Step *step) {
    if (step->in[1]) {
        find_lanes(emitter, step->in[1], false, emitter->host->parts);
        X86(emitter->out, MOV, x86_qword(HOST_NEGATIVE), x86_qword(RAX));
    } else {
        X86(emitter->out, XOR, x86_dword(HOST_NEGATIVE), x86_dword(HOST_NEGATIVE));
    }
}

static void emit_spend(const Emitter *emitter, const Step *step) {
    if (step->number != 0) {
        X86(emitter->out, SUB, x86_dword(HOST_LEFT), x86_number(step->number));
    }
    if (step->extra != 0) {
        X86(emitter->out, ADD, x86_dword(HOST_EXECUTED), x86_number(step->extra));
    }
}

static void emit_cross(const Emitter *emitter, const Step *step) {
    const Operand second = registers_scalar(emitter->allocator, step->in[1], 1);
    X86(emitter->out, MOV, x86_dword(RAX), registers_scalar(emitter->allocator, step->in[0], 4));
    X86(emitter->out, ADD, x86_byte(RAX), second);
    X86(emitter->out, SBB, x86_dword(HOST_LEFT), x86_number(0));
}

static void emit_call(const Emitter *emitter, const Step *step) {
    registers_spill_others(emitter->allocator);
    X86(emitter->out, MOV, x86_dword(RSI), registers_scalar(emitter->allocator, step->in[0], 4));
    X86(emitter->out, MOV, x86_dword(RDX), registers_scalar(emitter->allocator, step->in[1], 4));
    X86(emitter->out, MOV, x86_dword(RCX), x86_number(step->extra));
    x86_jump(emitter->out, ZYDIS_MNEMONIC_CALL, emitter->host->helpers[step->number]);
}

static void exit_if(const Emitter *emitter, const Step *step, ZydisMnemonic jump) {
    emitter->write_exit(emitter->context, step->exit, jump);
}

static void compare_and_exit(const Emitter *emitter, const Step *step, Operand operand, int32_t number,
                             ZydisMnemonic jump) {
    X86(emitter->out, CMP, operand, x86_number(number));
    exit_if(emitter, step, jump);
}

static void emit_check(const Emitter *emitter, const Step *step) {
    compare_and_exit(emitter, step, x86_dword(HOST_LEFT), step->number, ZYDIS_MNEMONIC_JLE);
    if (step->extra) {
        compare_and_exit(emitter, step, host_field(emitter->host, 1, FIELD_REMAPPED, 0), 0,
                         ZYDIS_MNEMONIC_JNZ);
    } else {
        compare_and_exit(emitter, step, x86_dword(HOST_ROOM), emitter->block->exits[step->exit].pc,
                         ZYDIS_MNEMONIC_JLE);
    }
}

static void emit_guard_zero(const Emitter *emitter, const Step *step) {
    const Host *host = emitter->host;
    const Value value = step->in[0];
    registers_load(emitter->allocator, value);
    if (has_masks(emitter)) {
        X86(emitter->out, VPTESTMB, K(2), part_of(emitter, value, 0), part_of(emitter, value, 0));
        X86(emitter->out, KTESTQ, K(2), K(3));
    } else {
        const uint32_t spare = registers_spare_wide(emitter->allocator);
        for (uint32_t part = 0; part < host->parts; part++) {
            X86(emitter->out, VPANDN, host_wide(host, spare, part), host_wide(host, WIDE_IDLE, part),
                part_of(emitter, value, part));
        }
        X86(emitter->out, VPOR, host_wide(host, spare, 0), host_wide(host, spare, 0),
            host_wide(host, spare, 1));
        X86(emitter->out, VPTEST, host_wide(host, spare, 0), host_wide(host, spare, 0));
    }
    exit_if(emitter, step, ZYDIS_MNEMONIC_JNZ);
}

static void emit_guard_range(const Emitter *emitter, const Step *step) {
    const uint32_t number = registers_load(emitter->allocator, step->in[0]);
    if (step->number != 0) {
        X86(emitter->out, LEA, x86_dword(RAX), x86_memory(8, ZYDIS_REGISTER_RAX + number, -step->number));
    }
    compare_and_exit(emitter, step, x86_dword(step->number != 0 ? RAX : number), step->extra,
                     ZYDIS_MNEMONIC_JNB);
}

static void emit_branch(const Emitter *emitter, const Step *step) {
    const Value flag = step->in[0];
    const bool zero = step->number & BRANCH_IF_ZERO;
    const bool inverted = step->number & BRANCH_INVERTED;
    if (block_is_scalar(emitter->block, flag)) {
        const Operand byte = registers_scalar(emitter->allocator, flag, 1);
        X86(emitter->out, TEST, byte, byte);
        exit_if(emitter, step,
                zero ? (inverted ? ZYDIS_MNEMONIC_JNZ : ZYDIS_MNEMONIC_JZ)
                     : (inverted ? ZYDIS_MNEMONIC_JNS : ZYDIS_MNEMONIC_JS));
        return;
    }
    if (emitter->block->steps[flag].kind == KIND_UNIFORM && !(step->number & BRANCH_OR_NEGATIVE)) {
        find_lanes(emitter, flag, zero, 1);
        X86(emitter->out, TEST, x86_dword(RAX), x86_dword(RAX));
        exit_if(emitter, step, inverted ? ZYDIS_MNEMONIC_JZ : ZYDIS_MNEMONIC_JNZ);
        return;
    }
    find_lanes(emitter, flag, zero, emitter->host->parts);
    if (step->number & BRANCH_OR_NEGATIVE) {
        X86(emitter->out, OR, x86_qword(RAX), x86_qword(HOST_NEGATIVE));
    }
    // This leaves the lanes that stay in rax, for STEP_KEEP_STAYING.
    const Operand lanes = host_field(emitter->host, 8, FIELD_LANES, 0);
    if (inverted) {
        X86(emitter->out, AND, x86_qword(RAX), lanes);
    } else {
        X86(emitter->out, ANDN, x86_qword(RAX), x86_qword(RAX), lanes);
    }
    exit_if(emitter, step, ZYDIS_MNEMONIC_JZ);
    X86(emitter->out, CMP, x86_qword(RAX), lanes);
    emitter->write_exit(emitter->context, step->exit + 1U, ZYDIS_MNEMONIC_JNZ);
}

static void settle(Emitter *emitter, const Step *step) {
    if (step->code == STEP_CALL) {
        rescue_overwritten(emitter, step);
    }
    registers_settle(emitter->allocator);
    if (emitter->room_stack && step->homes[HOME_STACK] != emitter->room_stack) {
        host_find_room(emitter->host, emitter->out);
    }
    emitter->room_stack = step->homes[HOME_STACK];
}

static void emit_step(const Emitter *emitter, const Step *step) {
    const Host *host = emitter->host;
    switch (step->code) {
    case STEP_CONSTANT:
    case STEP_HOME:
        break;
    case STEP_SPREAD:
        emit_spread(emitter, step);
        break;
    case STEP_BLEND:
        emit_blend(emitter, step);
        break;
    case STEP_ADDRESS:
        emit_address(emitter, step);
        break;
    case STEP_ROW:
        emit_row(emitter, step);
        break;
    case STEP_FIELD:
        registers_leave_in(emitter->allocator, host_field(host, 0, (Field)step->number, 0));
        break;
    case STEP_LEADER_ROW:
        emit_leader(emitter, reach_row(emitter, step));
        break;
    case STEP_LEADER_FIELD:
        emit_leader(emitter, host_field(host, 1, (Field)step->number, 0));
        break;
    case STEP_ROM:
        emit_rom(emitter, step);
        break;
    case STEP_STORE:
        emit_store(emitter, step);
        break;
    case STEP_PUT:
        emit_put(emitter, step);
        break;
    case STEP_NEGATIVE:
        emit_negative(emitter, step);
        break;
    case STEP_SPEND:
        emit_spend(emitter, step);
        break;
    case STEP_CROSS:
        emit_cross(emitter, step);
        break;
    case STEP_KEEP_STAYING:
        X86(emitter->out, MOV, host_field(host, 8, FIELD_HANDOVER, offsetof(Handover, staying)),
            x86_qword(RAX));
        break;
    case STEP_CALL:
        emit_call(emitter, step);
        break;
    case STEP_CHECK:
        emit_check(emitter, step);
        break;
    case STEP_GUARD_ZERO:
        emit_guard_zero(emitter, step);
        break;
    case STEP_GUARD_RANGE:
        emit_guard_range(emitter, step);
        break;
    case STEP_GUARD_ROM:
        compare_and_exit(emitter, step, rom_page(emitter, step->number), 0, ZYDIS_MNEMONIC_JZ);
        break;
    case STEP_GUARD_FIELD:
        compare_and_exit(
            emitter, step,
            host_field(host, 4, (Field)step->number, (size_t)emitter->block->steps[step->in[0]].number),
            step->extra, ZYDIS_MNEMONIC_JNZ);
        break;
    case STEP_BRANCH:
        emit_branch(emitter, step);
        break;
    case STEP_JUMP:
        exit_if(emitter, step, ZYDIS_MNEMONIC_JMP);
        break;
    case STEP_DISPATCH:
        X86(emitter->out, MOV, x86_dword(RAX), registers_scalar(emitter->allocator, step->in[0], 4));
        host_dispatch(emitter->out);
        break;
    default:
        (step->kind == KIND_SCALAR ? emit_scalar : emit_vector)(emitter, step);
    }
}

void emit_block(Allocator *allocator, ExitWriter *write_exit, void *context) {
    Emitter emitter = {
        allocator, allocator->host, allocator->block, allocator->assembler, write_exit, context, 0};
    registers_begin(allocator);
    for (allocator->now = 1; allocator->now < allocator->block->count; allocator->now++) {
        const Step *step = &allocator->block->steps[allocator->now];
        allocator->pinned = 0;
        if (step->code >= STEP_CALL) {
            settle(&emitter, step);
        }
        if (allocator->locations[allocator->now].last_use != 0) {
            emit_step(&emitter, step);
        }
    }
}
