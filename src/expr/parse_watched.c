// The names that a machine's watchpoints answer. Reading one asks for its watchpoint.
#include "expr/parser.h"

enum { LAST_ADDRESS = 0xFFFF, PAD_COUNT = 4 };

// NULL after a failure.
static Watchpoints *watchpoints_for(ExprParser *parser, Span name) {
    Watchpoints *watchpoints = scope_watchpoints(parser->source->scope);
    if (!watchpoints) {
        PARSER_FAIL(parser,
                    "'%.*s' cannot be used here; it is for a profile, or for a watch, filter or sweep",
                    SPAN_ARGS(name));
    }
    return parser->builder.failed ? NULL : watchpoints;
}

static uint32_t read_rows(ExprParser *parser, uint32_t row, uint8_t size) {
    return builder_add(&parser->builder,
                       (ExprNode){.kind = EXPR_WATCHED, .type = {.size = size}, .number = (int32_t)row});
}

bool parse_watched_name(ExprParser *parser, Span name, uint32_t *node) {
    const bool lag = token_is(name, "lag");
    const bool presses = token_is(name, "presses");
    const bool input = token_is(name, "input");
    const bool previous = token_is(name, "previous_input");
    if (!(lag || presses || input || previous)) {
        return false;
    }
    Watchpoints *watchpoints = watchpoints_for(parser, name);
    if (watchpoints) {
        watchpoints->lag |= lag;
        watchpoints->presses |= presses;
        watchpoints->input |= input;
        watchpoints->previous_input |= previous;
    }
    *node = lag ? read_rows(parser, WATCHPOINT_LAG, 1)
                : read_rows(parser,
                            presses ? WATCHPOINT_PRESSES
                            : input ? WATCHPOINT_INPUT
                                    : WATCHPOINT_PREVIOUS_INPUT,
                            4);
    return true;
}

// Symbols stand for their addresses here.
static int32_t parse_fixed(ExprParser *parser, Span name, int32_t low, int32_t high) {
    const bool wanted_address = parser->wants_address;
    parser->wants_address = true;
    const uint32_t node = parse_expression(parser);
    parser->wants_address = wanted_address;
    int32_t number = low;
    if (!builder_is_constant(&parser->builder, node, &number) || number < low || number > high) {
        PARSER_FAIL(parser, "%.*s() takes a fixed number from %d to %d here", SPAN_ARGS(name), low, high);
    }
    return number;
}

static uint32_t parse_held(ExprParser *parser, Span name) {
    static const char *const buttons[] = {"A", "B", "Select", "Start", "Up", "Down", "Left", "Right"};
    // Pads 3 and 4 are the upper halves of pads 1 and 2.
    static const uint32_t pad_rows[PAD_COUNT] = {0, 2, 1, 3};
    const Span word = parser_take(parser);
    uint32_t button = 0;
    while (button < COUNT_OF(buttons) && !span_is(word, buttons[button])) {
        button++;
    }
    if (button == COUNT_OF(buttons)) {
        return PARSER_FAIL(parser,
                           "held() takes A, B, Select, Start, Up, Down, Left or Right, with no quotes");
    }
    const int32_t pad = parser_accept(parser, ",") ? parse_fixed(parser, name, 1, PAD_COUNT) : 1;
    parser_expect(parser, ")");
    Watchpoints *watchpoints = watchpoints_for(parser, name);
    if (!watchpoints) {
        return 0;
    }
    watchpoints->input = true;
    ExprBuilder *builder = &parser->builder;
    const uint32_t byte = read_rows(parser, WATCHPOINT_INPUT + pad_rows[pad - 1], 1);
    const uint32_t bit = builder_binary(builder, EXPR_BIT_AND, byte, builder_constant(builder, 1 << button));
    return builder_binary(builder, EXPR_UNEQUAL, bit, 0);
}

// The symbol that is the whole of the next argument, or NULL.
static const ScopeName *lone_symbol(const ExprParser *parser) {
    const ScopeName *found = scope_find(parser->source->scope, parser->source->token);
    const Span next = token_next(parser->source->token);
    return found && found->kind == NAME_SYMBOL && (token_is(next, ")") || token_is(next, ",")) ? found : NULL;
}

static uint32_t parse_range(ExprParser *parser, Span name, bool writes) {
    WatchedRange range = {.writes = writes, .bank = WATCHPOINT_ANY, .rom_offset = WATCHPOINT_ANY};
    const ScopeName *symbol = lone_symbol(parser);
    int32_t first = parse_fixed(parser, name, 0, LAST_ADDRESS);
    if (!writes && parser_accept(parser, ":")) {
        range.bank = first;
        first = parse_fixed(parser, name, 0x8000, LAST_ADDRESS);
    } else if (!writes && symbol) {
        range.rom_offset = symbol->rom_offset;
    }
    int32_t last = first;
    if (parser_accept(parser, ",")) {
        symbol = lone_symbol(parser);
        last = parse_fixed(parser, name, first, LAST_ADDRESS);
    }
    parser_expect(parser, ")");
    last += writes && symbol ? (int32_t)symbol->count - 1 : 0;
    range.first = (uint16_t)first;
    range.last = (uint16_t)(last > LAST_ADDRESS ? LAST_ADDRESS : last);
    Watchpoints *watchpoints = watchpoints_for(parser, name);
    uint32_t row = 0;
    if (watchpoints && !watchpoints_add_range(watchpoints, range, &row, parser->builder.error)) {
        parser->builder.failed = true;
    }
    return read_rows(parser, row, 1);
}

bool parse_watched_call(ExprParser *parser, Span name, uint32_t *node) {
    const bool held = token_is(name, "held");
    const bool writes = token_is(name, "wrote");
    if (!(held || writes || token_is(name, "ran"))) {
        return false;
    }
    *node = held ? parse_held(parser, name) : parse_range(parser, name, writes);
    return true;
}

void expr_scope_foresee(const ExprScope *scope, const char *text) {
    for (Span token = token_first(text); token.length > 0; token = token_next(token)) {
        if (token_is_name(token) && !scope_find(scope, token)) {
            ExprSource source = {.token = token, .scope = scope};
            ExprParser parser = {.source = &source, .access = scope_access(scope)};
            Error unused;
            builder_begin(&parser.builder, "", &unused);
            expr_free(builder_end(&parser.builder, parse_name(&parser)));
        }
    }
}
