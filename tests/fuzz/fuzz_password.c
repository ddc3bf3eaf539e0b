// Any text as a codec. What it encodes, it must decode without a fault.
#include "fuzz.h"
#include "workbench/password/decode.h"
#include "workbench/password/encode.h"

// The encoder may try every value of the bits that no field takes, which is slow with sanitizers.
enum { QUICK_UNUSED_BITS = 12 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    Codec *codec = codec_from_script(script_parse("password.lua", data, size, &error), NULL, &error);
    if (!codec) {
        return 0;
    }
    const FieldSelection defaults = selection_of_one(codec, NULL);
    PasswordCells cells;
    bool found = false;
    if (codec_unused_bits(codec) <= QUICK_UNUSED_BITS &&
        password_encode(codec, &defaults, &cells, &found, &error) && found) {
        DecodedPassword decoded;
        const bool entered =
            password_decode(codec, notation_write(codec, &cells, true).text, &decoded, &error);
        assert(entered && decoded.fault.text[0] == '\0');
    }
    codec_free(codec);
    return 0;
}
