#include "machine/libretro/keys.h"

#include <libretro-common/libretro.h>
#include <strings.h>

#include "base/text.h"

#define PREFIX "Key "
#define KEY(name, code)                                                                                      \
    { PREFIX #name, RETROK_##code }

enum { PREFIX_LENGTH = sizeof PREFIX - 1 };

const LibretroKey libretro_keys[] = {
    KEY(Up, UP),
    KEY(Down, DOWN),
    KEY(Left, LEFT),
    KEY(Right, RIGHT),
    KEY(LeftShift, LSHIFT),
    KEY(LeftControl, LCTRL),
    KEY(LeftAlt, LALT),
    KEY(Space, SPACE),
    KEY(Enter, RETURN),
    KEY(Escape, ESCAPE),
    KEY(Tab, TAB),
    KEY(Backspace, BACKSPACE),
    KEY(Home, HOME),
    KEY(End, END),
    KEY(PageUp, PAGEUP),
    KEY(PageDown, PAGEDOWN),
    KEY(A, a),
    KEY(D, d),
    KEY(L, l),
    KEY(N, n),
    KEY(R, r),
    KEY(S, s),
    KEY(W, w),
    KEY(X, x),
    KEY(Y, y),
    KEY(Z, z),
    KEY(1, 1),
    KEY(2, 2),
    KEY(3, 3),
    KEY(4, 4),
    KEY(B, b),
    KEY(C, c),
    KEY(E, e),
    KEY(F, f),
    KEY(G, g),
    KEY(H, h),
    KEY(I, i),
    KEY(J, j),
    KEY(K, k),
    KEY(M, m),
    KEY(O, o),
    KEY(P, p),
    KEY(Q, q),
    KEY(T, t),
    KEY(U, u),
    KEY(V, v),
    KEY(5, 5),
    KEY(6, 6),
    KEY(7, 7),
    KEY(8, 8),
    KEY(9, 9),
    KEY(0, 0),
    KEY(F1, F1),
    KEY(F2, F2),
    KEY(F3, F3),
    KEY(F4, F4),
    KEY(F5, F5),
    KEY(F6, F6),
    KEY(F7, F7),
    KEY(F8, F8),
    KEY(F9, F9),
    KEY(F10, F10),
    KEY(F11, F11),
    KEY(F12, F12),
    KEY(Keypad0, KP0),
    KEY(Keypad1, KP1),
    KEY(Keypad2, KP2),
    KEY(Keypad3, KP3),
    KEY(Keypad4, KP4),
    KEY(Keypad5, KP5),
    KEY(Keypad6, KP6),
    KEY(Keypad7, KP7),
    KEY(Keypad8, KP8),
    KEY(Keypad9, KP9),
    KEY(KeypadPeriod, KP_PERIOD),
    KEY(KeypadDivide, KP_DIVIDE),
    KEY(KeypadMultiply, KP_MULTIPLY),
    KEY(KeypadMinus, KP_MINUS),
    KEY(KeypadPlus, KP_PLUS),
    KEY(KeypadEnter, KP_ENTER),
    KEY(RightShift, RSHIFT),
    KEY(RightControl, RCTRL),
    KEY(RightAlt, RALT),
    KEY(ScrollLock, SCROLLOCK),
    KEY(Insert, INSERT),
    KEY(Delete, DELETE),
    KEY(Pause, PAUSE),
    KEY(CapsLock, CAPSLOCK),
    KEY(NumLock, NUMLOCK),
    KEY(Minus, MINUS),
    KEY(Equals, EQUALS),
    KEY(Comma, COMMA),
    KEY(Period, PERIOD),
    KEY(Slash, SLASH),
    KEY(Backslash, BACKSLASH),
    KEY(Semicolon, SEMICOLON),
    KEY(Quote, QUOTE),
    KEY(Backquote, BACKQUOTE),
    KEY(LeftBracket, LEFTBRACKET),
    KEY(RightBracket, RIGHTBRACKET),
};

const LibretroKey *libretro_key_named(const char *name, Error *error) {
    const Span bare =
        span_trim(span_of(strncasecmp(name, PREFIX, PREFIX_LENGTH) == 0 ? name + PREFIX_LENGTH : name));
    const char *names[COUNT_OF(libretro_keys)];
    for (size_t i = 0; i < COUNT_OF(libretro_keys); i++) {
        names[i] = libretro_keys[i].name + PREFIX_LENGTH;
        if (span_is(bare, names[i])) {
            return &libretro_keys[i];
        }
    }
    const char *nearest = text_nearest(bare, names, COUNT_OF(names));
    error_set(error, "there is no key called \"%s\"; %s %s", name,
              nearest ? "the nearest is" : "names are like",
              nearest ? nearest : "A, 1, F1, Left, Enter, LeftShift and Keypad4");
    return NULL;
}
