// The program runs on a stack of its own, and all its registers are on that stack between frames. So to load
// a state, it is enough to write memory.
#include <stdarg.h>
#include <stdio.h>

#include "machine/native/agent/agent.h"

static NativeWorld early_world; // libraries may ask the time before the program starts
NativeWorld *world = &early_world;

static uint64_t agent_stack_pointer;
static bool running;
static bool abandoned;
static const NativeActions *errand; // NULL if a frame is to be played
static Input next_input;

void switch_stacks(uint64_t *saved, uint64_t loaded);
void wait_for_turn(uint64_t own_stack);

// A frame ends just before a function's first instruction, where the compiler may count on any register.
// Those that a call must keep come first, since they can hold the program's variables and so tell states
// apart.
__asm__(
    ".text\n"
    "switch_stacks:\n"
    ".irp r, rbx, rbp, r12, r13, r14, r15\n push %\\r\n .endr\n"
    "mov %rsp, (%rdi)\n mov %rsi, %rsp\n"
    ".irp r, r15, r14, r13, r12, rbp, rbx\n pop %\\r\n .endr\n"
    "ret\n"
    ".globl guest_end_frame\n .hidden guest_end_frame\n"
    "guest_end_frame:\n"
    ".irp r, rbx, rbp, r12, r13, r14, r15, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n push %\\r\n .endr\n"
    "mov %rsp, %rbx\n lea 72(%rsp), %rdi\n and $-16, %rsp\n sub $256, %rsp\n"
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n movaps %xmm\\n, 16*\\n(%rsp)\n .endr\n"
    "call wait_for_turn\n"
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n movaps 16*\\n(%rsp), %xmm\\n\n .endr\n"
    "mov %rbx, %rsp\n"
    ".irp r, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax, r15, r14, r13, r12, rbp, rbx\n pop %\\r\n .endr\n"
    "ret\n");

static uint8_t *variable_at(uint64_t address) {
    return memory_at(address + hooks_bias());
}

static void perform(const NativeActions *actions) {
    for (const NativeAction *action = actions->items; action < actions->items + actions->count; action++) {
        uint8_t *target = variable_at(action->target);
        if (action->kind == ACTION_STORE) {
            memcpy(target, &action->value, action->size);
        } else if (action->kind == ACTION_COPY) {
            memmove(target, variable_at((uint64_t)action->value), action->size);
        } else if (action->kind == ACTION_CALL_WITH_ADDRESS) {
            ((void (*)(void *))target)(variable_at((uint64_t)action->value));
        } else {
            ((void (*)(int64_t))target)(action->kind == ACTION_CALL ? action->value : (int64_t) "recording");
        }
    }
}

// A program may clear a variable once it has seen it, so those of held buttons are set in every frame.
static void press(Input input) {
    const Input before = world->held;
    world->held = input;
    for (Input left = before & ~input, held = 0; held < 2; left = input, held++) {
        FOR_EACH_LANE(bit, left) {
            const NativeAction *bits = &mailbox->order.buttons[bit].bits;
            uint8_t *variable = variable_at(bits->target);
            for (uint32_t i = 0; i < bits->size; i++) {
                const uint8_t mask = (uint8_t)(bits->value >> 8 * i);
                variable[i] = held ? variable[i] | mask : variable[i] & (uint8_t)~mask;
            }
            if (bits->size == 0 && (before ^ input) >> bit & 1) {
                sdl_press(bit, held);
            }
        }
    }
}

void wait_for_turn(uint64_t own_stack) {
    if (errand) {
        guest_abandon("a function that the profile calls went on to end a frame");
    }
    world->own_stack = own_stack;
    for (;;) {
        switch_stacks(&world->stack_pointer, agent_stack_pointer);
        if (!errand) {
            break;
        }
        perform(errand);
    }
    outside_begin_frame();
    press(next_input);
}

void guest_stop(void) {
    world->stopped = true;
    guest_end_frame();
}

void guest_abandon(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(mailbox->call.error.text, sizeof mailbox->call.error.text, format, arguments);
    va_end(arguments);
    abandoned = true;
    switch_stacks(&(uint64_t){0}, agent_stack_pointer);
    __builtin_unreachable();
}

static bool resume(const NativeActions *actions) {
    errand = actions;
    abandoned = false;
    running = true;
    switch_stacks(&agent_stack_pointer, world->stack_pointer);
    running = false;
    return !abandoned;
}

bool guest_boot(void (*entry)(void)) {
    enum { SAVED_REGISTERS = 6 };
    world = (NativeWorld *)memory_at(NATIVE_STACK_TOP - sizeof *world);
    *world = early_world;
    // As if `entry` had been called, with the stack aligned as a call leaves it.
    uint64_t *return_address = (uint64_t *)memory_at(((uint64_t)world & ~UINT64_C(15)) - 16);
    *return_address = (uint64_t)entry;
    world->stack_pointer = (uint64_t)return_address - SAVED_REGISTERS * sizeof(uint64_t);
    return resume(NULL);
}

bool guest_play(Input input) {
    next_input = input & ~(INPUT_RESET | INPUT_POWER);
    world->frames++;
    return world->stopped || resume(NULL);
}

bool guest_perform(const NativeActions *actions) {
    return resume(actions);
}

bool guest_is_running(void) {
    return running;
}
