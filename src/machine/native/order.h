// All that decides how a native program runs, besides the inputs. It holds no pointers, so that it can be
// handed to a worker process as it is. Addresses are those of the program's file, as nm shows them.
#pragma once

#include <stdbool.h>

#include "base/input.h"

enum {
    NATIVE_PAGE = 4096,
    NATIVE_NAME_SIZE = 96,
    NATIVE_HOOK_LIMIT = 256,
    NATIVE_ACTION_LIMIT = 64,
    NATIVE_ARGUMENT_LIMIT = 64,
    NATIVE_SPAN_LIMIT = 4096,
    NATIVE_KEYS_A_BUTTON = 2,
};

// A hooked function jumps to a stub of its own. The stubs lie just below the program.
enum { STUB_CODE_SIZE = 48, STUB_SIZE = 64, STUBS_SIZE = NATIVE_HOOK_LIMIT * STUB_SIZE };
// Behind a stub's code are two pointers, which the worker fills in.
enum { STUB_HANDLER = STUB_CODE_SIZE, STUB_ORIGINAL = STUB_CODE_SIZE + 8 };

typedef enum {
    HOOK_FRAME,   // a call ends the frame, and the function then runs in the next
    HOOK_REPLACE, // it returns a value at once
    HOOK_THREAD,  // it would start a thread
    // These two are in force only once the first frame has ended.
    HOOK_STOP, // a call ends the frame and the run
    HOOK_SKIP, // it returns 0 at once, but not in a replay
} HookKind;

typedef struct {
    char name[NATIVE_NAME_SIZE];
    HookKind kind;
    uint32_t address; // of the function or, if it is imported, of the pointer to it
    bool imported;
    uint8_t code[STUB_CODE_SIZE];
} NativeHook;

typedef enum {
    ACTION_STORE,
    ACTION_COPY,
    ACTION_CALL,
    ACTION_CALL_WITH_ADDRESS,
    ACTION_CALL_WITH_FILE
} ActionKind;

typedef struct {
    ActionKind kind;
    uint32_t target; // a variable or a function
    uint32_t size;   // of the variable: 1 to 8 bytes
    int64_t value;   // a number, the address to copy from, or the argument
} NativeAction;

typedef struct {
    NativeAction items[NATIVE_ACTION_LIMIT];
    uint32_t count;
} NativeActions;

typedef struct {
    char name[NATIVE_NAME_SIZE];                       // empty if this bit is no button
    char keys[NATIVE_KEYS_A_BUTTON][NATIVE_NAME_SIZE]; // as SDL names them; empty if there is none
    NativeAction bits; // with no keys: these bits of a variable are set while it is held
} NativeButton;

typedef struct {
    uint32_t first;
    uint32_t end;
} NativeSpan;

typedef struct {
    char path[4096]; // absolute
    char arguments[NATIVE_ARGUMENT_LIMIT][256];
    uint32_t argument_count;
    uint64_t file_hash;
    NativeSpan image;
    NativeSpan named[NATIVE_SPAN_LIMIT]; // the pages that hold its small variables
    uint32_t named_count;
    NativeHook hooks[NATIVE_HOOK_LIMIT];
    uint32_t hook_count;
    NativeButton buttons[INPUT_BUTTON_BITS];
    NativeActions start; // done when the first frame has ended
    NativeActions save;  // make the program write its own recording
    uint32_t spare;      // bytes of a state for changes that the survey did not foresee
    double frames_per_second;
    double timeout; // the seconds after which a frame counts as hung
} NativeOrder;

static inline int64_t native_stub_address(const NativeOrder *order, uint32_t hook) {
    return (int64_t)order->image.first - STUBS_SIZE + (int64_t)hook * STUB_SIZE;
}
