#include "cli/search/hunt_outcome.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cli/options/game.h"
#include "cli/outputs.h"

static const char *const kind_names[GLITCH_KINDS] = {
    [GLITCH_RAM_CODE] = "ram-code",           [GLITCH_LEVEL_SKIP] = "level-skip",
    [GLITCH_DATA_CODE] = "data-code",         [GLITCH_STACK_WRAP] = "stack-wrap",
    [GLITCH_OVERFLOW] = "overflow",           [GLITCH_JAM] = "jam",
    [GLITCH_OUT_OF_BOUNDS] = "out-of-bounds", [GLITCH_NEW_LEVEL] = "new-level",
    [GLITCH_OVERREAD] = "overread",           [GLITCH_NEW_CODE] = "new-code"};

static bool is_about_code(GlitchKind kind) {
    return kind != GLITCH_LEVEL_SKIP && kind != GLITCH_NEW_LEVEL && kind != GLITCH_OUT_OF_BOUNDS;
}

static void explain_code(const CodeCall *code, const Finding *finding, Buffer *text) {
    const Glitch *glitch = &finding->glitch;
    const CodeName place = code_call_describe(code, glitch->place);
    const InstructionText instruction =
        code_names_instruction(&code->names, glitch->bytes, glitch->place.address, NOT_IN_ROM);
    const CodeName victim = code_names_text(&code->names, glitch->address, NOT_IN_ROM);
    switch (glitch->kind) {
    case GLITCH_RAM_CODE:
        buffer_format(text, "the CPU runs code outside the ROM, at $%04X", glitch->place.address);
        break;
    case GLITCH_DATA_CODE:
        buffer_format(text, "the CPU runs data as code at %s", place.text);
        break;
    case GLITCH_JAM:
        buffer_format(text, "the CPU jams at %s", place.text);
        break;
    case GLITCH_STACK_WRAP:
        buffer_format(text, "the stack wraps round: `%s` at %s %s", instruction.text, place.text,
                      glitch->key ? "pushes when it is full" : "pulls when it is empty");
        return;
    case GLITCH_OVERFLOW:
        buffer_format(text, "`%s` at %s has index %d, and writes past its table to %s $%04X%s%s",
                      instruction.text, place.text, glitch->values[0],
                      finding->on_pointer ? "the pointer at" : "another variable at", glitch->address,
                      victim.text[0] ? " " : "", victim.text);
        return;
    case GLITCH_OVERREAD:
        buffer_format(text, "`%s` at %s has index %d, and reads past its table from the code at $%04X",
                      instruction.text, place.text, glitch->values[0], glitch->address);
        return;
    default:
        buffer_format(text, "the code at %s runs, which the movie never reached: %d new instructions",
                      place.text, glitch->values[0]);
        return;
    }
    buffer_format(text, ", coming from %s%s", code_call_describe(code, glitch->from).text,
                  finding->then_jams ? ", and then jams" : "");
}

static void explain(const CodeCall *code, const PlaceExprs *places, const Finding *finding, Buffer *text) {
    const Glitch *glitch = &finding->glitch;
    if (is_about_code(glitch->kind)) {
        explain_code(code, finding, text);
    } else if (glitch->kind != GLITCH_OUT_OF_BOUNDS) {
        buffer_format(text, "%s goes from %d to %d, which %s", expr_text(places->levels[glitch->which]),
                      glitch->values[0], glitch->values[1],
                      glitch->kind == GLITCH_LEVEL_SKIP ? "the movie reaches only later"
                                                        : "the movie never reaches");
    } else if (places->bounds) {
        buffer_format(text, "%s is no longer true", expr_text(places->bounds));
    } else {
        const size_t axis = (size_t)(glitch->key - 1) / 2;
        buffer_format(text, "%s is %d, far %s all that the movie reaches", expr_text(places->position[axis]),
                      glitch->values[axis], glitch->key % 2 ? "below" : "above");
    }
    for (size_t i = 0; i < text->size; i++) {
        text->data[i] = text->data[i] < ' ' ? ' ' : text->data[i];
    }
}

// The name depends on the glitch alone, so that another hunt gives it the same one.
static char *path_for(const char *folder, const Glitch *glitch, const char *extension, Error *error) {
    return memory_format(error, "%s/%s-%04" PRIX64 "%s", folder, kind_names[glitch->kind], glitch->key,
                         extension);
}

static bool report_finding(const Call *call, const CodeCall *code, const PlaceExprs *places, Hunt *hunt,
                           const Finding *finding, json_t *list, Error *error) {
    const MovieFormat *format = code->game->movie.format;
    const char *folder = call_text(call, "output");
    const Glitch *glitch = &finding->glitch;
    const size_t frame = finding->leaves + finding->detour.count - 1;
    char *movie =
        path_for(folder, glitch, format->write && !format->by_poll ? format->extension : ".fm2", error);
    char *picture = path_for(folder, glitch, ".png", error);
    Buffer text = {0};
    explain(code, places, finding, &text);
    const bool written = movie && picture && buffer_ok(&text, error) &&
                         call_check_output(call, movie, error) &&
                         hunt_write(hunt, finding, movie, picture, buffer_text(&text), error);
    print_warnings(&code->game->warnings);
    if (written) {
        json_array_append_new(
            list, json_pack("{ss ss sI sI ss ss so*}", "kind", kind_names[glitch->kind], "text",
                            buffer_text(&text), "frame", (json_int_t)frame, "leaves_at",
                            (json_int_t)finding->leaves, "movie", movie, "screenshot", picture, "at",
                            is_about_code(glitch->kind) ? code_call_place_json(code, glitch->place) : NULL));
    }
    if (written && !call->json) {
        printf("%2zu. %s\n    %s: frame %zu, with new inputs from frame %zu\n", json_array_size(list),
               buffer_text(&text), movie, frame, finding->leaves);
    }
    buffer_free(&text);
    free(movie);
    free(picture);
    return written;
}

Status hunt_report(const Call *call, const CodeCall *code, const PlaceExprs *places, Hunt *hunt,
                   const HuntResult *result, Error *error) {
    json_t *list = json_array();
    for (size_t i = 0; i < result->count; i++) {
        if (!report_finding(call, code, places, hunt, &result->findings[i], list, error)) {
            json_decref(list);
            return STATUS_BAD_INPUT;
        }
    }
    const Status status = result->count > 0 ? STATUS_DONE : STATUS_NO;
    error_set(error, "nothing was found; give it more --time");
    if (call->json) {
        return print_json(json_pack("{so sI sI si si}", "findings", list, "left_out",
                                    (json_int_t)result->left_out, "steps", (json_int_t)result->steps,
                                    "movie_instructions", result->movie_instructions, "new_instructions",
                                    result->new_instructions),
                          status, error);
    }
    json_decref(list);
    if (result->left_out > 0) {
        printf("and %zu more; --list shows them\n", result->left_out);
    }
    fflush(stdout);
    fprintf(stderr, "played %" PRIu64 " frames, and reached %u instructions besides the movie's %u\n",
            result->steps, result->new_instructions, result->movie_instructions);
    return status;
}
