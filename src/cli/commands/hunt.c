// `hunt`: looks for glitches along a movie.
#include "base/folder.h"
#include "base/interrupt.h"
#include "base/system.h"
#include "base/threads.h"
#include "cli/options/game.h"
#include "cli/options/symbol.h"
#include "cli/search/hunt_outcome.h"

enum { USUAL_SECONDS = 60, USUAL_FINDINGS = 20, EXPRESSION_LIMIT = LEVEL_EXPRESSION_LIMIT + 3 };

typedef struct {
    ExprScope *scope;
    Expr *all[EXPRESSION_LIMIT];
    size_t count;
} Expressions;

// Compiles each value of the option into `slots`.
static bool read_expressions(const Call *call, const char *name, Expressions *expressions, const Expr **slots,
                             size_t most, Error *error) {
    const char *text = NULL;
    for (size_t i = 0; (text = call_nth(call, name, i)); i++) {
        if (i == most) {
            return FAIL(error, "give --%s at most %zu time%s", name, most, most == 1 ? "" : "s");
        }
        slots[i] = expressions->all[expressions->count++] = expr_compile(expressions->scope, text, error);
        if (!slots[i]) {
            return FAIL_IN(error, "--%s", name);
        }
    }
    return true;
}

static bool read_places(const Call *call, const CodeCall *code, Expressions *expressions, PlaceExprs *places,
                        Error *error) {
    expressions->scope = expr_scope_new(code->scope, EXPR_MEMORY, error);
    if (!expressions->scope || !expr_scope_add_value(expressions->scope, "frame", error) ||
        !read_expressions(call, "level", expressions, places->levels, LEVEL_EXPRESSION_LIMIT, error)) {
        return false;
    }
    places->level_count = expressions->count;
    return read_expressions(call, "position", expressions, places->position, 2, error) &&
           read_expressions(call, "bounds", expressions, &places->bounds, 1, error);
}

static bool read_numbers(const Call *call, HuntRequest *request, Error *error) {
    const int64_t frames = (int64_t)request->game->movie.frames;
    int64_t first = 0;
    int64_t last = frames;
    int64_t tries = 0;
    int64_t most = USUAL_FINDINGS;
    int64_t threads = system_cores();
    int64_t seed = 0;
    request->seconds = call_flag(call, "tries") ? 0 : USUAL_SECONDS;
    const bool read =
        (frames > 0 || FAIL(error, "%s: it has no frames to learn normal play from", call->words[1])) &&
        call_integer(call, "to", 1, frames, &last, error) &&
        call_integer(call, "from", 0, last, &first, error) &&
        call_integer(call, "tries", 1, INT64_MAX, &tries, error) &&
        call_integer(call, "list", 1, INT32_MAX, &most, error) &&
        call_integer(call, "threads", 1, THREADS_LIMIT, &threads, error) &&
        call_integer(call, "seed", 0, INT64_MAX, &seed, error) &&
        call_seconds(call, "time", &request->seconds, error) &&
        (request->seconds > 0 || tries > 0 || FAIL(error, "--time: give more than 0"));
    request->first_frame = (size_t)first;
    request->last_frame = (size_t)last;
    request->tries = (uint64_t)tries;
    request->most_findings = (size_t)most;
    request->threads = (uint32_t)threads;
    request->seed = (uint64_t)seed;
    return read;
}

static Status run_hunt(const Call *call, Error *error) {
    CodeCall code = {0};
    Expressions expressions = {0};
    HuntRequest request = {.interrupted = interrupt_seen};
    HuntResult result;
    Hunt *hunt = NULL;
    const char *folder = NULL;
    if (call_require(call, "output", &folder, error) && code_call_open(&code, call, call->words[1], error)) {
        request.game = code.game;
        if (read_numbers(call, &request, error) &&
            read_places(call, &code, &expressions, &request.places, error) && folder_create(folder, error)) {
            interrupt_catch();
            hunt = hunt_run(&request, &result, error);
        }
    }
    const Status status =
        hunt ? hunt_report(call, &code, &request.places, hunt, &result, error) : STATUS_BAD_INPUT;
    hunt_free(hunt);
    for (size_t i = 0; i < expressions.count; i++) {
        expr_free(expressions.all[i]);
    }
    expr_scope_free(expressions.scope);
    code_call_close(&code);
    return status;
}

static const Option hunt_options[] = {
    {"output", "FOLDER", "write a movie and a screenshot of each finding here", 'o'},
    {"time", "TIME", "how long to hunt (default 1m); Ctrl-C ends it sooner, and keeps the findings", 0},
    {"from", "FRAME", "leave the movie no earlier than this", 0},
    {"to", "FRAME", "leave the movie no later than this", 0},
    {"level", "EXPR", "the level or the room, to find changes that are out of order; may be repeated", 0},
    {"position", "EXPR", "the player's x, and then y, to find places that are out of bounds", 0},
    {"bounds", "EXPR", "true while the player is in bounds (default: near where the movie goes)", 0},
    {"list", "N", "report at most N findings (default 20)", 0},
    {"tries", "N", "end after this many batches of random play, in place of a time", 0},
    {"seed", "N", "another seed gives other random inputs", 0},
    {"threads", "N", "how many cores to use (default: all)", 0},
    {0},
};

const Command hunt_commands[] = {
    {.name = "hunt",
     .words = "ROM MOVIE -o FOLDER",
     .fewest_words = 2,
     .most_words = 2,
     .summary = "Look for inputs that make an NES game do what it never does in normal play",
     .example = "frameshave hunt demo.nes demo.fm2 --symbols demo.labels --level mode --tries 20 -o findings",
     .options = {hunt_options, symbol_options, game_options},
     .run = run_hunt},
    {0},
};
