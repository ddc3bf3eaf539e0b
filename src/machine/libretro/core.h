// A libretro core and its game, loaded into this process. A process has one at most, and for good.
#pragma once

#include "base/buffer.h"
#include "machine/libretro/memory_map.h"
#include "machine/libretro/options.h"
#include "machine/libretro/protocol.h"

#define CORE_FUNCTIONS(X)                                                                                    \
    X(api_version)                                                                                           \
    X(set_environment)                                                                                       \
    X(set_video_refresh)                                                                                     \
    X(set_audio_sample)                                                                                      \
    X(set_audio_sample_batch)                                                                                \
    X(set_input_poll)                                                                                        \
    X(set_input_state)                                                                                       \
    X(init)                                                                                                  \
    X(get_system_info)                                                                                       \
    X(get_system_av_info)                                                                                    \
    X(load_game)                                                                                             \
    X(set_controller_port_device)                                                                            \
    X(reset) X(run) X(serialize_size) X(serialize) X(unserialize) X(get_memory_data) X(get_memory_size)

// What some cores are known to do, and do not declare.
typedef struct {
    const char *name; // how its library_name begins
    bool slow_to_size;
    bool needs_no_zeros; // when it loads, it reads only what it wrote
    bool disturbed_by_states;
    bool idles;
    bool runs_ahead;        // a frame goes on, on another thread, after retro_run has returned
    bool queues_keys;       // key events wait for the next frame, in a queue that is in no state
    uint32_t growth;        // its state is packed, and may come to be this many bytes larger than at first
    uint32_t clock_address; // of four bytes that it sets from the time of day as it starts; 0 for none
} CoreHabits;

typedef struct {
#define FIELD(name) __typeof__(retro_##name) *(name);
    CORE_FUNCTIONS(FIELD)
#undef FIELD
    Mailbox *mailbox;
    uint32_t *pixels;
    const LibretroSystem *system;
    struct retro_system_info info;
    struct retro_system_av_info av;
    CoreHabits habits;
    Buffer rom;
    CoreOptions options;
    MemoryMap map;
    uint64_t quirks;
    enum retro_pixel_format pixel_format;
    retro_keyboard_event_t keyboard;
    uint16_t pads[2]; // as RetroPad masks
    uint32_t keys;    // held, as the core was last told
    bool starting;    // it is loading the game, or being reset
    bool repeated;    // the last picture had no data
    uint64_t frames;  // run in this process
    Error complaint;  // the last error that the core logged
} Core;

// `mailbox` and `pixels` must be set, and the rest zeroed.
bool core_load(Core *core, Error *error);

// Tells the core of the keys that go down or up, and returns whether there were any.
bool core_hold_keys(Core *core, Input input);
void core_run(Core *core, Input input);
