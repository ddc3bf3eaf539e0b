#include "cli/options/verify.h"

#include "movie/verify.h"

static json_t *difference_json(const RamDifference *difference, bool exists) {
    return exists ? json_pack("{sI si si si}", "frame", (json_int_t)difference->frame, "address",
                              difference->address, "ours", difference->ours, "fceux", difference->theirs)
                  : json_null();
}

Status call_verify(const Call *call, const Game *game, const Movie *movie, json_t *object, Error *error) {
    Verdict verdict;
    if (!verify_in_fceux(&game->rom, movie, call_text(call, "fceux"), &verdict, error)) {
        return STATUS_BAD_INPUT;
    }
    if (call->json) {
        json_object_set_new(object, "in_sync", json_boolean(verdict.in_sync));
        json_object_set_new(object, "frames_differing", json_integer((json_int_t)verdict.frames_differing));
        json_object_set_new(object, "first_difference",
                            difference_json(&verdict.first, verdict.frames_differing > 0));
        json_object_set_new(object, "departure", difference_json(&verdict.departure, !verdict.in_sync));
    } else {
        Error sentence;
        verify_describe(&verdict, &sentence);
        printf("%s: %s\n", verdict.in_sync ? "in sync" : "desync", sentence.text);
    }
    return verdict.in_sync ? STATUS_DONE : STATUS_NO;
}
