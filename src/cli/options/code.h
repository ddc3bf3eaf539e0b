// What disasm, xref and trace share: a cartridge, its symbols, and the map of its code.
#pragma once

#include "cli/command.h"
#include "workbench/code/calls.h"
#include "workbench/code/map.h"
#include "workbench/code/names.h"

// For the commands that go by the map.
extern const Option code_options[];

typedef struct {
    Game *game;
    size_t frames; // to replay: those of --frames, or else the movie's
    CodeLog log;
    CodeMap map;
    Symbols symbols;
    CodeNames names;
    ExprScope *scope;
} CodeCall;

// The ROM is the call's first word; `movie` may be NULL. The caller closes it either way.
bool code_call_open(CodeCall *code, const Call *call, const char *movie, Error *error);
void code_call_close(CodeCall *code);

// Once the replay has filled the log: maps the code again, with --entry, and writes --cdl-out.
bool code_call_finish(CodeCall *code, const Call *call, Error *error);

typedef struct {
    int32_t bank; // as given, or that of a symbol; else STEP_NO_BANK
    uint32_t first;
    uint32_t last;
} BankedRange;

// "[BANK:]ADDRESS" or "[BANK:]FIRST-LAST".
bool code_call_range(const CodeCall *code, const char *text, BankedRange *range, Error *error);
// The same, as offsets in PRG.
bool code_call_place(const CodeCall *code, const char *text, uint32_t *first, uint32_t *last, Error *error);

// " 3:$8000", as the options take it, or "--:$0300" for code in RAM.
typedef struct {
    char text[16];
} PlaceText;

PlaceText code_call_place_text(const CodeCall *code, int32_t offset, uint16_t address);

// The place with no padding, and the routine that it is in if that has a name: "0:$C52E take_gem".
CodeName code_call_describe(const CodeCall *code, CodePlace place);
// Its `bank`, `address` and `routine`.
json_t *code_call_place_json(const CodeCall *code, CodePlace place);
