#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mock.h"

enum { LATE_FRAMES = 5, BANKS = 17, VAST_WIDTH = 2049, GROWTH = 1000, WIDTH = 4, HEIGHT = 2, PITCH = 8 };

static retro_environment_t environment;
static retro_video_refresh_t refresh;
static retro_audio_sample_t sample;
static retro_audio_sample_batch_t samples;
static retro_input_poll_t poll_input;
static retro_input_state_t input;

static struct {
    uint8_t ram[MOCK_RAM_SIZE];
    MockVideo video;
    uint16_t pad; // the one that it acts on
    uint16_t latch;
    int32_t saver;
    uint32_t noise;
} state;

static uint8_t save_ram[MOCK_SAVE_SIZE];
static uint8_t big[2] = {0x12, 0x34};
static uint8_t rom[64];
static uint8_t vast_ram[2 << 20];
static struct retro_game_info game; // its data is the front end's, which must keep it
static uint8_t forgotten;
static uint32_t frames_here;
static uint32_t saves;
static int speed;
static bool is_dos;
static bool frame_pending;
static uint8_t queued_keys[2]; // presses and releases
static int32_t clock_ticks;

static bool has(const char *word) {
    for (size_t at = 0; at + strlen(word) <= game.size; at++) {
        if (memcmp((const char *)game.data + at, word, strlen(word)) == 0) {
            return true;
        }
    }
    return false;
}

unsigned retro_api_version(void) {
    return RETRO_API_VERSION;
}

void retro_set_environment(retro_environment_t cb) {
    environment = cb;
}

void retro_set_video_refresh(retro_video_refresh_t cb) {
    refresh = cb;
}

void retro_set_audio_sample(retro_audio_sample_t cb) {
    sample = cb;
}

void retro_set_audio_sample_batch(retro_audio_sample_batch_t cb) {
    samples = cb;
}

void retro_set_input_poll(retro_input_poll_t cb) {
    poll_input = cb;
}

void retro_set_input_state(retro_input_state_t cb) {
    input = cb;
}

static void on_key(bool down, unsigned code, uint32_t character, uint16_t modifiers) {
    (void)character, (void)modifiers;
    if (code == RETROK_LSHIFT) {
        (is_dos ? queued_keys : state.ram + MOCK_KEY_PRESSES)[!down]++;
    }
}

static void finish_frame(void) {
    for (size_t i = 0; frame_pending && i < sizeof queued_keys; i++) {
        state.ram[MOCK_KEY_PRESSES + i] += queued_keys[i];
        queued_keys[i] = 0;
    }
    frame_pending = false;
}

void retro_init(void) {
    environment(RETRO_ENVIRONMENT_SET_VARIABLES,
                (struct retro_variable[]){{"mock_speed", "Speed; 1|2|Top"}, {0}});
    environment(RETRO_ENVIRONMENT_SET_KEYBOARD_CALLBACK, &(struct retro_keyboard_callback){on_key});
}

void retro_get_system_info(struct retro_system_info *info) {
    is_dos = getenv("MOCK_DOS");
    *info = (struct retro_system_info){is_dos ? "DOSBox-pure" : "Mock", "1", "mock|nes|sfc|exe",
                                       getenv("MOCK_NEEDS_PATH"), false};
}

void retro_get_system_av_info(struct retro_system_av_info *info) {
    finish_frame();
    if (has("565") || has("8888")) {
        environment(
            RETRO_ENVIRONMENT_SET_PIXEL_FORMAT,
            &(enum retro_pixel_format){has("565") ? RETRO_PIXEL_FORMAT_RGB565 : RETRO_PIXEL_FORMAT_XRGB8888});
    }
    *info = (struct retro_system_av_info){{WIDTH, HEIGHT, WIDTH, HEIGHT, 0}, {50, 44100}};
}

void retro_set_controller_port_device(unsigned port, unsigned device) {
    (void)port, (void)device;
}

static void show_map(void) {
    for (size_t i = 0; i < sizeof rom; i++) {
        rom[i] = (uint8_t)i;
    }
    clock_ticks = getpid();
    struct retro_memory_descriptor entries[] = {
        {RETRO_MEMDESC_VIDEO_RAM, &clock_ticks, .start = MOCK_CLOCK, .len = sizeof clock_ticks},
        {.start = MOCK_HOLE, .select = 0xFF00},
        {RETRO_MEMDESC_BIGENDIAN, big, .start = MOCK_BIG, .len = sizeof big},
        {0, save_ram, .start = MOCK_RAM, .len = sizeof save_ram, .addrspace = "S"},
        {RETRO_MEMDESC_SYSTEM_RAM, state.ram, .start = MOCK_RAM, .select = 0xF000, .len = MOCK_RAM_SIZE},
        {0, state.ram, .start = 0x4000, .len = MOCK_RAM_SIZE},
        {RETRO_MEMDESC_VIDEO_RAM, &state.video, .start = MOCK_VIDEO, .len = sizeof state.video},
        {RETRO_MEMDESC_CONST, rom, .offset = 16, .start = MOCK_ROM, .select = 0x8000, .disconnect = 0x10,
         .len = 0x30},
    };
    environment(RETRO_ENVIRONMENT_SET_MEMORY_MAPS,
                &(struct retro_memory_map){entries, sizeof entries / sizeof *entries});
    memset(entries, 0, sizeof entries);
    __asm__("" : : "r"(entries) : "memory"); // or the compiler would leave that out
}

static void show_banks(void) {
    struct retro_memory_descriptor entries[BANKS];
    for (size_t i = 0; i < BANKS; i++) {
        entries[i] = (struct retro_memory_descriptor){0, state.ram + BANKS - 1 - i, .start = 2 * i, .len = 1};
    }
    environment(RETRO_ENVIRONMENT_SET_MEMORY_MAPS, &(struct retro_memory_map){entries, BANKS});
}

static void declare(void) {
    uint64_t quirks = (has("incomplete") ? RETRO_SERIALIZATION_QUIRK_INCOMPLETE : 0) |
                      (has("single") ? RETRO_SERIALIZATION_QUIRK_SINGLE_SESSION : 0) |
                      (has("late") ? RETRO_SERIALIZATION_QUIRK_MUST_INITIALIZE : 0);
    environment(has("single") ? 87 : 44, &quirks);
    if (has("maps")) {
        show_map();
    }
    if (has("banks")) {
        show_banks();
    }
}

bool retro_load_game(const struct retro_game_info *given) {
    game = *given;
    if (getenv("MOCK_NEEDS_PATH")) {
        game = (struct retro_game_info){.data = ""};
        return access(given->path, R_OK) == 0 && !given->data;
    }
    struct retro_log_callback log;
    environment(RETRO_ENVIRONMENT_GET_LOG_INTERFACE, &log);
    const char *problem = has("refuse") ? "the firmware is missing" : mock_audit(environment);
    if (problem) {
        log.log(RETRO_LOG_ERROR, "%s\n", problem);
        return false;
    }
    struct retro_variable option = {"mock_speed", NULL};
    environment(RETRO_ENVIRONMENT_GET_VARIABLE, &option);
    speed = strcmp(option.value, "Top") == 0 ? 9 : option.value[0] - '0';
    declare();
    return true;
}

void retro_reset(void) {
    state.ram[MOCK_RESETS]++;
}

static void misbehave(void) {
    if (has("crash")) {
        raise(SIGSEGV);
    }
    if (has("quit")) {
        _exit(3);
    }
    while (has("hang")) {
        sleep(1);
    }
}

// Red, green, blue and white above black; every second frame is a repeat with no data.
static void draw(void) {
    if (has("vast")) {
        refresh(vast_ram, VAST_WIDTH, 1, sizeof(uint16_t) * VAST_WIDTH);
        return;
    }
    static const uint16_t old[PITCH * HEIGHT] = {0x7C00, 0x03E0, 0x001F, 0x7FFF, 1, 1, 1, 1};
    static const uint16_t narrow[PITCH * HEIGHT] = {0xF800, 0x07E0, 0x001F, 0xFFFF, 1, 1, 1, 1};
    static const uint32_t wide[PITCH * HEIGHT] = {0x55FF0000, 0x00FF00, 0x0000FF, 0xFFFFFFFF, 1, 1, 1, 1};
    const void *pixels = has("8888") ? (const void *)wide : has("565") ? narrow : old;
    refresh(state.ram[MOCK_FRAMES] % 2 ? pixels : NULL, WIDTH, HEIGHT, PITCH * (has("8888") ? 4 : 2));
}

static void read_input(void) {
    poll_input();
    uint16_t pads[2] = {0};
    if (environment(RETRO_ENVIRONMENT_GET_INPUT_BITMASKS, NULL)) {
        pads[0] = (uint16_t)input(0, RETRO_DEVICE_JOYPAD, 0, RETRO_DEVICE_ID_JOYPAD_MASK);
    }
    for (unsigned id = 0; id < 16; id++) {
        pads[1] |= (uint16_t)(input(1, RETRO_DEVICE_JOYPAD, 0, id) << id);
    }
    state.pad = has("latch") ? state.latch : pads[0];
    state.latch = pads[0];
    pads[0] = state.pad;
    memcpy(state.ram + MOCK_PAD1, pads, sizeof pads);
    state.ram[MOCK_KEY_POLLED] = (uint8_t)input(0, RETRO_DEVICE_KEYBOARD, 0, RETROK_LSHIFT);
}

static bool held(unsigned id) {
    return state.pad >> id & 1;
}

void retro_run(void) {
    finish_frame();
    frame_pending = true;
    read_input();
    if (held(RETRO_DEVICE_ID_JOYPAD_DOWN) && state.ram[MOCK_X] == 2) {
        misbehave();
    }
    if (has("slow")) {
        usleep(70000);
    }
    if (has("chatter")) {
        puts("a word from the core");
        fflush(stdout);
    }
    frames_here++;
    state.ram[MOCK_FRAMES]++;
    state.ram[MOCK_X] +=
        (uint8_t)(held(RETRO_DEVICE_ID_JOYPAD_RIGHT) * speed - held(RETRO_DEVICE_ID_JOYPAD_LEFT));
    state.ram[MOCK_MIXED] += (uint8_t)(has("forget")  ? ++forgotten
                                       : has("clock") ? getpid() >> frames_here % 16
                                                      : 0);
    save_ram[0] += held(RETRO_DEVICE_ID_JOYPAD_A);
    int enabled = 3;
    environment(RETRO_ENVIRONMENT_GET_AUDIO_VIDEO_ENABLE, &enabled);
    state.video = (MockVideo){getpid(), state.ram[MOCK_X], (uint8_t)enabled};
    draw();
    sample(0, 0);
    samples((int16_t[2]){0}, 1);
}

static size_t size_at(size_t x) {
    return sizeof state + GROWTH * (has("grow") ? x : has("shrink") ? 255 - x : 0);
}

size_t retro_serialize_size(void) {
    return has("never") ? 0 : size_at(state.ram[MOCK_X]);
}

static bool ready(void) {
    const char *late = getenv("MOCK_LATE");
    return !has("never") && !(has("late") && frames_here < (late ? strtoul(late, NULL, 10) : LATE_FRAMES));
}

// It insists on a zeroed buffer of just the right size.
bool retro_serialize(void *data, size_t size) {
    const uint8_t *bytes = data;
    if (!ready() || size != retro_serialize_size() || bytes[0] != 0 ||
        memcmp(bytes, bytes + 1, size - 1) != 0) {
        return false;
    }
    state.saver = getpid();
    state.ram[MOCK_MIXED] += has("drift");
    state.noise = has("noise") ? ++saves : 0;
    memcpy(memset(data, 0xEE, size), &state, sizeof state);
    return true;
}

bool retro_unserialize(const void *data, size_t size) {
    if (!ready() || size != size_at(((const uint8_t *)data)[MOCK_X])) {
        return false;
    }
    memcpy(&state, data, sizeof state);
    if (has("pointer") && state.saver != getpid()) {
        raise(SIGSEGV);
    }
    return true;
}

void *retro_get_memory_data(unsigned id) {
    if (has("maps") || has("banks") || has("blind")) {
        return NULL;
    }
    if (has("vast") && id == RETRO_MEMORY_SYSTEM_RAM) {
        return vast_ram;
    }
    return id == RETRO_MEMORY_SYSTEM_RAM ? state.ram : id == RETRO_MEMORY_SAVE_RAM ? save_ram : NULL;
}

size_t retro_get_memory_size(unsigned id) {
    return id != RETRO_MEMORY_SYSTEM_RAM ? MOCK_SAVE_SIZE : has("vast") ? sizeof vast_ram : MOCK_RAM_SIZE;
}
