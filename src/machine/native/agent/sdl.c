// Keys and pictures, through the SDL 2 that the program has loaded. The agent does not link to SDL, so the
// few structures that it needs are laid out here as SDL's stable interface has them.
#include <dlfcn.h>

#include "machine/native/agent/agent.h"

enum { KEY_DOWN = 0x300, KEY_UP, FIRST_MODIFIER = 224, WINDOW_LIMIT = 16 };

typedef struct {
    uint32_t type;
    uint32_t timestamp;
    uint32_t window;
    uint8_t state;
    uint8_t repeat;
    int32_t scancode;
    int32_t keycode;
    uint16_t modifiers;
    uint64_t rest_of_event[3];
} KeyEvent;

typedef struct {
    uint32_t flags;
    const uint32_t *format; // its first field names the format
    int32_t width;
    int32_t height;
    int32_t pitch;
    const void *pixels;
} Surface;

static struct {
    int (*SDL_GetScancodeFromName)(const char *name);
    int32_t (*SDL_GetKeyFromScancode)(int scancode);
    uint8_t *(*SDL_GetKeyboardState)(int *count);
    int (*SDL_GetModState)(void);
    void (*SDL_SetModState)(int modifiers);
    int (*SDL_PushEvent)(KeyEvent *event);
    void *(*SDL_GetWindowFromID)(uint32_t id);
    uint32_t (*SDL_GetWindowID)(void *window);
    Surface *(*SDL_GetWindowSurface)(void *window);
    int (*SDL_ConvertPixels)(int width, int height, uint32_t from, const void *source, int source_pitch,
                             uint32_t to, void *target, int target_pitch);
} sdl;

static int scancodes[INPUT_BUTTON_BITS][NATIVE_KEYS_A_BUTTON];

#define FIND(name) (sdl.name = (typeof(sdl.name))dlsym(RTLD_DEFAULT, #name))

// With joysticks, SDL would look for new devices whenever the program asks for events.
static int start_without_joysticks(const char *function, uint32_t parts) {
    enum { JOYSTICK = 0x200, HAPTIC = 0x1000, GAME_CONTROLLER = 0x2000 };
    return ((int (*)(uint32_t))dlsym(RTLD_NEXT, function))(parts &
                                                           ~(uint32_t)(JOYSTICK | HAPTIC | GAME_CONTROLLER));
}

INTERPOSED int SDL_Init(uint32_t parts);
int SDL_Init(uint32_t parts) {
    return start_without_joysticks("SDL_Init", parts);
}

INTERPOSED int SDL_InitSubSystem(uint32_t parts);
int SDL_InitSubSystem(uint32_t parts) {
    return start_without_joysticks("SDL_InitSubSystem", parts);
}

bool sdl_open(Error *error) {
    const bool loaded = FIND(SDL_GetScancodeFromName) && FIND(SDL_GetKeyFromScancode) &&
                        FIND(SDL_GetKeyboardState) && FIND(SDL_GetModState) && FIND(SDL_SetModState) &&
                        FIND(SDL_PushEvent) && FIND(SDL_GetWindowFromID) && FIND(SDL_GetWindowID) &&
                        FIND(SDL_GetWindowSurface) && FIND(SDL_ConvertPixels);
    for (uint32_t button = 0; button < INPUT_BUTTON_BITS; button++) {
        for (uint32_t i = 0; i < NATIVE_KEYS_A_BUTTON; i++) {
            const char *key = mailbox->order.buttons[button].keys[i];
            if (key[0] && !loaded) {
                return FAIL(error,
                            "it does not use SDL 2, so it cannot be sent keys; let each of `buttons` set a "
                            "variable, as in Left = \"keys = 1\"");
            }
            if (key[0] && !(scancodes[button][i] = sdl.SDL_GetScancodeFromName(key))) {
                return FAIL(error,
                            "SDL has no key '%s'; its names are like Left, Space, Return, Z and Left Shift",
                            key);
            }
        }
    }
    return true;
}

static void *find_window(void) {
    void *window = NULL;
    for (uint32_t id = 1; !window && id <= WINDOW_LIMIT; id++) {
        window = sdl.SDL_GetWindowFromID(id);
    }
    return window;
}

static void send_key(int scancode, bool held) {
    // Ctrl, Shift, Alt and the system's key; left, then right.
    static const int masks[] = {0x40, 0x01, 0x100, 0x400, 0x80, 0x02, 0x200, 0x800};
    const size_t modifier = (size_t)scancode - FIRST_MODIFIER;
    const int mask = modifier < COUNT_OF(masks) ? masks[modifier] : 0;
    const int modifiers = held ? sdl.SDL_GetModState() | mask : sdl.SDL_GetModState() & ~mask;
    void *window = find_window();
    sdl.SDL_SetModState(modifiers);
    sdl.SDL_GetKeyboardState(NULL)[scancode] = held;
    sdl.SDL_PushEvent(&(KeyEvent){.type = held ? KEY_DOWN : KEY_UP,
                                  .window = window ? sdl.SDL_GetWindowID(window) : 0,
                                  .state = held,
                                  .scancode = scancode,
                                  .keycode = sdl.SDL_GetKeyFromScancode(scancode),
                                  .modifiers = (uint16_t)modifiers});
}

void sdl_press(uint32_t button, bool held) {
    for (uint32_t i = 0; i < NATIVE_KEYS_A_BUTTON && scancodes[button][i]; i++) {
        send_key(scancodes[button][i], held);
    }
}

// With no display, SDL renders into the window's surface.
void sdl_take_picture(uint32_t *pixels) {
    enum { XRGB8888 = 0x16161804 };
    void *window = sdl.SDL_ConvertPixels ? find_window() : NULL;
    const Surface *surface = window ? sdl.SDL_GetWindowSurface(window) : NULL;
    if (!surface ||
        (int64_t)surface->width * surface->height > NATIVE_OUTPUT_SIZE / (int64_t)sizeof *pixels) {
        return;
    }
    sdl.SDL_ConvertPixels(surface->width, surface->height, *surface->format, surface->pixels, surface->pitch,
                          XRGB8888, pixels, surface->width * (int)sizeof *pixels);
    mailbox->width = (uint32_t)surface->width;
    mailbox->height = (uint32_t)surface->height;
    for (uint32_t i = 0; i < mailbox->width * mailbox->height; i++) {
        pixels[i] &= 0xFFFFFF;
    }
}
