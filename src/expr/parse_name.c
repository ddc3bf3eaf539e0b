// All that begins with a name: variables, memory, functions and loops. A formula is read again at each use,
// with its parameters standing for the nodes of the arguments.
#include <string.h>

#include "base/memory.h"
#include "expr/parser.h"

enum { ARGUMENT_LIMIT = 64, VARYING_RANGE_LIMIT = 256 };

typedef struct {
    uint32_t nodes[ARGUMENT_LIMIT];
    uint32_t count;
} Arguments;

// Reads up to the closing bracket.
static Arguments parse_arguments(ExprParser *parser, Span name, uint32_t fewest, uint32_t most) {
    Arguments arguments = {0};
    do {
        arguments.nodes[arguments.count++] = parse_expression(parser);
    } while (arguments.count < ARGUMENT_LIMIT && parser_accept(parser, ","));
    if (parser_accept(parser, ",")) {
        PARSER_FAIL(parser, "%.*s() takes at most %u here", SPAN_ARGS(name), most);
    }
    parser_expect(parser, ")");
    if (arguments.count < fewest || arguments.count > most) {
        PARSER_FAIL(parser, "%.*s() takes %s%u here, not %u", SPAN_ARGS(name),
                    fewest == most             ? ""
                    : arguments.count < fewest ? "at least "
                                               : "at most ",
                    arguments.count < fewest ? fewest : most, arguments.count);
    }
    return arguments;
}

static const ExprLocal *find_local(const ExprParser *parser, Span name) {
    const ExprLocal *local = parser->source->locals;
    while (local && !token_equal(local->name, name)) {
        local = local->outer;
    }
    return local;
}

static const ScopeName *find_symbol(const ExprParser *parser, Span name) {
    const ScopeName *found = find_local(parser, name) ? NULL : scope_find(parser->source->scope, name);
    return found && found->kind == NAME_SYMBOL ? found : NULL;
}

static uint32_t add_typed(ExprParser *parser, ExprNode node, ExprType type) {
    const uint32_t added = builder_add(&parser->builder, node);
    return type.size == 4 && !type.is_signed && type.digits == 0 ? wide_unsigned(&parser->builder, added)
                                                                 : added;
}

static uint32_t load(ExprParser *parser, ExprType type, uint32_t address) {
    return parser->access == EXPR_NO_MEMORY
               ? PARSER_FAIL(parser, "there is no memory to read here")
               : add_typed(parser, (ExprNode){.kind = EXPR_LOAD, .type = type, .a = address}, type);
}

// As expr_type_read, spelled out in bytes.
static uint32_t load_decimal(ExprParser *parser, ExprType type, uint32_t address) {
    static const int32_t digit_values[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    ExprBuilder *builder = &parser->builder;
    uint32_t value = 0;
    for (int32_t i = 0; i < type.size; i++) {
        const uint32_t offset = builder_constant(builder, type.big_endian ? i : type.size - 1 - i);
        const uint32_t byte = load(parser, EXPR_U8, builder_binary(builder, EXPR_ADD, address, offset));
        for (int32_t half = type.digits; half-- > 0;) {
            const uint32_t bits = builder_binary(builder, half ? EXPR_SHIFT_RIGHT : EXPR_BIT_AND, byte,
                                                 builder_constant(builder, half ? 4 : 0xF));
            const uint32_t tens =
                builder_binary(builder, EXPR_MULTIPLY, value, builder_constant(builder, 10));
            value = builder_binary(builder, EXPR_ADD, tens,
                                   builder_look_up(builder, digit_values, COUNT_OF(digit_values), bits));
        }
    }
    return value;
}

static uint32_t parse_index(ExprParser *parser) {
    const uint32_t index = parse_expression(parser);
    parser_expect(parser, "]");
    return index;
}

static uint32_t parse_memory(ExprParser *parser, ExprType type) {
    // As in assembly, a symbol that leads an address is an address: u16[x], u8[balls + n].
    const Span first = parser->source->token;
    const Span second = token_next(first);
    parser->symbol_leads = find_symbol(parser, first) &&
                           (token_is(second, "]") || token_is(second, "+") || token_is(second, "-"));
    return (type.digits > 0 ? load_decimal : load)(parser, type, parse_index(parser));
}

typedef struct {
    const char *name;
    ExprOperator op;
    int32_t empty; // the result for no items
    bool of_truth;
} Fold;

static const Fold folds[] = {
    {"sum", EXPR_ADD, 0, false},         {"count", EXPR_ADD, 0, true}, {"min", EXPR_MIN, INT32_MAX, false},
    {"max", EXPR_MAX, INT32_MIN, false}, {"any", EXPR_OR, 0, true},    {"all", EXPR_AND, 1, true},
};

// Sets the loop's length, and returns the node of its first value.
static uint32_t parse_range(ExprParser *parser, ExprNode *loop) {
    ExprBuilder *builder = &parser->builder;
    const uint32_t first = parse_expression(parser);
    parser_expect(parser, ",");
    const uint32_t last = parse_expression(parser);
    parser_expect(parser, ",");
    int32_t low = 0;
    int32_t high = 0;
    if (builder_is_constant(builder, first, &low) && builder_is_constant(builder, last, &high)) {
        loop->count = (uint32_t)MIN(MAX((int64_t)high - low + 1, 0), INT32_MAX);
        loop->a = builder_constant(builder, (int32_t)loop->count);
    } else {
        const uint32_t gap = builder_binary(builder, EXPR_SUBTRACT, last, first);
        loop->count = VARYING_RANGE_LIMIT;
        loop->a = builder_binary(builder, EXPR_ADD, gap, builder_constant(builder, 1));
    }
    return first;
}

static uint32_t parse_loop(ExprParser *parser, const Fold *fold) {
    ExprBuilder *builder = &parser->builder;
    ExprLocal index = {.name = parser_take(parser), .outer = parser->source->locals};
    if (!token_is_name(index.name) || token_is_keyword(index.name) || !parser_accept(parser, "=")) {
        return PARSER_FAIL(parser, "write it as %s(i = FIRST, LAST, VALUE)", fold->name);
    }
    if (parser->loop_depth == EXPR_LOOP_DEPTH_LIMIT) {
        return PARSER_FAIL(parser, "ranges nest more than %d deep", EXPR_LOOP_DEPTH_LIMIT);
    }
    ExprNode loop = {
        .kind = EXPR_LOOP, .op = fold->op, .number = fold->empty, .depth = (uint8_t)parser->loop_depth};
    const uint32_t first = parse_range(parser, &loop);
    const uint32_t counter = builder_add(builder, (ExprNode){.kind = EXPR_INDEX, .depth = loop.depth});
    index.node = builder_binary(builder, EXPR_ADD, counter, first);

    parser->source->locals = &index;
    parser->loop_depth++;
    loop.b = parse_expression(parser);
    loop.c = parser_accept(parser, ",") ? parse_expression(parser) : builder_constant(builder, 1);
    parser->loop_depth--;
    parser->source->locals = index.outer;
    parser_expect(parser, ")");

    loop.b = fold->of_truth ? builder_binary(builder, EXPR_UNEQUAL, loop.b, 0) : loop.b;
    return wide_loop(builder, loop);
}

static uint32_t parse_extreme(ExprParser *parser, Span name, ExprOperator op) {
    const Arguments arguments = parse_arguments(parser, name, 1, ARGUMENT_LIMIT);
    uint32_t result = arguments.nodes[0];
    for (uint32_t i = 1; i < arguments.count; i++) {
        result = wide_binary(&parser->builder, op, result, arguments.nodes[i]);
    }
    return result;
}

static uint32_t parse_abs(ExprParser *parser, Span name) {
    return wide_binary(&parser->builder, EXPR_GAP, parse_arguments(parser, name, 1, 1).nodes[0], 0);
}

static uint32_t parse_dist(ExprParser *parser, Span name) {
    const Arguments at = parse_arguments(parser, name, 4, 4);
    const uint32_t across = builder_binary(&parser->builder, EXPR_SUBTRACT, at.nodes[0], at.nodes[2]);
    const uint32_t down = builder_binary(&parser->builder, EXPR_SUBTRACT, at.nodes[1], at.nodes[3]);
    return builder_binary(&parser->builder, EXPR_HYPOT, across, down);
}

static uint32_t parse_if(ExprParser *parser, Span name) {
    const Arguments arguments = parse_arguments(parser, name, 3, 3);
    return wide_if(&parser->builder, arguments.nodes[0], arguments.nodes[1], arguments.nodes[2]);
}

static uint32_t parse_start(ExprParser *parser, Span name) {
    const uint32_t inner = parse_arguments(parser, name, 1, 1).nodes[0];
    if (parser->builder.failed || parser->access != EXPR_MEMORY_AND_START) {
        return PARSER_FAIL(parser, "start() works only in a profile or a sweep");
    }
    if (parser->builder.expr->nodes[inner].kind == EXPR_VALUE) {
        return PARSER_FAIL(parser, "start() looks back at memory only, and this reads none");
    }
    return wide_start(&parser->builder, inner);
}

static uint32_t parse_addr(ExprParser *parser, Span name) {
    const Span token = parser_take(parser);
    const ScopeName *symbol = find_symbol(parser, token);
    if (!symbol) {
        return PARSER_FAIL(parser, "%.*s() takes a name from a symbol file, and '%.*s' is not one",
                           SPAN_ARGS(name), SPAN_ARGS(token));
    }
    parser_expect(parser, ")");
    return builder_constant(&parser->builder, symbol->number);
}

static uint32_t parse_call(ExprParser *parser, Span name) {
    static const struct {
        const char *name;
        uint32_t (*parse)(ExprParser *parser, Span name);
    } functions[] = {{"abs", parse_abs},
                     {"dist", parse_dist},
                     {"if", parse_if},
                     {"addr", parse_addr},
                     {"start", parse_start}};
    const ScopeName *formula = scope_find(parser->source->scope, name);
    if (formula && formula->kind == NAME_FORMULA && formula->count > 0) {
        const Arguments arguments = parse_arguments(parser, name, formula->count, formula->count);
        return parse_formula(parser, formula, arguments.nodes);
    }
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (token_is(name, functions[i].name)) {
            return functions[i].parse(parser, name);
        }
    }
    for (const Fold *fold = folds; fold < folds + COUNT_OF(folds); fold++) {
        if (token_is(name, fold->name)) {
            const bool plain = (fold->op == EXPR_MIN || fold->op == EXPR_MAX) &&
                               !token_is(token_next(parser->source->token), "=");
            return plain ? parse_extreme(parser, name, fold->op) : parse_loop(parser, fold);
        }
    }
    uint32_t watched = 0;
    if (parse_watched_call(parser, name, &watched)) {
        return watched;
    }
    return PARSER_FAIL(parser,
                       "there is no function '%.*s'; there are abs, min, max, dist, if, sum, count, any, "
                       "all, start, addr, held, ran and wrote",
                       SPAN_ARGS(name));
}

uint32_t parse_formula(ExprParser *parser, const ScopeName *formula, const uint32_t *arguments) {
    for (const ExprSource *user = parser->source; user; user = user->user) {
        if (user->formula == formula) {
            return PARSER_FAIL(parser, "'%s' is defined by itself", formula->name);
        }
    }
    if (parser->builder.failed) {
        return 0;
    }
    ExprLocal parameters[FORMULA_PARAMETER_LIMIT];
    ExprSource source = {.scope = formula->scope, .formula = formula};
    for (uint32_t i = 0; i < formula->count; i++) {
        parameters[i] = (ExprLocal){scope_parameter(formula, i), arguments[i], source.locals};
        source.locals = &parameters[i];
    }
    const uint32_t root = parse_source(parser, source, formula->text);
    // Only the innermost formula is quoted, so that a long chain leaves room for the cause.
    if (parser->builder.failed && !parser->formula_quoted) {
        parser->formula_quoted = true;
        error_prefix(parser->builder.error, "in %s = \"%.160s\"", formula->name, formula->text);
    }
    return root;
}

static uint32_t parse_symbol(ExprParser *parser, const ScopeName *symbol) {
    ExprBuilder *builder = &parser->builder;
    uint32_t address = builder_constant(builder, symbol->number);
    if (parser_accept(parser, "[")) {
        const uint32_t index = parse_index(parser);
        const uint32_t stride = builder_constant(builder, symbol->type.size);
        address =
            builder_binary(builder, EXPR_ADD, address, builder_binary(builder, EXPR_MULTIPLY, index, stride));
    }
    const bool as_address = parser->wants_address || parser->symbol_leads;
    parser->symbol_leads = false;
    return as_address ? address : load(parser, symbol->type, address);
}

static uint32_t parse_table(ExprParser *parser, const ScopeName *table) {
    if (!parser_accept(parser, "[")) {
        return PARSER_FAIL(parser, "'%s' is a table; write %s[0] for its first item", table->name,
                           table->name);
    }
    const uint32_t index = parse_index(parser);
    return builder_look_up(&parser->builder, table->items, table->count, index);
}

static uint32_t fail_unknown(ExprParser *parser, Span name) {
    const char *nearest = scope_nearest(parser->source->scope, name);
    if (nearest) {
        return PARSER_FAIL(parser, "there is no name '%.*s'; did you mean '%s'?", SPAN_ARGS(name), nearest);
    }
    const bool hex = strspn(name.start, "0123456789abcdefABCDEF") >= name.length && name.length > 1;
    return PARSER_FAIL(parser, "there is no name '%.*s'%s", SPAN_ARGS(name),
                       hex ? "; a hexadecimal number begins with $" : "");
}

uint32_t parse_name(ExprParser *parser) {
    const Span name = parser_take(parser);
    Error not_a_type;
    ExprType type;
    if (parser_accept(parser, "(")) {
        return parse_call(parser, name);
    }
    if (token_is(parser->source->token, "[") && expr_type_parse_any(name, &type, &not_a_type) &&
        (type.digits == 0 || !scope_find(parser->source->scope, name))) {
        parser_take(parser);
        return parse_memory(parser, type);
    }
    const ExprLocal *local = find_local(parser, name);
    if (local) {
        return local->node;
    }
    const ScopeName *found = scope_find(parser->source->scope, name);
    if (!found) {
        uint32_t watched = 0;
        return parse_watched_name(parser, name, &watched) ? watched : fail_unknown(parser, name);
    }
    switch (found->kind) {
    case NAME_VALUE:
        return add_typed(parser, (ExprNode){.kind = EXPR_VALUE, .number = found->number}, found->type);
    case NAME_CONSTANT:
        return builder_constant(&parser->builder, found->number);
    case NAME_TABLE:
        return parse_table(parser, found);
    case NAME_SYMBOL:
        return parse_symbol(parser, found);
    case NAME_FORMULA:
        break;
    }
    return found->count == 0 ? parse_formula(parser, found, NULL)
                             : PARSER_FAIL(parser, "write it as %s(%s)", found->name, found->parameters);
}
