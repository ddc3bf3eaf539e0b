// What the parts of the parser share: parse.c reads operators, and parse_name.c all that begins with a
// name. Each function returns the node that it has read.
#pragma once

#include "expr/scope.h"
#include "expr/token.h"
#include "expr/wide.h"

// A loop's index or a formula's parameter.
typedef struct ExprLocal {
    Span name;
    uint32_t node;
    const struct ExprLocal *outer;
} ExprLocal;

// A text being read: the expression itself, or a formula that it uses.
typedef struct ExprSource {
    Span token;
    const ExprScope *scope;
    const ExprLocal *locals;
    const ScopeName *formula;
    const struct ExprSource *user;
} ExprSource;

typedef struct {
    ExprBuilder builder;
    ExprSource *source;
    ExprAccess access;
    bool wants_address; // so every symbol stands for its address
    bool symbol_leads;  // so the next one does
    bool formula_quoted;
    uint32_t depth;
    uint32_t loop_depth;
    uint32_t tokens_read;
} ExprParser;

#define PARSER_FAIL(parser, ...) BUILDER_FAIL(&(parser)->builder, __VA_ARGS__)

// Returns the present token and moves past it.
Span parser_take(ExprParser *parser);
// Moves past the token if it is `text`. False after a failure, so that loops end.
bool parser_accept(ExprParser *parser, const char *text);
void parser_expect(ExprParser *parser, const char *text);

uint32_t parse_expression(ExprParser *parser);
// All of `text`, with the names of `source`.
uint32_t parse_source(ExprParser *parser, ExprSource source, const char *text);
uint32_t parse_name(ExprParser *parser);
uint32_t parse_formula(ExprParser *parser, const ScopeName *formula, const uint32_t *arguments);

// parse_watched.c. If the name, just taken, is one of those that watchpoints answer, these read it and return
// true. The second is for a name whose opening bracket has been taken too.
bool parse_watched_name(ExprParser *parser, Span name, uint32_t *node);
bool parse_watched_call(ExprParser *parser, Span name, uint32_t *node);
