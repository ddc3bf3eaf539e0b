// `ram --rare`: the bytes that seldom change, and when they do.
#include <stdlib.h>

#include "base/memory.h"
#include "cli/workbench/ram_job.h"
#include "workbench/ram/rare.h"

static bool read_regions(const RamJob *job, AddressRanges *within, Error *error) {
    within->items = memory_new(job->call->given_count, sizeof *within->items, error);
    for (const char *text = NULL; within->items && (text = call_nth(job->call, "in", within->count));
         within->count++) {
        if (!ram_region(job->machine, job->names.symbol_scope, text, &within->items[within->count], error)) {
            return FAIL_IN(error, "--in");
        }
    }
    return within->items != NULL;
}

static bool read_request(const RamJob *job, RareBytes *rare, Error *error) {
    int64_t most = 0;
    int64_t first = -1;
    int64_t last = (int64_t)job->game->movie.frames - 1;
    const bool read = call_integer(job->call, "rare", 1, RARE_CHANGES_LIMIT, &most, error) &&
                      call_integer(job->call, "to", 0, MOVIE_FRAME_LIMIT - 1, &last, error) &&
                      (last >= 0 || FAIL(error, "--rare needs a movie, or --to")) &&
                      call_integer(job->call, "from", 0, last, &first, error);
    *rare = (RareBytes){.first_frame = first < 0 ? SIZE_MAX : (size_t)first,
                        .last_frame = (size_t)last,
                        .most_changes = (uint32_t)most};
    return read;
}

static json_t *rare_json(const RareBytes *rare) {
    json_t *addresses = json_array();
    json_t *bytes = json_array();
    for (const RareByte *byte = rare->bytes; byte < rare->bytes + rare->count; byte++) {
        json_t *changes = json_array();
        for (const RareChange *change = byte->changes; change < byte->changes + byte->count; change++) {
            json_array_append_new(changes,
                                  json_pack("{si si}", "frame", change->frame, "value", change->value));
        }
        json_array_append_new(addresses, json_integer(byte->address));
        json_array_append_new(bytes, json_pack("{si si so}", "address", byte->address, "first",
                                               byte->first_value, "changes", changes));
    }
    return json_pack("{so so}", "addresses", addresses, "bytes", bytes);
}

static void print_rare(const RamJob *job, const RareBytes *rare, size_t most) {
    for (const RareByte *byte = rare->bytes; byte < rare->bytes + MIN(rare->count, most); byte++) {
        Buffer name = {0};
        symbols_append_name(&job->names.symbols, byte->address, &name);
        printf("$%04X  %s%s%u", byte->address, buffer_text(&name), name.size > 0 ? "  " : "",
               byte->first_value);
        for (const RareChange *change = byte->changes; change < byte->changes + byte->count; change++) {
            printf(", %u at %u", change->value, change->frame);
        }
        putchar('\n');
        buffer_free(&name);
    }
    if (rare->count > most) {
        printf("and %zu more; --list shows them\n", rare->count - most);
    }
}

Status ram_rare(RamJob *job, Error *error) {
    RamQuery query = {.type = EXPR_U8};
    RareBytes rare = {0};
    int64_t most = RAM_USUAL_LISTED;
    Status status = STATUS_BAD_INPUT;
    if (read_regions(job, &query.within, error) && read_request(job, &rare, error) &&
        call_integer(job->call, "list", 0, INT32_MAX, &most, error) &&
        rare_bytes_find(&rare, job->machine, &job->game->movie, &query, error)) {
        ram_warn_past_movie(job, rare.last_frame);
        status = rare.count > 0 ? STATUS_DONE : STATUS_NO;
        error_set(error, "no byte changes at least once and at most %u times", rare.most_changes);
        if (job->call->json) {
            status = print_json(rare_json(&rare), status, error);
        } else {
            print_rare(job, &rare, (size_t)most);
        }
    }
    rare_bytes_free(&rare);
    ram_query_free(&query);
    return status;
}
