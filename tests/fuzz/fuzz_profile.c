// Any text as a Lua file, and what that returns as a profile.
#include "fuzz.h"
#include "profile/profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    Script *script = script_parse("profile.lua", data, size, &error);
    // A fuzzer must not choose which files are opened.
    if (!script || script_field(script_root(script), "symbols")) {
        script_free(script);
        return 0;
    }
    profile_free(profile_from_script(script, NULL, &error));
    return 0;
}
