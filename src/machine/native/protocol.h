// What the host and the agent inside a program share: a mailbox, then a picture or a file, then a Batch.
//
// A state's rows hold whole pages of the program's memory: those that have names, and those that a survey saw
// it write. The top of its stack follows, and then a sorted list of the other lines that differ from
// power-on.
#pragma once

#include "machine/native/order.h"
#include "machine/worker_process.h"

// It is defined beside the launcher, so that whatever starts one also links it.
extern const char native_worker_role[];

enum {
    NATIVE_RUN_LIMIT = 1024,
    NATIVE_LINE = 64,
    NATIVE_SURVEY_LIMIT = 4096,
    NATIVE_OUTPUT_SIZE = 16 << 20,
};

// The same in every process, as all addresses are: states hold pointers.
#define NATIVE_STACK_TOP UINT64_C(0x20007F000000)

// What the program would get from outside. It lies at the top of the stack, so it is part of a state.
typedef struct {
    uint64_t stack_pointer;
    uint64_t own_stack; // below this, the stack holds only the agent's leftovers
    uint64_t clock;     // in nanoseconds
    uint64_t frame_began;
    uint64_t random;
    Input held;
    uint32_t frames;
    uint32_t spare_lines;
    uint32_t clock_reads; // in this frame
    bool stopped;
} NativeWorld;

typedef struct {
    uint64_t address;
    uint8_t bytes[NATIVE_LINE];
} SpareLine;

// Pages in a row.
typedef struct {
    uint64_t address;
    uint32_t size;
    uint32_t written; // how many of the pages the survey saw written
    uint32_t row;
} NativeRun;

typedef struct {
    NativeRun runs[NATIVE_RUN_LIMIT]; // ascending
    uint32_t run_count;
    uint64_t bias; // from an address in the file to that in memory
    uint64_t heap_end;
    uint32_t stack_size;
    uint32_t stack_row;
    uint32_t spare_row;
    uint32_t size;
} NativeLayout;

static inline uint32_t native_world_row(const NativeLayout *layout) {
    return layout->spare_row - (uint32_t)sizeof(NativeWorld);
}

enum {
    REQUEST_SURVEY = REQUEST_OWN, // plays `survey`, and fills `layout` from all that it has played
    REQUEST_FIRST_STATE,          // fills the batch
    REQUEST_READ_LINE,            // fills `line` as it is at power-on or, in plain play, now
    REQUEST_SAVE,                 // has the program write its recording to the output
};

typedef struct {
    WorkerCall call;
    uint32_t lanes;
    bool plain;          // it never goes back, so writes need not be tracked
    uint32_t skip_limit; // only the skips among this many hooks are in force
    bool drawing;
    uint32_t width;
    uint32_t height;
    uint32_t output_size;
    SpareLine line;
    Input survey[NATIVE_SURVEY_LIMIT];
    uint32_t survey_count;
    NativeLayout layout;
    NativeOrder order;
} NativeMailbox;

enum {
    NATIVE_OUTPUT_OFFSET = (sizeof(NativeMailbox) / SHARED_ALIGNMENT + 1) * SHARED_ALIGNMENT,
    NATIVE_BATCH_OFFSET = NATIVE_OUTPUT_OFFSET + NATIVE_OUTPUT_SIZE,
};
