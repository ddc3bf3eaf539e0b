#include "cli/workbench/rng_place.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const use_names[] = {
    [RNG_DRAWS] = "draws", [RNG_READS] = "reads", [RNG_WRITES] = "writes"};

static void add_fields(const CodeCall *code, const RngPlace *place, const RngUsers *users, json_t *fields) {
    json_t *list = json_array();
    for (const RngUser *user = users->items; user < users->items + users->count; user++) {
        json_t *object = code_call_place_json(code, user->place);
        json_object_update_new(object,
                               json_pack("{ss si sI sI}", "use", use_names[user->use], "routine_address",
                                         user->routine.address, "count", (json_int_t)user->count,
                                         "first_frame", (json_int_t)user->first_frame));
        json_array_append_new(list, object);
    }
    json_object_update_new(fields, json_pack("{si si sb so so}", "address", place->address, "size",
                                             place->size, "big_endian", place->big_endian, "stepper",
                                             code_call_place_json(code, place->stepper), "users", list));
}

static void print_place(const CodeCall *code, const RngPlace *place, const RngUsers *users, bool certain) {
    printf("the state %s at $%04X", certain ? "is" : "seems to be", place->address);
    if (place->size > 1) {
        printf("-$%04X%s", place->address + place->size - 1,
               !certain            ? ""
               : place->big_endian ? ", high byte first"
                                   : ", low byte first");
    }
    printf(", and %s steps it\n", code_call_describe(code, place->stepper).text);
    for (const RngUser *user = users->items; user < users->items + users->count; user++) {
        printf("%s  %-6s  ", code_call_place_text(code, user->place.rom_offset, user->place.address).text,
               use_names[user->use]);
        if (!places_equal(user->routine, user->place)) {
            printf("in %s, ", code_call_describe(code, user->routine).text);
        }
        printf("%" PRIu64 " time%s from frame %zu\n", user->count, user->count == 1 ? "" : "s",
               user->first_frame);
    }
}

bool rng_search_game(const Call *call, uint32_t most_draws, RngIdentity *identity, RngSamples *samples,
                     json_t *fields, Error *error) {
    if (call_flag(call, "core") || call_flag(call, "game") || call_flag(call, "bits")) {
        return FAIL(error, "with --core, --game or --bits, say where the state is with --watch");
    }
    CodeCall code;
    RngPlace place = {0};
    RngUsers users = {0};
    const bool searched =
        code_call_open(&code, call, call_word(call, 1), error) &&
        (code.frames > 1 || FAIL(error, "give a movie or --frames")) &&
        rng_locate(code.game, code.frames, most_draws, &place, identity, error) &&
        (place.size == 0 || rng_find_users(code.game, code.frames, &place, &users, samples, error));
    if (searched && place.size > 0 && call->json) {
        add_fields(&code, &place, &users, fields);
    } else if (searched && place.size > 0) {
        print_place(&code, &place, &users, identity->found);
    }
    code_call_close(&code);
    return searched;
}
