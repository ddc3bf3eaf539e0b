// Any text as a codec. What it encodes, it must decode without a fault.
#include "fuzz.h"
#include "password/decode.h"
#include "password/encode.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    Codec *codec = codec_from_script(script_parse("password.lua", data, size, &error), NULL, &error);
    if (!codec) {
        return 0;
    }
    const Selection defaults = selection_of_one(codec, NULL);
    Cells cells;
    bool found = false;
    if (password_encode(codec, &defaults, &cells, &found, &error) && found) {
        Decoded decoded;
        const bool entered =
            password_decode(codec, notation_write(codec, &cells, true).text, &decoded, &error);
        assert(entered && decoded.fault.text[0] == '\0');
    }
    codec_free(codec);
    return 0;
}
