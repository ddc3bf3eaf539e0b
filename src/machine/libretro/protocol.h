// What the host and its worker process share: a mailbox, then a picture, then a Batch.
//
// A state's rows hold the RAM areas, then a StateHeader, then what the core saved.
#pragma once

#include "machine/libretro/setup.h"
#include "machine/worker_process.h"

// It is defined beside the worker, so that whatever starts one also links it.
extern const char libretro_worker_role[];

enum {
    CORE_AREA_LIMIT = 16,
    CORE_PICTURE_SIDE = 2048,
    CORE_BOOT_LIMIT = 1000, // the frames that a core may run before it can save
    CORE_STATE_LIMIT = 1 << 28,
    ROW_BLOCK = 64,
};

typedef struct {
    char name[16];
    uint32_t address;
    uint32_t size;
    uint32_t row;
    RamSource source;
    uint32_t offset;
} CoreArea;

// The same for every process of one setup.
typedef struct {
    CoreArea areas[CORE_AREA_LIMIT];
    uint32_t area_count;
    uint32_t header_row;
    uint32_t first_length; // of the first state that the core could save
    uint32_t size;         // of a whole state, in rows
    uint32_t width;
    uint32_t height;
    double frames_per_second;
    bool always_reloads; // even in plain play, by habit or by order
    bool incomplete;     // the core says that its states leave things out
    bool single_session; // or that they are good only in the process that saved them
} CoreLayout;

typedef enum {
    STATE_BOOTING, // nothing is saved yet: `length` Inputs lead here from power-on
    STATE_SAVED,   // `length` bytes from the core
    STATE_LIVE,    // it exists only in the worker, which has run `length` frames
} StateKind;

// Zeroed at power-on.
typedef struct {
    Input held; // in the frame before
    uint32_t kind;
    uint32_t length;
} StateHeader;

enum {
    REQUEST_MEASURE = REQUEST_OWN, // fills `layout`
    REQUEST_POWER_ON,              // writes the first state to lane 0
    REQUEST_PEEK,                  // in `lane`
};

// What lies at an address outside the areas.
typedef struct {
    uint32_t address;
    enum { PEEK_NOTHING, PEEK_CHANGING, PEEK_CONSTANT, PEEK_MIRROR } kind;
    uint32_t value; // the byte, or for a mirror its row
} CorePeek;

// A LibretroSetup without its pointers.
typedef struct {
    char core[4096];
    char rom[4096];
    char firmware[4096];
    char system[16];
    char options[16384];
    uint16_t key_codes[LIBRETRO_KEY_LIMIT];
    uint64_t state_size;
    double timeout;
    bool always_reload;
    bool seen; // picture and sound are on; fixed for the life of a process
} CoreOrder;

bool core_order_fill(CoreOrder *order, const LibretroSetup *setup, Error *error);

typedef struct {
    WorkerCall call;
    uint32_t lanes;
    uint32_t lane;
    bool straight;
    bool drawing;
    uint32_t width;
    uint32_t height;
    CorePeek peek;
    CoreLayout layout;
    CoreOrder order;
} Mailbox;

enum {
    PICTURE_OFFSET = SHARED_ALIGNMENT,
    BATCH_OFFSET = PICTURE_OFFSET + CORE_PICTURE_SIDE * CORE_PICTURE_SIDE * sizeof(uint32_t),
};
