// Writes the x86-64 code that a hooked function jumps to.
#include <Zydis/Zydis.h>
#include <stdio.h>

#include "machine/native/program_internal.h"

// The worker puts a jump this long over a function's first instructions.
enum { JUMP_SIZE = 5 };

typedef struct {
    uint8_t *code;
    uint32_t size;
    int64_t address;
} Stub;

static void emit(Stub *stub, const void *bytes, uint32_t size) {
    memcpy(stub->code + stub->size, bytes, size);
    stub->size += size;
}

// An instruction that ends with the distance to `target`.
static void emit_relative(Stub *stub, const char *opcode, int64_t target) {
    emit(stub, opcode, (uint32_t)strlen(opcode));
    const int32_t distance = (int32_t)(target - (stub->address + stub->size + (int64_t)sizeof distance));
    emit(stub, &distance, sizeof distance);
}

static void emit_result(Stub *stub, HookResult result) {
    if (result.size == 0) {
        emit(stub, "\x48\xC7\xC0", 3); // mov rax, number
        emit(stub, &result.number, sizeof result.number);
    } else {
        emit_relative(stub,
                      result.size == 1   ? "\x0F\xB6\x05"
                      : result.size == 2 ? "\x0F\xB7\x05"
                                         : "\x8B\x05",
                      result.address); // movzx or mov eax, [variable]
    }
    emit(stub, "\xC3", 1); // ret
}

// Copies the instructions that the jump will cover, and then goes on in the function.
static bool emit_beginning(Stub *stub, const NativeProgram *program, const ProgramEntry *function) {
    const uint8_t *code = program_bytes(program, function->address, function->size);
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    const int32_t shift = (int32_t)(function->address - (stub->address + stub->size));
    uint32_t moved = 0;
    ZydisDecodedInstruction instruction;
    for (uint32_t at = 0; code && at < function->size; at += instruction.length) {
        if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, code + at, function->size - at,
                                                      &instruction))) {
            break;
        }
        const bool branches = instruction.raw.imm[0].is_relative;
        const int64_t target = at + instruction.length + instruction.raw.imm[0].value.s;
        if (at >= JUMP_SIZE) {
            if (branches && target >= 0 && target < moved && instruction.mnemonic != ZYDIS_MNEMONIC_CALL) {
                return false; // a loop that would land in the jump
            }
            continue;
        }
        uint8_t *copy = stub->code + stub->size;
        emit(stub, code + at, instruction.length);
        moved += instruction.length;
        if (instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE) {
            if (branches && instruction.raw.imm[0].size != 32) {
                return false;
            }
            uint8_t *field = copy + (branches ? instruction.raw.imm[0].offset : instruction.raw.disp.offset);
            const int64_t distance = branches ? instruction.raw.imm[0].value.s : instruction.raw.disp.value;
            memcpy(field, &(int32_t){(int32_t)(distance + shift)}, sizeof(int32_t));
        }
    }
    emit_relative(stub, "\xE9", function->address + moved); // jmp
    return moved >= JUMP_SIZE;
}

static bool add_hook(const NativeProgram *program, NativeOrder *order, const ProgramEntry *entry,
                     HookKind kind, HookResult result, Error *error) {
    for (uint32_t i = 0; i < order->hook_count; i++) {
        if (order->hooks[i].address == entry->address) {
            return kind == HOOK_THREAD || FAIL(error, "'%s' is named twice; keep one", entry->name);
        }
    }
    if (order->hook_count == NATIVE_HOOK_LIMIT) {
        return FAIL(error, "more than %d functions are named", NATIVE_HOOK_LIMIT);
    }
    if (entry->size < JUMP_SIZE) {
        return kind == HOOK_SKIP ||
               FAIL(error, "'%s' is too short to be hooked; name another function", entry->name);
    }
    NativeHook *hook = &order->hooks[order->hook_count];
    *hook = (NativeHook){.kind = kind, .address = entry->address, .imported = entry->kind == ENTRY_IMPORT};
    snprintf(hook->name, sizeof hook->name, "%s", entry->name);
    Stub stub = {hook->code, 0, native_stub_address(order, order->hook_count++)};
    if (kind == HOOK_SKIP || kind == HOOK_REPLACE) {
        emit_result(&stub, result);
    } else if (kind != HOOK_FRAME) {
        emit_relative(&stub, "\xFF\x25", stub.address + STUB_HANDLER); // jmp [handler]
    } else {
        emit_relative(&stub, "\xFF\x15", stub.address + STUB_HANDLER); // call [handler]
        if (hook->imported) {
            emit_relative(&stub, "\xFF\x25", stub.address + STUB_ORIGINAL);
        } else if (!emit_beginning(&stub, program, entry)) {
            return FAIL(
                error,
                "'%s' begins with a short jump or a loop, so it cannot end a frame; name another function",
                entry->name);
        }
    }
    return true;
}

// A name may stand for several things: static functions of different files, or two pointers to one import.
bool program_add_hook(const NativeProgram *program, NativeOrder *order, const char *name, HookKind kind,
                      HookResult result, Error *error) {
    bool found = false;
    for (const ProgramEntry *entry = program->entries; entry < program->entries + program->count; entry++) {
        if (entry->kind != ENTRY_VARIABLE && strcmp(entry->name, name) == 0) {
            found = true;
            if (!add_hook(program, order, entry, kind, result, error)) {
                return false;
            }
        }
    }
    return found || program_lacks(program, name, error);
}

bool program_refuse_threads(const NativeProgram *program, NativeOrder *order, Error *error) {
    // By their beginnings. The last is std::thread's.
    static const char *const starters[] = {"pthread_create", "thrd_create",  "SDL_CreateThread",
                                           "SDL_AddTimer",   "SDL_SetTimer", "_ZNSt6thread15_M_start_thread"};
    bool ok = true;
    for (const ProgramEntry *entry = program->entries; entry < program->entries + program->count; entry++) {
        for (size_t i = 0; ok && entry->kind == ENTRY_IMPORT && i < COUNT_OF(starters); i++) {
            ok = strncmp(entry->name, starters[i], strlen(starters[i])) != 0 ||
                 add_hook(program, order, entry, HOOK_THREAD, (HookResult){0}, error);
        }
    }
    return ok;
}
