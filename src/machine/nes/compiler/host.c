#include "machine/nes/compiler/host.h"

#include "base/memory.h"
#include "machine/nes/state.h"

_Static_assert(sizeof(HostTables) % LANES_LIMIT == 0, "the vectors in the tables are aligned");
_Static_assert(HELPER_COUNT <= COUNT_OF(((HostTables *)0)->helpers), "every helper has its place");

static const uint32_t callee_saved[] = {HOST_CPU, HOST_ROWS, HOST_STACK, HOST_EXECUTED, HOST_X, HOST_Y};

static Operand handover(const Host *host, size_t offset) {
    return host_field(host, 4, FIELD_HANDOVER, offset);
}

// Between the Cpu and the registers, one way or the other.
static void transfer(const Host *host, Assembler *assembler, bool saving) {
    for (uint32_t home = 0; home < HOME_X; home++) {
        for (uint32_t part = 0; part < host->parts; part++) {
            const Operand sides[] = {host_wide(host, home, part),
                                     host_part(host, host_field(host, 0, FIELD_A + home, 0), part)};
            host_move(host, assembler, sides[saving], sides[!saving]);
        }
    }
    const Operand pairs[][2] = {{x86_dword(HOST_LEFT), host_field(host, 4, FIELD_LEFT, 0)},
                                {x86_dword(HOST_EXECUTED), host_field(host, 4, FIELD_EXECUTED, 0)},
                                {x86_qword(HOST_NEGATIVE), host_field(host, 8, FIELD_NEGATIVE, 0)}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        X86(assembler, MOV, pairs[i][saving], pairs[i][!saving]);
    }
}

static void save_state(const Host *host, Assembler *assembler) {
    transfer(host, assembler, true);
    X86(assembler, MOV, handover(host, offsetof(Handover, stack)), x86_dword(HOST_STACK));
    X86(assembler, VZEROUPPER, {0});
}

void host_find_room(const Host *host, Assembler *assembler) {
    X86(assembler, IMUL, x86_dword(HOST_ROOM), x86_dword(HOST_STACK), x86_number(-(1 << PLACE_STACK_SHIFT)));
    X86(assembler, ADD, x86_dword(HOST_ROOM), host_field(host, 4, FIELD_NEXT_PLACE, 0));
}

static void load_state(const Host *host, Assembler *assembler) {
    X86(assembler, LEA, x86_qword(HOST_CODE), x86_memory(8, ZYDIS_REGISTER_RIP, 0));
    x86_aim(assembler->at, host->code);
    transfer(host, assembler, false);
    host_find_room(host, assembler);
    if (host->parts == 1) {
        X86(assembler, KMOVQ, x86_register(ZYDIS_REGISTER_K3), host_field(host, 8, FIELD_LANES, 0));
        X86(assembler, KNOTQ, x86_register(ZYDIS_REGISTER_K1), x86_register(ZYDIS_REGISTER_K3));
        return;
    }
    const Operand ones = host_wide(host, WIDE_IDLE, 1);
    X86(assembler, VPCMPEQB, ones, ones, ones);
    for (uint32_t part = 0; part < host->parts; part++) {
        X86(assembler, VPXOR, host_wide(host, WIDE_IDLE, part), ones,
            host_part(host, host_field(host, 0, FIELD_MASK, 0), part));
    }
}

void host_dispatch(Assembler *assembler) {
    X86(assembler, MOV, x86_dword(RCX), x86_indexed(HOST_TABLE(4, entries), ZYDIS_REGISTER_RAX, 4));
    X86(assembler, ADD, x86_qword(RCX), x86_qword(HOST_CODE));
    X86(assembler, JMP, x86_qword(RCX));
}

// At the very start of the code, where an address with no entry leads.
static void write_leave(Host *host, Assembler *assembler) {
    X86(assembler, MOV, handover(host, offsetof(Handover, pc)), x86_dword(RAX));
    X86(assembler, XOR, x86_dword(RAX), x86_dword(RAX));
    host->leave = assembler->at;
    X86(assembler, MOV, handover(host, offsetof(Handover, x)), x86_dword(HOST_X));
    X86(assembler, MOV, handover(host, offsetof(Handover, y)), x86_dword(HOST_Y));
    save_state(host, assembler);
    for (size_t i = COUNT_OF(callee_saved); i-- > 0;) {
        X86(assembler, POP, x86_qword(callee_saved[i]));
    }
    X86(assembler, POP, x86_qword(RCX));
    X86(assembler, RET, {0});
}

static void write_enter(Host *host, const Batch *batch, Assembler *assembler) {
    // The rows' address is too long for an operand.
    const uint8_t *rows = batch_row(batch, ROW_BIAS);
    const uint8_t *rows_word = memcpy(assembler->at, &rows, sizeof rows);
    assembler->at += sizeof rows;
    memcpy(&host->enter, &assembler->at, sizeof host->enter);
    X86(assembler, PUSH, x86_qword(RCX)); // aligns the stack
    for (size_t i = 0; i < COUNT_OF(callee_saved); i++) {
        X86(assembler, PUSH, x86_qword(callee_saved[i]));
    }
    X86(assembler, LEA, x86_qword(HOST_CPU), x86_memory(8, ZYDIS_REGISTER_RDI, host->cpu_bias));
    X86(assembler, MOV, x86_qword(HOST_ROWS), x86_memory(8, ZYDIS_REGISTER_RIP, 0));
    x86_aim(assembler->at, rows_word);
    X86(assembler, MOV, x86_dword(HOST_STACK), handover(host, offsetof(Handover, stack)));
    load_state(host, assembler);
    X86(assembler, MOV, x86_dword(RAX), x86_dword(RSI));
    host_dispatch(assembler);
}

// The helper's numbers are in esi and edx, and the opcode in ecx.
static void write_helper_call(Host *host, Helper helper, Assembler *assembler) {
    host->helpers[helper] = assembler->at;
    host_tables(host)->helpers[helper] = host->target->helpers[helper];
    X86(assembler, MOV, host_field(host, 4, FIELD_LAST, 0), x86_dword(RCX));
    save_state(host, assembler);
    X86(assembler, LEA, x86_qword(RDI), x86_memory(8, ZYDIS_REGISTER_RAX + HOST_CPU, -host->cpu_bias));
    Operand address = HOST_TABLE(8, helpers);
    address.number += (int32_t)(helper * sizeof(HelperCode *));
    X86(assembler, PUSH, x86_qword(RCX));
    X86(assembler, CALL, address);
    X86(assembler, POP, x86_qword(RCX));
    load_state(host, assembler);
    X86(assembler, RET, {0});
}

void host_prepare(Host *host, const CompilerTarget *target, const Batch *batch, Assembler *assembler) {
    *host = (Host){.target = target,
                   .parts = LANES_LIMIT / target->part_lanes,
                   .cpu_bias = target->fields[FIELD_LANES] / LANES_LIMIT * LANES_LIMIT,
                   .touched = (int32_t)(batch->touched - batch_row(batch, ROW_BIAS)),
                   .stretches = (int32_t)(batch->stretches - batch_row(batch, ROW_BIAS)),
                   .code = assembler->at};
    HostTables *tables = host_tables(host);
    for (uint32_t byte = 0; byte <= UINT8_MAX; byte++) {
        memset(tables->constants[byte], (int)byte, LANES_LIMIT);
        tables->spread[byte] = byte * 0x01010101U;
    }
    write_leave(host, assembler);
    write_enter(host, batch, assembler);
    for (Helper helper = 0; helper < HELPER_COUNT; helper++) {
        write_helper_call(host, helper, assembler);
    }
}
