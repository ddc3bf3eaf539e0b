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

FieldSelection selection_of_all(const Codec *codec) {
    FieldSelection selection = {0};
    for (size_t i = 0; i < codec->field_count; i++) {
        selection.high.at[i] = codec->fields[i].max;
    }
    return selection;
}

FieldSelection selection_of_one(const Codec *codec, const FieldValues *values) {
    FieldSelection selection = selection_of_all(codec);
    for (size_t i = 0; i < codec->field_count; i++) {
        if (codec->fields[i].role == FIELD_FREE) {
            selection.low.at[i] = selection.high.at[i] = values ? values->at[i] : codec->fields[i].preset;
        }
    }
    return selection;
}

bool selection_narrow(const Codec *codec, FieldSelection *selection, Span setting, Error *error) {
    size_t i = 0;
    if (!memchr(setting.start, '=', setting.length)) {
        return FAIL(error, "write '%.*s' as field=value", SPAN_ARGS(setting));
    }
    if (!field_find(codec, span_trim(span_cut(&setting, '=')), &i, error)) {
        return false;
    }
    const PasswordField *field = &codec->fields[i];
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

typedef struct Encoding Encoding;

// How far an encoding has come: it works from the last layer to the first.
typedef struct {
    Encoding *encoding;
    size_t layer;
} EncodingLevel;

struct Encoding {
    CodecProgress progress;
    const FieldSelection *selection;
    EncodingLevel levels[LAYERS_LIMIT + 1];
    bool tests_checksum; // so the condition and the rules must wait until every layer is done
    const char *refusal; // why the last values were turned down
    CellsVisitor *found;
    void *context;
};

static bool is_selected(const Encoding *encoding, size_t field) {
    const uint32_t value = encoding->progress.values.at[field];
    return value >= encoding->selection->low.at[field] && value <= encoding->selection->high.at[field];
}

static bool passes_tests(Encoding *encoding) {
    const Codec *codec = encoding->progress.codec;
    const Expr *where = encoding->selection->where;
    encoding->refusal = where && !codec_evaluate(codec, where, &encoding->progress.values)
                            ? "the condition is false"
                            : codec_broken_rule(codec, &encoding->progress.values);
    return !encoding->refusal;
}

static bool encode_next_layer(void *context, const PasswordCells *cells) {
    const EncodingLevel *level = context;
    Encoding *encoding = level->encoding;
    const Codec *codec = encoding->progress.codec;
    if (encoding->progress.tries_left == 0 || --encoding->progress.tries_left == 0) {
        return false;
    }
    const CodecLayer *below = &codec->layers[level->layer];
    if (level->layer < codec->layer_count && below->kind == &checksum_layer &&
        !is_selected(encoding, below->first_field)) {
        return true;
    }
    if (level->layer == 0) {
        const bool valid =
            notation_is_whole(codec, cells) && (!encoding->tests_checksum || passes_tests(encoding));
        return !valid || encoding->found(encoding->context, cells);
    }
    return below[-1].kind->encode(below - 1, &encoding->progress, cells, encode_next_layer,
                                  &encoding->levels[level->layer - 1]);
}

static void encoding_begin(Encoding *encoding, const Codec *codec, const FieldSelection *selection,
                           CellsVisitor *found, void *context) {
    *encoding = (Encoding){.progress = {.codec = codec, .values = selection->low, .tries_left = VISITS_LIMIT},
                           .selection = selection,
                           .tests_checksum = codec_checksum_in(codec, selection->where),
                           .found = found,
                           .context = context};
    for (size_t i = 0; i <= codec->layer_count; i++) {
        encoding->levels[i] = (EncodingLevel){encoding, i};
    }
    for (size_t i = 0; i < codec->rule_count; i++) {
        encoding->tests_checksum |= codec_checksum_in(codec, codec->rules[i].test) != NULL;
    }
}

// Works out the formulas from the free fields. False if no password can hold the values.
static bool compute_bound_fields(Encoding *encoding) {
    const Codec *codec = encoding->progress.codec;
    FieldValues *values = &encoding->progress.values;
    for (size_t i = 0; i < codec->field_count; i++) {
        const PasswordField *field = &codec->fields[i];
        values->at[i] = field->formula ? codec_evaluate(codec, field->formula, values) : values->at[i];
        encoding->progress.bits.at[i] = field_to_bits(field, values->at[i]);
        if (field->role != FIELD_CHECKSUM && (!is_selected(encoding, i) || values->at[i] > field->max ||
                                              encoding->progress.bits.at[i] & ~field->mask)) {
            encoding->refusal = field->role == FIELD_FREE
                                    ? "one is larger than the game accepts, or has a bit that is not stored"
                                    : "they disagree with a field that is worked out from them";
            return false;
        }
    }
    return encoding->tests_checksum || passes_tests(encoding);
}

static bool encode_layers(Encoding *encoding, bool all) {
    encoding->progress.all = all;
    return encode_next_layer(&encoding->levels[encoding->progress.codec->layer_count], &(PasswordCells){0});
}

static bool keep_first(void *context, const PasswordCells *cells) {
    *(PasswordCells *)context = *cells;
    return false;
}

bool password_encode(const Codec *codec, const FieldSelection *selection, PasswordCells *cells, bool *found,
                     Error *error) {
    for (size_t i = 0; i < codec->field_count; i++) {
        const PasswordField *field = &codec->fields[i];
        const uint32_t spread = selection->high.at[i] - selection->low.at[i];
        if (spread != (field->role == FIELD_FREE ? 0 : field->max)) {
            return FAIL(error,
                        field->role == FIELD_FREE
                            ? "%s needs one value; `password list` takes ranges"
                            : "%s is worked out from the other fields; `password list` can select by it",
                        field->name);
        }
    }
    Encoding encoding;
    encoding_begin(&encoding, codec, selection, keep_first, cells);
    encoding.progress.tries_left = ENCODE_VISITS_LIMIT;
    *found = compute_bound_fields(&encoding) &&
             (!encode_layers(&encoding, false) || !encode_layers(&encoding, true));
    if (encoding.progress.tries_left == 0) {
        return FAIL(error,
                    "no password with these fields was found in %d tries; in the codec, put the unused bits "
                    "in a field",
                    ENCODE_VISITS_LIMIT);
    }
    if (!*found) {
        error_set(error, "no password has these fields: %s",
                  encoding.refusal ? encoding.refusal : "the game has no symbols that spell them");
    }
    return true;
}

typedef struct {
    const Codec *codec;
    PasswordList *list;
    size_t most;
} Collector;

static bool collect(void *context, const PasswordCells *cells) {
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

static bool next_values(const Codec *codec, const FieldSelection *selection, FieldValues *values) {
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

static bool check_size(const Codec *codec, const FieldSelection *selection, Error *error) {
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

bool password_list(const Codec *codec, const FieldSelection *selection, size_t most, PasswordList *list,
                   Error *error) {
    const Notation *notation = &codec->notation;
    const size_t symbols = notation->dots > 0 ? notation->dots : codec->shapes[0].count;
    *list = (PasswordList){.stride = notation->columns > 0 ? 3 * symbols : symbols + 1};
    if (most == 0 && !check_size(codec, selection, error)) {
        return false;
    }
    Collector collector = {codec, list, most > 0 ? most : LIST_LIMIT};
    Encoding encoding;
    encoding_begin(&encoding, codec, selection, collect, &collector);
    while ((!compute_bound_fields(&encoding) || encode_layers(&encoding, true)) &&
           next_values(codec, selection, &encoding.progress.values)) {
    }
    list->more = list->more || encoding.progress.tries_left == 0;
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
