// Operators, by precedence climbing, and the ways into the parser.
#include <stdlib.h>
#include <string.h>

#include "base/address.h"
#include "base/memory.h"
#include "base/range.h"
#include "expr/parser.h"

enum { TOKEN_LIMIT = 1 << 20, QUOTED_LENGTH = 160 };
enum { COMPARISON = 3, UNARY = 10 };

typedef struct {
    const char *text;
    int precedence;
    ExprOperator op;
    bool swapped;
} Infix;

static const Infix infixes[] = {
    {"or", 1, EXPR_OR, false},
    {"and", 2, EXPR_AND, false},
    {"==", COMPARISON, EXPR_EQUAL, false},
    {"~=", COMPARISON, EXPR_UNEQUAL, false},
    {"<", COMPARISON, EXPR_LESS, false},
    {"<=", COMPARISON, EXPR_LESS_OR_EQUAL, false},
    {">", COMPARISON, EXPR_LESS, true},
    {">=", COMPARISON, EXPR_LESS_OR_EQUAL, true},
    {"|", 4, EXPR_BIT_OR, false},
    {"~", 5, EXPR_BIT_XOR, false},
    {"&", 6, EXPR_BIT_AND, false},
    {"<<", 7, EXPR_SHIFT_LEFT, false},
    {">>", 7, EXPR_SHIFT_RIGHT, false},
    {"+", 8, EXPR_ADD, false},
    {"-", 8, EXPR_SUBTRACT, false},
    {"*", 9, EXPR_MULTIPLY, false},
    {"//", 9, EXPR_DIVIDE, false},
    {"%", 9, EXPR_MODULO, false},
};

Span parser_take(ExprParser *parser) {
    const Span token = parser->source->token;
    parser->source->token = token_next(token);
    if (++parser->tokens_read > TOKEN_LIMIT) {
        PARSER_FAIL(parser, "it is too long once its formulas are written out");
    }
    return token;
}

bool parser_accept(ExprParser *parser, const char *text) {
    if (parser->builder.failed || !token_is(parser->source->token, text)) {
        return false;
    }
    parser_take(parser);
    return true;
}

static uint32_t fail_at_token(ExprParser *parser, const char *wanted) {
    const Span token = parser->source->token;
    if (token.length == 0) {
        return PARSER_FAIL(parser, "%s is missing at the end", wanted);
    }
    if (token_advice(token)) {
        return PARSER_FAIL(parser, "there is no '%.*s'; %s", SPAN_ARGS(token), token_advice(token));
    }
    return PARSER_FAIL(parser, "%s is missing before '%.20s'", wanted, token.start);
}

void parser_expect(ExprParser *parser, const char *text) {
    if (!parser_accept(parser, text)) {
        fail_at_token(parser, (const char[]){'\'', text[0], '\'', '\0'});
    }
}

static uint32_t parse_operators(ExprParser *parser, int lowest);

static uint32_t parse_operand(ExprParser *parser) {
    ExprBuilder *builder = &parser->builder;
    if (parser_accept(parser, "not")) {
        return wide_binary(builder, EXPR_EQUAL, parse_operators(parser, UNARY), 0);
    }
    if (parser_accept(parser, "-")) {
        return wide_binary(builder, EXPR_SUBTRACT, 0, parse_operators(parser, UNARY));
    }
    if (parser_accept(parser, "~")) {
        const uint32_t ones = builder_constant(builder, -1);
        return wide_binary(builder, EXPR_BIT_XOR, parse_operators(parser, UNARY), ones);
    }
    if (parser_accept(parser, "(")) {
        const uint32_t inner = parse_expression(parser);
        parser_expect(parser, ")");
        return inner;
    }
    const Span token = parser->source->token;
    if (parser_accept(parser, "true") || parser_accept(parser, "false")) {
        return builder_constant(builder, token_is(token, "true"));
    }
    if (token_is_number(token)) {
        Error why;
        int64_t number = 0;
        return address_parse(parser_take(parser), UINT32_MAX, &number, &why)
                   ? wide_literal(builder, number)
                   : PARSER_FAIL(parser, "%s", why.text);
    }
    const bool named = token_is_name(token) && (!token_is_keyword(token) || token_is(token, "if"));
    return named ? parse_name(parser) : fail_at_token(parser, "a value");
}

static const Infix *infix_of(Span token) {
    for (size_t i = 0; i < COUNT_OF(infixes); i++) {
        if (token_is(token, infixes[i].text)) {
            return &infixes[i];
        }
    }
    return NULL;
}

static uint32_t parse_operators(ExprParser *parser, int lowest) {
    if (parser->builder.failed || parser->depth >= EXPR_HEIGHT_LIMIT) {
        return PARSER_FAIL(parser, "it nests too deeply");
    }
    parser->depth++;
    uint32_t left = parse_operand(parser);
    const Infix *infix = NULL;
    for (int before = 0;
         !parser->builder.failed && (infix = infix_of(parser->source->token)) && infix->precedence >= lowest;
         before = infix->precedence) {
        if (before == COMPARISON && infix->precedence == COMPARISON) {
            PARSER_FAIL(parser, "comparisons do not chain; write a < b and b < c");
        }
        parser_take(parser);
        const uint32_t right = parse_operators(parser, infix->precedence + 1);
        left = wide_binary(&parser->builder, infix->op, infix->swapped ? right : left,
                           infix->swapped ? left : right);
    }
    parser->depth--;
    return left;
}

uint32_t parse_expression(ExprParser *parser) {
    return parse_operators(parser, 0);
}

uint32_t parse_source(ExprParser *parser, ExprSource source, const char *text) {
    ExprSource *user = parser->source;
    source.token = token_first(text);
    source.user = user;
    parser->source = &source;
    const uint32_t root = parse_expression(parser);
    if (token_is(source.token, ")") || token_is(source.token, "]")) {
        PARSER_FAIL(parser, "a '%c' closes nothing", source.token.start[0]);
    } else if (source.token.length > 0) {
        fail_at_token(parser, "an operator");
    }
    parser->source = user;
    return root;
}

static Expr *compile(const ExprScope *scope, const char *text, bool address, Error *error) {
    ExprParser parser = {.access = scope_access(scope), .wants_address = address};
    builder_begin(&parser.builder, text, error);
    Expr *expr = builder_end(&parser.builder, parse_source(&parser, (ExprSource){.scope = scope}, text));
    if (!expr) {
        error_prefix(error, "in \"%.*s%s\"", QUOTED_LENGTH, text, strlen(text) > QUOTED_LENGTH ? "..." : "");
    }
    return expr;
}

Expr *expr_compile(const ExprScope *scope, const char *text, Error *error) {
    return compile(scope, text, false, error);
}

bool expr_scope_check_formula(const ExprScope *scope, const char *name, Error *error) {
    const ScopeName *formula = scope_find(scope, token_first(name));
    if (!formula || formula->kind != NAME_FORMULA) {
        return FAIL(error, "there is no formula '%s'", name);
    }
    // A parameter may have to be a constant, such as the end of a range.
    static const uint32_t zeros[FORMULA_PARAMETER_LIMIT] = {0};
    ExprParser parser = {.access = scope_access(scope)};
    builder_begin(&parser.builder, name, error);
    Expr *expr = builder_end(&parser.builder, parse_formula(&parser, formula, zeros));
    const bool sound = expr != NULL;
    expr_free(expr);
    return sound;
}

bool expr_address(const ExprScope *scope, Span text, uint32_t *address, Error *error) {
    char *copy = memory_format(error, "%.*s", SPAN_ARGS(span_trim(text)));
    Expr *expr = copy ? compile(scope, copy, true, error) : NULL;
    int32_t constant = 0;
    const bool fixed = expr && (expr_is_constant(expr, &constant) ||
                                FAIL(error, "'%s' is not a fixed address; write one such as $0502", copy));
    *address = (uint32_t)constant;
    expr_free(expr);
    free(copy);
    return fixed;
}

bool expr_address_range(const ExprScope *scope, Span text, uint32_t *first, uint32_t *last, Error *error) {
    Span head;
    Span tail;
    if (!span_split_range(text, &head, &tail) && memchr(text.start, '-', text.length)) {
        head = span_cut(&tail, '-');
    }
    if (!expr_address(scope, head, first, error) || !expr_address(scope, tail, last, error)) {
        return false;
    }
    const ScopeName *symbol = scope_find(scope, span_trim(tail));
    *last += symbol && symbol->kind == NAME_SYMBOL ? symbol->count - 1 : 0;
    return *first <= *last || FAIL(error, "the range '%.*s' ends before it begins", SPAN_ARGS(text));
}
