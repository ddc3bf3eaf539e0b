// `ram --dump` and `ram --find`: bytes as they lie in memory and in the ROM.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/workbench/ram_job.h"
#include "movie/replay.h"
#include "workbench/code/banks.h"
#include "workbench/ram/ram_search.h"
#include "workbench/ram/rom_search.h"

enum { LINE_BYTES = 16, DUMP_LIMIT = 1 << 24 };

static void print_dump(uint32_t address, const Buffer *bytes) {
    for (size_t first = 0; first < bytes->size; first += LINE_BYTES) {
        char text[LINE_BYTES + 1] = "";
        printf("$%04zX ", address + first);
        for (size_t i = 0; i < LINE_BYTES; i++) {
            fputs(i == LINE_BYTES / 2 ? " " : "", stdout);
            if (first + i < bytes->size) {
                const uint8_t byte = bytes->data[first + i];
                printf(" %02X", byte);
                text[i] = (char)(byte < 0x80 && isprint(byte) ? byte : '.');
            } else {
                fputs("   ", stdout);
            }
        }
        printf("  %s\n", text);
    }
}

static bool read_bank(const RamJob *job, Span bank_text, AddressRange range, Buffer *bytes, Error *error) {
    const Rom *rom = &job->game->rom;
    if (!rom->prg || range.first < ROM_START) {
        return FAIL(error, "a bank goes with an address in an NES game's ROM, at $8000-$FFFF");
    }
    const Banks banks = banks_measure(rom);
    int64_t bank = 0;
    if (!text_integer(bank_text, 0, banks.count - 1, &bank, error)) {
        return FAIL_IN(error, "the bank");
    }
    if (range.first / banks.size != range.last / banks.size) {
        return FAIL(error, "the range runs past the end of the bank, which has %u KiB", banks.size >> 10);
    }
    buffer_append(bytes, rom->prg + bank * banks.size + range.first % banks.size,
                  range.last - range.first + 1);
    return true;
}

static bool read_memory(const RamJob *job, AddressRange range, Buffer *bytes, Error *error) {
    int64_t frame = (int64_t)job->game->movie.frames - 1;
    if (range.last - range.first >= DUMP_LIMIT) {
        return FAIL(error, "a dump has at most %d MiB", DUMP_LIMIT >> 20);
    }
    if (!call_integer(job->call, "frame", 0, MOVIE_FRAME_LIMIT - 1, &frame, error) ||
        !replay_run(job->machine, &job->game->movie, (size_t)(frame + 1), NULL, NULL, error)) {
        return false;
    }
    ram_warn_past_movie(job, (size_t)frame);
    for (uint64_t address = range.first; address <= range.last; address++) {
        buffer_append_byte(bytes, machine_read(job->machine, 0, (uint32_t)address));
    }
    return true;
}

Status ram_dump(RamJob *job, Error *error) {
    const char *text = call_text(job->call, "dump");
    const char *colon = strchr(text, ':');
    AddressRange range;
    Buffer bytes = {0};
    const bool read =
        ram_region(job->machine, job->names.symbol_scope, colon ? colon + 1 : text, &range, error) &&
        (colon ? read_bank(job, (Span){text, (size_t)(colon - text)}, range, &bytes, error)
               : read_memory(job, range, &bytes, error)) &&
        buffer_ok(&bytes, error);
    Status status = read || FAIL_IN(error, "--dump") ? STATUS_DONE : STATUS_BAD_INPUT;
    if (read && job->call->json) {
        json_t *list = json_array();
        for (size_t i = 0; i < bytes.size; i++) {
            json_array_append_new(list, json_integer(bytes.data[i]));
        }
        status = print_json(json_pack("{sI so}", "address", (json_int_t)range.first, "bytes", list), status,
                            error);
    } else if (read) {
        print_dump(range.first, &bytes);
    }
    buffer_free(&bytes);
    return status;
}

typedef struct {
    const Call *call;
    const Rom *rom;
    Banks banks;
    int64_t most;
    int64_t count;
    json_t *matches;
} Finder;

static void show_match(void *context, uint32_t offset, int32_t letter_a) {
    Finder *finder = context;
    const Rom *rom = finder->rom;
    if (finder->count++ >= finder->most) {
        return;
    }
    const bool in_prg = offset < rom->prg_size;
    const uint32_t address = in_prg ? banks_address(&finder->banks, offset) : offset - rom->prg_size;
    const uint32_t bank = offset / finder->banks.size;
    const uint32_t in_file = (uint32_t)(rom->prg - rom->file.data) + offset;
    if (finder->call->json) {
        json_array_append_new(finder->matches,
                              json_pack("{si ss so* si so*}", "offset", in_file, "part",
                                        in_prg ? "PRG" : "CHR", "bank", in_prg ? json_integer(bank) : NULL,
                                        "address", address, "letter_a",
                                        letter_a < 0 ? NULL : json_integer(letter_a)));
        return;
    }
    if (in_prg) {
        printf("%2u:$%04X", bank, address);
    } else {
        printf("CHR $%04X", address);
    }
    printf(letter_a < 0 ? "  file offset 0x%X\n" : "  file offset 0x%X, where A is $%02X\n", in_file,
           letter_a);
}

Status ram_find(RamJob *job, Error *error) {
    const Call *call = job->call;
    const char *bytes = call_text(call, "find");
    Finder finder = {call, &job->game->rom, .most = call->json ? INT32_MAX : RAM_USUAL_LISTED,
                     .matches = json_array()};
    CodeLog log = {0};
    const bool searched =
        (finder.rom->prg || FAIL(error, "only an NES game's ROM can be searched")) &&
        call_integer(call, "list", 0, INT32_MAX, &finder.most, error) &&
        code_log_create(&log, finder.rom, error) && banks_place(&finder.banks, &log, error) &&
        (bytes ? rom_find_bytes(finder.rom, bytes, show_match, &finder, error) || FAIL_IN(error, "--find")
               : rom_find_text(finder.rom, call_text(call, "find-text"), show_match, &finder, error) ||
                     FAIL_IN(error, "--find-text"));
    Status status = !searched ? STATUS_BAD_INPUT : finder.count > 0 ? STATUS_DONE : STATUS_NO;
    if (status == STATUS_NO) {
        error_set(error, "no match in %s", finder.rom->path);
    }
    if (searched && call->json) {
        status =
            print_json(json_pack("{sO sI}", "matches", finder.matches, "count", (json_int_t)finder.count),
                       status, error);
    } else if (finder.count > finder.most) {
        printf("and %lld more; --list shows them\n", (long long)(finder.count - finder.most));
    }
    json_decref(finder.matches);
    banks_free(&finder.banks);
    code_log_free(&log);
    return status;
}
