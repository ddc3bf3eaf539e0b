// A libretro core for tests. Its "ROM" is a list of words, each of which turns on a fault or a feature.
//
//   crash, quit, hang   on Down, while x is 2
//   slow                a frame takes 70 ms
//   latch               acts on the input of the frame before, which it keeps out of RAM
//   chatter             writes to standard output
//   grow, shrink        the state changes size by 1000 bytes with each step to the right
//   late                cannot save or load in its first 5 frames, or as many as MOCK_LATE in the environment
//   says never               cannot save at all forget              leaves a byte out of its state drift
//   saving changes the game pointer             its state is good only in the process that saved it clock
//   plays differently in each process noise               its state holds bytes that differ from save to save
//   incomplete, single  declare those quirks, by the old number and by the new
//   maps, blind         shows its memory through a map, or not at all
//   vast                shows 2 MiB of RAM, and a picture 2049 pixels wide
//   banks               maps 17 bytes, each on its own, at $0, $2, $4 and so on, with MOCK_FRAMES last
//   refuse              does not load, and logs why
//   565, 8888           pixel formats
//
// With MOCK_DOS in the environment it has the name and the habits of DOSBox Pure: it queues key events,
// finishes a frame only when it must, and shows a clock that differs in each process.
#pragma once

#include <libretro-common/libretro.h>

// Addresses in RAM.
enum {
    MOCK_FRAMES,
    MOCK_X, // Right adds the option mock_speed; Left takes 1
    MOCK_PAD1 = 2,
    MOCK_PAD2 = 4,
    MOCK_KEY_POLLED = 6, // Left Shift
    MOCK_KEY_PRESSES,
    MOCK_KEY_RELEASES,
    MOCK_RESETS,
    MOCK_MIXED,
    MOCK_RAM_SIZE = 256,
    MOCK_SAVE_SIZE = 64, // save RAM, which no state holds; its first byte counts presses of A
};

// Addresses in the map.
enum {
    MOCK_RAM = 0x1000,   // mirrored up to $1FFF, but for
    MOCK_HOLE = 0x1800,  // these 256 addresses, which an earlier entry claims
    MOCK_VIDEO = 0x2000, // a MockVideo
    MOCK_BIG = 0x3000,   // big-endian RAM that holds $1234
    MOCK_CLOCK = 0x10046C,
    MOCK_ROM = 0x8000, // byte n is n + 16; $30 bytes at an offset, with address line 4 unconnected
};

typedef struct {
    int32_t process;
    uint8_t x;
    uint8_t enabled; // the answer to GET_AUDIO_VIDEO_ENABLE
} MockVideo;

// What is wrong with the front end's answers; NULL if nothing is.
const char *mock_audit(retro_environment_t environment);
