#include "code/cartridges.h"

#include "base/text.h"

void build_banked(void) {
    const Outcome built =
        shell("cp " SOURCE_DIR "/tests/code/banked.s . && cl65 -t none -o banked.nes banked.s");
    assert_string_equal(built.err, "");
}

const char *fields_of(const json_t *object, const char *array, const char *names) {
    const char *text = "";
    size_t index = 0;
    const json_t *item = NULL;
    json_array_foreach(json_object_get(object, array), index, item) {
        const char *gap = index > 0 ? "; " : "";
        for (Span rest = span_of(names); rest.length > 0; gap = " ") {
            const Span name = span_cut(&rest, ' ');
            const json_t *value = json_object_getn(item, name.start, name.length);
            text = json_is_integer(value)
                       ? format_text("%s%s%X", text, gap, (unsigned)json_integer_value(value))
                       : format_text("%s%s%s", text, gap, value ? json_string_value(value) : "-");
        }
    }
    return text;
}
