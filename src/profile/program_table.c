#include "profile/program_table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "expr/token.h"
#include "machine/native/program.h"

enum {
    USUAL_SPARE = 32 << 10,
    SPARE_LIMIT = 24 << 20,
    USUAL_TIMEOUT = 10,
    USUAL_RATE = 60,
    BUTTON_NAME_SIZE = 32
};

typedef struct {
    const NativeProgram *program;
    const Symbols *symbols;
    ExprScope *scope;
    NativeOrder *order;
} Reader;

typedef bool ItemReader(Reader *reader, const ScriptValue *item, void *context, Error *error);

// A list of one may be written without its braces.
static bool read_each(Reader *reader, const ScriptValue *list, ItemReader *read, void *context,
                      Error *error) {
    if (!list || list->kind != SCRIPT_TABLE) {
        return !list || read(reader, list, context, error);
    }
    bool ok = script_check_list(list, 0, SIZE_MAX, error);
    for (size_t i = 0; ok && i < list->count; i++) {
        ok = read(reader, &list->items[i], context, error);
    }
    return ok;
}

static bool copy_name(Span name, char *place, size_t size, Error *error) {
    name = span_trim(name);
    return (size_t)snprintf(place, size, "%.*s", SPAN_ARGS(name)) < size ||
           FAIL(error, "it is longer than the limit of %zu letters", size - 1);
}

static bool read_argument(Reader *reader, const ScriptValue *item, void *context, Error *error) {
    (void)context;
    NativeOrder *order = reader->order;
    char number[24];
    snprintf(number, sizeof number, "%" PRId64, item->integer);
    const char *text = number;
    if (order->argument_count == NATIVE_ARGUMENT_LIMIT) {
        return SCRIPT_FAIL(item, error, "there are more than %d arguments", NATIVE_ARGUMENT_LIMIT);
    }
    return (item->kind == SCRIPT_INTEGER || script_text(item, &text, error)) &&
           (copy_name(span_of(text), order->arguments[order->argument_count++], sizeof *order->arguments,
                      error) ||
            SCRIPT_FAIL_IN(item, error));
}

static bool read_hook(Reader *reader, const ScriptValue *item, void *kind, Error *error) {
    const char *name = NULL;
    return script_text(item, &name, error) && (program_add_hook(reader->program, reader->order, name,
                                                                *(HookKind *)kind, (HookResult){0}, error) ||
                                               SCRIPT_FAIL_IN(item, error));
}

// A variable by its name, or as in an expression: "u8[keys + 80]".
static bool read_place(const Reader *reader, Span text, uint32_t *address, uint32_t *size, Error *error) {
    Span inside = span_trim(text);
    const Span head = span_trim(span_cut(&inside, '['));
    const bool typed = inside.length > 0 && inside.start[inside.length - 1] == ']';
    ExprType type = EXPR_U8;
    char name[2 * NATIVE_NAME_SIZE];
    if (!copy_name(head, name, sizeof name, error) || (typed && !expr_type_parse(head, &type, error)) ||
        !expr_address(reader->scope, typed ? (Span){inside.start, inside.length - 1} : text, address,
                      error)) {
        return false;
    }
    const Symbol *symbol = symbols_find(reader->symbols, name);
    *size = typed ? type.size : symbol ? symbol->size : 0;
    if (*size == 0 || *size > sizeof(int64_t) || type.big_endian) {
        return FAIL(error, "'%s' is not one number; write which bytes you mean, as in u8[%s + 1]", name,
                    name);
    }
    return (*address >= reader->order->image.first && *address <= reader->order->image.end - *size) ||
           FAIL(error, "$%X is not one of the program's variables", *address);
}

static bool read_function(const Reader *reader, Span text, uint32_t *address, Error *error) {
    char name[2 * NATIVE_NAME_SIZE];
    return copy_name(text, name, sizeof name, error) &&
           program_find_function(reader->program, name, address, error);
}

// The argument is a number, FILE, a function or nothing.
static bool read_call(const Reader *reader, Span text, NativeAction *action, Error *error) {
    const Span function = span_cut(&text, '(');
    const Span argument = span_trim(span_cut(&text, ')'));
    action->kind = span_is(argument, "FILE") ? ACTION_CALL_WITH_FILE
                   : token_is_name(argument) ? ACTION_CALL_WITH_ADDRESS
                                             : ACTION_CALL;
    uint32_t address = 0;
    if (!read_function(reader, function, &action->target, error) ||
        (action->kind == ACTION_CALL_WITH_ADDRESS && !read_function(reader, argument, &address, error))) {
        return false;
    }
    action->value = address;
    return action->kind != ACTION_CALL || argument.length == 0 ||
           text_integer(argument, INT64_MIN, INT64_MAX, &action->value, error);
}

static bool read_assignment(const Reader *reader, Span text, NativeAction *action, Error *error) {
    const Span target = span_cut(&text, '=');
    if (span_trim(text).length == 0) {
        return FAIL(error, "write it as \"lives = 3\", or as \"function()\"");
    }
    if (!read_place(reader, target, &action->target, &action->size, error)) {
        return false;
    }
    if (text_integer(text, INT64_MIN, INT64_MAX, &action->value, error)) {
        const int64_t high =
            action->size == sizeof(int64_t) ? INT64_MAX : ((int64_t)1 << 8 * action->size) - 1;
        return text_integer(text, action->size == sizeof(int64_t) ? INT64_MIN : -(high / 2) - 1, high,
                            &action->value, error);
    }
    uint32_t source = 0;
    uint32_t size = 0;
    const bool read = read_place(reader, text, &source, &size, error);
    action->kind = ACTION_COPY;
    action->value = source;
    return read && (size == action->size || FAIL(error, "the two variables differ in size"));
}

static bool read_action(Reader *reader, const ScriptValue *item, void *context, Error *error) {
    NativeActions *actions = context;
    const char *text = NULL;
    if (actions->count == NATIVE_ACTION_LIMIT) {
        return SCRIPT_FAIL(item, error, "there are more than %d steps", NATIVE_ACTION_LIMIT);
    }
    NativeAction *action = &actions->items[actions->count++];
    return script_text(item, &text, error) &&
           ((strchr(text, '(') && !strchr(text, '=') ? read_call : read_assignment)(reader, span_of(text),
                                                                                    action, error) ||
            SCRIPT_FAIL_IN(item, error));
}

static bool read_replacement(Reader *reader, const ScriptValue *field, Error *error) {
    HookResult result = {0};
    int64_t number = 0;
    if (field->kind == SCRIPT_TEXT
            ? !read_place(reader, span_of(field->text), &result.address, &result.size, error) &&
                  !SCRIPT_FAIL_IN(field, error)
            : !script_integer(field, INT32_MIN, INT32_MAX, &number, error)) {
        return false;
    }
    result.number = (int32_t)number;
    return program_add_hook(reader->program, reader->order, field->name, HOOK_REPLACE, result, error) ||
           SCRIPT_FAIL_IN(field, error);
}

static bool read_hooks(Reader *reader, const ScriptValue *table, Error *error) {
    const ScriptValue *replace = script_field(table, "replace");
    bool ok = script_require(table, "frame", error) && script_check_map(replace, error) &&
              read_each(reader, script_field(table, "frame"), read_hook, &(HookKind){HOOK_FRAME}, error) &&
              read_each(reader, script_field(table, "stop"), read_hook, &(HookKind){HOOK_STOP}, error);
    for (size_t i = 0; ok && replace && i < replace->field_count; i++) {
        ok = read_replacement(reader, &replace->fields[i], error);
    }
    return ok && read_each(reader, script_field(table, "skip"), read_hook, &(HookKind){HOOK_SKIP}, error) &&
           program_refuse_threads(reader->program, reader->order, error);
}

// A pad's names keep a pad's bits, so that `learn` knows which way is which.
static bool place_button(NativeOrder *order, const char *name, NativeButton **button, Error *error) {
    static const char *const pad[] = {"A", "B", "Select", "Start", "Up", "Down", "Left", "Right"};
    size_t bit = 0;
    while (bit < INPUT_BUTTON_BITS &&
           (bit < COUNT_OF(pad) ? !span_is(span_of(name), pad[bit]) : order->buttons[bit].name[0] != '\0')) {
        bit++;
    }
    for (size_t other = 0; other < INPUT_BUTTON_BITS; other++) {
        if (span_is(span_of(name), order->buttons[other].name)) {
            return FAIL(error, "give each button a name of its own");
        }
    }
    if (bit == INPUT_BUTTON_BITS) {
        return FAIL(error, "there are too many buttons");
    }
    *button = &order->buttons[bit];
    return (!strpbrk(name, "+|#()[]") && strlen(name) < BUTTON_NAME_SIZE &&
            copy_name(span_of(name), (*button)->name, sizeof(*button)->name, error)) ||
           FAIL(error, "give this button a short name of letters and digits, as in Fire = \"%s\"", name);
}

// A key as SDL names it, two keys joined by +, or an assignment.
static bool read_button(Reader *reader, const ScriptValue *value, Error *error) {
    const char *text = NULL;
    NativeButton *button = NULL;
    if (!script_text(value, &text, error)) {
        return false;
    }
    Span second = span_trim(span_of(text));
    const bool is_one_sign = second.length == 1;
    bool ok = place_button(reader->order, value->name ? value->name : text, &button, error);
    if (ok && !is_one_sign && strchr(text, '=')) {
        ok = read_assignment(reader, second, &button->bits, error) &&
             (button->bits.kind == ACTION_STORE || FAIL(error, "a button sets a variable to a number"));
    } else if (ok) {
        ok = copy_name(span_cut(&second, is_one_sign ? '\0' : '+'), button->keys[0], NATIVE_NAME_SIZE,
                       error) &&
             copy_name(second, button->keys[1], NATIVE_NAME_SIZE, error);
    }
    return ok || SCRIPT_FAIL_IN(value, error);
}

static bool read_buttons(Reader *reader, const ScriptValue *table, Error *error) {
    const ScriptValue *buttons = script_field(table, "buttons");
    bool ok = script_require(table, "buttons", error) &&
              (buttons->count + buttons->field_count > 0 ||
               SCRIPT_FAIL(buttons, error, "list the keys, as in { \"Left\", \"Right\", Jump = \"Space\" }"));
    for (size_t i = 0; ok && i < buttons->count + buttons->field_count; i++) {
        ok = read_button(
            reader, i < buttons->count ? &buttons->items[i] : &buttons->fields[i - buttons->count], error);
    }
    return ok;
}

static bool read_limits(const ScriptValue *table, NativeOrder *order, Error *error) {
    const ScriptValue *spare = script_field(table, "spare");
    const ScriptValue *timeout = script_field(table, "timeout");
    const ScriptValue *rate = script_field(table, "fps");
    uint64_t bytes = spare ? (uint64_t)spare->integer : USUAL_SPARE;
    order->timeout = timeout ? timeout->real : USUAL_TIMEOUT;
    order->frames_per_second = rate ? rate->real : USUAL_RATE;
    if (spare && spare->text && !text_size(span_of(spare->text), &bytes, error)) {
        return SCRIPT_FAIL_IN(spare, error);
    }
    if (timeout && timeout->text && !text_seconds(span_of(timeout->text), &order->timeout, error)) {
        return SCRIPT_FAIL_IN(timeout, error);
    }
    order->spare = (uint32_t)bytes;
    return ((bytes > 0 && bytes <= SPARE_LIMIT) ||
            SCRIPT_FAIL(spare, error, "give a size of up to %dM", SPARE_LIMIT >> 20)) &&
           (order->timeout > 0 || SCRIPT_FAIL(timeout, error, "give a time, such as \"30s\"")) &&
           ((order->frames_per_second >= 1 && order->frames_per_second <= 1000) ||
            SCRIPT_FAIL(rate, error, "give a number from 1 to 1000"));
}

static bool add_variable(void *symbols, const ProgramVariable *variable, Error *error) {
    Symbol symbol = symbol_in_ram(variable->address, (ExprType){.size = (uint8_t)variable->item_size,
                                                                .is_signed = variable->is_signed});
    symbol.size = variable->size;
    symbol.has_fields = true;
    return symbols_add(symbols, symbol, span_of(variable->name), span_of(""), error);
}

bool symbols_load_program(Symbols *symbols, const char *path, Error *error) {
    NativeProgram *program = program_open(path, error);
    const bool loaded = program && program_visit_variables(program, add_variable, symbols, error);
    program_close(program);
    return loaded;
}

NativeOrder *program_table_read(const ScriptValue *table, const char *path, Symbols *symbols, Error *error) {
    static const char *const known[] = {"arguments", "frame", "stop", "skip",  "replace", "buttons",
                                        "start",     "save",  "fps",  "spare", "timeout", NULL};
    NativeProgram *program = script_check_fields(table, known, error) ? program_open(path, error) : NULL;
    NativeOrder *order = program ? memory_new(1, sizeof *order, error) : NULL;
    Reader reader = {program, symbols, .order = order};
    const bool read = order && program_describe(program, order, error) &&
                      program_visit_variables(program, add_variable, symbols, error) &&
                      (reader.scope = symbols_scope(symbols, error)) && read_hooks(&reader, table, error) &&
                      read_each(&reader, script_field(table, "arguments"), read_argument, NULL, error) &&
                      read_each(&reader, script_field(table, "start"), read_action, &order->start, error) &&
                      read_each(&reader, script_field(table, "save"), read_action, &order->save, error) &&
                      read_buttons(&reader, table, error) && read_limits(table, order, error);
    symbols->stripped = program && program_is_stripped(program);
    expr_scope_free(reader.scope);
    program_close(program);
    if (!read) {
        free(order);
        return NULL;
    }
    return order;
}
