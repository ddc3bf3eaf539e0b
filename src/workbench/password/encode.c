#include "workbench/password/encode.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/names.h"
#include "base/range.h"
#include "workbench/password/field.h"
#include "workbench/password/layer.h"

// A codec that drops many bits can have far more dead ends than passwords.
enum { VISITS_LIMIT = 16 * LIST_LIMIT, ENCODE_VISITS_LIMIT = LIST_LIMIT };

Selection selection_of_all(const Codec *codec) {
    Selection selection = {0};
    for (size_t i = 0; i < codec->field_count; i++) {
        selection.high.at[i] = codec->fields[i].max;
    }
    return selection;
}

Selection selection_of_one(const Codec *codec, const FieldValues *values) {
    Selection selection = selection_of_all(codec);
    for (size_t i = 0; i < codec->field_count; i++) {
        if (codec->fields[i].role == FIELD_FREE) {
            selection.low.at[i] = selection.high.at[i] = values ? values->at[i] : codec->fields[i].preset;
        }
    }
    return selection;
}

bool selection_narrow(const Codec *codec, Selection *selection, Span setting, Error *error) {
    size_t i = 0;
    if (!memchr(setting.start, '=', setting.length)) {
        return FAIL(error, "write '%.*s' as field=value", SPAN_ARGS(setting));
    }
    if (!field_find(codec, span_trim(span_cut(&setting, '=')), &i, error)) {
        return false;
    }
    const Field *field = &codec->fields[i];
    uint32_t *low = &selection->low.at[i];
    uint32_t *high = &selection->high.at[i];
    if (span_is(span_trim(setting), "any")) {
        *low = 0;
        *high = field->max;
        return true;
    }
    Span first;
    Span last;
    span_split_range(setting, &first, &last);
    if (!field_parse(field, first, low, error) || !field_parse(field, last, high, error)) {
        return FAIL_IN(error, "%s", field->name);
    }
    return *low <= *high || FAIL(error, "%s: the range %.*s runs backwards", field->name, SPAN_ARGS(setting));
}

typedef struct Climb Climb;

// The place of a climb between two layers.
typedef struct {
    Climb *climb;
    size_t layer;
} Rung;

struct Climb {
    Passage passage;
    const Selection *selection;
    Rung rungs[LAYERS_LIMIT + 1];
    bool tests_checksum;  // so the condition and the rules must wait for the top of the climb
    const char *obstacle; // why the last values were turned down
    CellsVisitor *found;
    void *context;
};

static bool is_selected(const Climb *climb, size_t field) {
    const uint32_t value = climb->passage.values.at[field];
    return value >= climb->selection->low.at[field] && value <= climb->selection->high.at[field];
}

static bool passes_tests(Climb *climb) {
    const Codec *codec = climb->passage.codec;
    const Expr *where = climb->selection->where;
    climb->obstacle = where && !codec_evaluate(codec, where, &climb->passage.values)
                          ? "the condition is false"
                          : codec_broken_rule(codec, &climb->passage.values);
    return !climb->obstacle;
}

static bool climb_on(void *context, const Cells *cells) {
    const Rung *rung = context;
    Climb *climb = rung->climb;
    const Codec *codec = climb->passage.codec;
    if (climb->passage.tries_left == 0 || --climb->passage.tries_left == 0) {
        return false;
    }
    const Layer *below = &codec->layers[rung->layer];
    if (rung->layer < codec->layer_count && below->kind == &checksum_layer &&
        !is_selected(climb, below->first_field)) {
        return true;
    }
    if (rung->layer == 0) {
        const bool valid = notation_is_whole(codec, cells) && (!climb->tests_checksum || passes_tests(climb));
        return !valid || climb->found(climb->context, cells);
    }
    return below[-1].kind->encode(below - 1, &climb->passage, cells, climb_on,
                                  &climb->rungs[rung->layer - 1]);
}

static void climb_start(Climb *climb, const Codec *codec, const Selection *selection, CellsVisitor *found,
                        void *context) {
    *climb = (Climb){.passage = {.codec = codec, .values = selection->low, .tries_left = VISITS_LIMIT},
                     .selection = selection,
                     .tests_checksum = codec_checksum_in(codec, selection->where),
                     .found = found,
                     .context = context};
    for (size_t i = 0; i <= codec->layer_count; i++) {
        climb->rungs[i] = (Rung){climb, i};
    }
    for (size_t i = 0; i < codec->rule_count; i++) {
        climb->tests_checksum |= codec_checksum_in(codec, codec->rules[i].test) != NULL;
    }
}

// Works out the formulas from the free fields. False if no password can hold the values.
static bool settle_fields(Climb *climb) {
    const Codec *codec = climb->passage.codec;
    FieldValues *values = &climb->passage.values;
    for (size_t i = 0; i < codec->field_count; i++) {
        const Field *field = &codec->fields[i];
        values->at[i] = field->formula ? codec_evaluate(codec, field->formula, values) : values->at[i];
        climb->passage.bits.at[i] = field_to_bits(field, values->at[i]);
        if (field->role != FIELD_CHECKSUM && (!is_selected(climb, i) || values->at[i] > field->max ||
                                              climb->passage.bits.at[i] & ~field->mask)) {
            climb->obstacle = field->role == FIELD_FREE
                                  ? "one is larger than the game accepts, or has a bit that is not stored"
                                  : "they disagree with a field that is worked out from them";
            return false;
        }
    }
    return climb->tests_checksum || passes_tests(climb);
}

static bool climb_up(Climb *climb, bool all) {
    climb->passage.all = all;
    return climb_on(&climb->rungs[climb->passage.codec->layer_count], &(Cells){0});
}

static bool keep_first(void *context, const Cells *cells) {
    *(Cells *)context = *cells;
    return false;
}

bool password_encode(const Codec *codec, const Selection *selection, Cells *cells, bool *found,
                     Error *error) {
    for (size_t i = 0; i < codec->field_count; i++) {
        const Field *field = &codec->fields[i];
        const uint32_t spread = selection->high.at[i] - selection->low.at[i];
        if (spread != (field->role == FIELD_FREE ? 0 : field->max)) {
            return FAIL(error,
                        field->role == FIELD_FREE
                            ? "%s needs one value; `password list` takes ranges"
                            : "%s is worked out from the other fields; `password list` can select by it",
                        field->name);
        }
    }
    Climb climb;
    climb_start(&climb, codec, selection, keep_first, cells);
    climb.passage.tries_left = ENCODE_VISITS_LIMIT;
    *found = settle_fields(&climb) && (!climb_up(&climb, false) || !climb_up(&climb, true));
    if (climb.passage.tries_left == 0) {
        return FAIL(error,
                    "no password with these fields turned up in %d tries; give the unused bits a field",
                    ENCODE_VISITS_LIMIT);
    }
    if (!*found) {
        error_set(error, "no password has these fields: %s",
                  climb.obstacle ? climb.obstacle : "the game has no symbols that spell them");
    }
    return true;
}

typedef struct {
    const Codec *codec;
    PasswordList *list;
    size_t most;
} Collector;

static bool collect(void *context, const Cells *cells) {
    const Collector *collector = context;
    PasswordList *list = collector->list;
    list->more = list->count == collector->most;
    char *text = list->more ? NULL : (char *)buffer_extend(&list->texts, list->stride);
    if (text) {
        strncpy(text, notation_write(collector->codec, cells, false).text, list->stride);
        list->count++;
    }
    return text != NULL;
}

static bool next_values(const Codec *codec, const Selection *selection, FieldValues *values) {
    for (size_t i = codec->field_count; i-- > 0;) {
        if (codec->fields[i].role != FIELD_FREE) {
            continue;
        }
        if (values->at[i] < selection->high.at[i]) {
            values->at[i]++;
            return true;
        }
        values->at[i] = selection->low.at[i];
    }
    return false;
}

static bool check_size(const Codec *codec, const Selection *selection, Error *error) {
    NameList open = {0};
    double size = 1;
    for (size_t i = 0; i < codec->field_count; i++) {
        if (codec->fields[i].role == FIELD_FREE && selection->low.at[i] < selection->high.at[i]) {
            size *= 1.0 + selection->high.at[i] - selection->low.at[i];
            names_add(&open, codec->fields[i].name);
        }
    }
    const int unused = codec_unused_bits(codec);
    const bool loose = ldexp(size, unused) > VISITS_LIMIT;
    if (size <= LIST_LIMIT && loose) {
        error_set(error,
                  "there are %d bits that no field takes, and so too many passwords to list; fix more "
                  "fields, or give those bits a field",
                  unused);
    } else if (size > LIST_LIMIT) {
        error_set(
            error,
            "the fields have %.3g combinations, and a list takes at most %d; fix some with field=value, or "
            "the rest with --defaults or --from. Still open: %s",
            size, LIST_LIMIT, names_text(&open));
    }
    return size <= LIST_LIMIT && !loose;
}

static int compare_texts(const void *left, const void *right) {
    return strcmp(left, right);
}

bool password_list(const Codec *codec, const Selection *selection, size_t most, PasswordList *list,
                   Error *error) {
    const Notation *notation = &codec->notation;
    const size_t symbols = notation->dots > 0 ? notation->dots : codec->shapes[0].count;
    *list = (PasswordList){.stride = notation->columns > 0 ? 3 * symbols : symbols + 1};
    if (most == 0 && !check_size(codec, selection, error)) {
        return false;
    }
    Collector collector = {codec, list, most > 0 ? most : LIST_LIMIT};
    Climb climb;
    climb_start(&climb, codec, selection, collect, &collector);
    while ((!settle_fields(&climb) || climb_up(&climb, true)) &&
           next_values(codec, selection, &climb.passage.values)) {
    }
    list->more = list->more || climb.passage.tries_left == 0;
    if (list->more && most == 0) {
        return FAIL(error,
                    "the list is too long: it takes at most %d passwords; fix more fields with field=value",
                    LIST_LIMIT);
    }
    if (list->count > 1) {
        qsort(list->texts.data, list->count, list->stride, compare_texts);
    }
    return buffer_ok(&list->texts, error);
}
