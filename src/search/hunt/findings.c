// The list of findings, and what makes two of them the same.
#include <stdlib.h>

#include "base/memory.h"
#include "base/output.h"
#include "machine/nes/instruction.h"
#include "machine/nes/state.h"
#include "movie/result.h"
#include "report/png_file.h"
#include "search/hunt/hunter.h"

// Instructions this near each other are taken for one routine, and tables this near for one list of objects.
enum { NEAR_CODE = 96, NEAR_TABLE = 16 };

bool detour_extend(Detour *detour, const Detour *from, const Input *inputs, uint32_t count, Error *error) {
    Input *whole = memory_new(from->count + count, sizeof *whole, error);
    if (!whole) {
        return false;
    }
    for (uint32_t at = 0; at < from->count + count; at++) {
        whole[at] = at < from->count ? from->inputs[at] : inputs[at - from->count];
    }
    free(detour->inputs);
    *detour = (Detour){from->start, from->count + count, whole};
    return true;
}

static size_t length_of(const Finding *finding) {
    return finding->leaves + finding->detour.count;
}

bool findings_offer(Hunt *hunt, const Glitch *glitch, const Savestate *from, const Input *inputs,
                    uint32_t count, Error *error) {
    Finding *place = NULL;
    Finding *least = NULL; // of its kind
    size_t alike = 0;
    for (Finding *known = hunt->findings; known < hunt->findings + hunt->finding_count; known++) {
        if (known->glitch.kind == glitch->kind) {
            alike++;
            place = known->glitch.key == glitch->key ? known : place;
            least = !least || known->glitch.values[0] < least->glitch.values[0] ? known : least;
        }
    }
    if (place && length_of(place) <= (size_t)from->leaves + from->detour.count + count) {
        return true;
    }
    if (!place && alike < FINDINGS_OF_A_KIND) {
        place = &hunt->findings[hunt->finding_count++];
    } else if (!place && least && glitch->kind == GLITCH_NEW_CODE &&
               least->glitch.values[0] < glitch->values[0]) {
        place = least;
    }
    if (!place) {
        return true;
    }
    place->glitch = *glitch;
    place->leaves = from->leaves;
    return detour_extend(&place->detour, &from->detour, inputs, count, error);
}

// Plays the inputs on a machine that stands at the finding's start. `shown` tells whether the last shows it.
static bool examine(const Hunt *hunt, Machine *machine, const Input *inputs, Finding *finding, bool *shown,
                    Error *error) {
    Detector *detector = detector_open(hunt->baseline, &hunt->places, machine, true, error);
    if (!detector) {
        return false;
    }
    const GlitchKind kind = finding->glitch.kind;
    detector_expect(detector, &finding->glitch);
    detector_begin(detector, &(uint32_t){(uint32_t)finding->leaves});
    const Sightings *sightings = detector_step(detector, inputs, 1);
    for (uint32_t at = 1; at < finding->detour.count; at++) {
        sightings = detector_step(detector, &inputs[at], 1);
    }
    *shown = sightings->lanes[kind] != 0 && sightings->glitches[kind][0].key == finding->glitch.key;
    if (*shown && kind != GLITCH_NEW_CODE) {
        finding->glitch = sightings->glitches[kind][0];
        finding->then_jams = kind != GLITCH_JAM && *batch_row(&machine->batch, ROW_JAMMED) != 0;
        finding->on_pointer =
            kind == GLITCH_OVERFLOW && hunt->baseline->uses[finding->glitch.address] & USE_POINTER;
    }
    detector_close(detector);
    return true;
}

static int compare_findings(const void *left, const void *right) {
    const Finding *a = left;
    const Finding *b = right;
    const int64_t orders[] = {
        (int64_t)a->glitch.kind - b->glitch.kind, b->on_pointer - a->on_pointer,
        a->glitch.kind == GLITCH_NEW_CODE ? b->glitch.values[0] - a->glitch.values[0] : 0,
        (int64_t)length_of(a) - (int64_t)length_of(b), (int64_t)(a->glitch.key - b->glitch.key)};
    size_t i = 0;
    while (i + 1 < COUNT_OF(orders) && orders[i] == 0) {
        i++;
    }
    return (orders[i] > 0) - (orders[i] < 0);
}

static bool are_near(CodePlace a, CodePlace b) {
    return a.rom_offset != NOT_IN_ROM && b.rom_offset != NOT_IN_ROM &&
           abs(a.rom_offset - b.rom_offset) < NEAR_CODE;
}

// `better` comes first in the list. One bad jump lands in many places, and one bad index spoils many tables.
static bool repeats(const Finding *finding, const Finding *better) {
    const Glitch *a = &finding->glitch;
    const Glitch *b = &better->glitch;
    if (a->kind == GLITCH_NEW_CODE) {
        return (b->kind == a->kind && are_near(a->place, b->place)) ||
               (finding->leaves == better->leaves && finding->detour.count <= better->detour.count &&
                memcmp(finding->detour.inputs, better->detour.inputs,
                       finding->detour.count * sizeof(Input)) == 0);
    }
    if (a->kind != b->kind || a->kind == GLITCH_STACK_WRAP) {
        return false;
    }
    if (a->kind == GLITCH_OVERFLOW || a->kind == GLITCH_OVERREAD) {
        return are_near(a->place, b->place) ||
               abs(instruction_operand(a->bytes, 0) - instruction_operand(b->bytes, 0)) < NEAR_TABLE;
    }
    return glitch_is_crash(a->kind) && places_equal(a->from, b->from);
}

// Sorts the findings, and drops the repeats and those whose kind is GLITCH_KINDS.
static void drop_needless(Hunt *hunt) {
    qsort(hunt->findings, hunt->finding_count, sizeof *hunt->findings, compare_findings);
    size_t kept = 0;
    for (size_t i = 0; i < hunt->finding_count; i++) {
        bool needless = hunt->findings[i].glitch.kind == GLITCH_KINDS;
        for (size_t better = 0; better < kept && !needless; better++) {
            needless = repeats(&hunt->findings[i], &hunt->findings[better]);
        }
        if (needless) {
            free(hunt->findings[i].detour.inputs);
        } else {
            hunt->findings[kept++] = hunt->findings[i];
        }
    }
    hunt->finding_count = kept;
}

bool findings_review(Hunt *hunt, Error *error) {
    bool ok = true;
    for (Finding *finding = hunt->findings; ok && finding < hunt->findings + hunt->finding_count; finding++) {
        bool shown = false;
        batch_fill(&hunt->single->batch, hunt->savestates[finding->detour.start].state);
        ok = examine(hunt, hunt->single, finding->detour.inputs, finding, &shown, error);
        finding->glitch.kind = shown ? finding->glitch.kind : GLITCH_KINDS;
    }
    drop_needless(hunt);
    return ok;
}

bool findings_drop_covered(Hunt *hunt, Error *error) {
    Detector *detector = detector_open(hunt->baseline, &hunt->places, hunt->single, false, error);
    for (Finding *finding = hunt->findings; detector && finding < hunt->findings + hunt->finding_count;
         finding++) {
        int32_t added = 0;
        batch_fill(&hunt->single->batch, hunt->savestates[finding->detour.start].state);
        detector_begin(detector, &(uint32_t){(uint32_t)finding->leaves});
        for (uint32_t at = 0; at < finding->detour.count; at++) {
            const Sightings *sightings = detector_step(detector, &finding->detour.inputs[at], 1);
            added = sightings->lanes[GLITCH_NEW_CODE] ? sightings->glitches[GLITCH_NEW_CODE][0].values[0] : 0;
        }
        if (finding->glitch.kind == GLITCH_NEW_CODE) {
            finding->glitch.values[0] = added;
            finding->glitch.kind = added < FEWEST_NEW_INSTRUCTIONS ? GLITCH_KINDS : GLITCH_NEW_CODE;
        }
    }
    const bool counted = detector != NULL;
    detector_close(detector);
    drop_needless(hunt);
    return counted;
}

typedef struct {
    const Hunt *hunt;
    Finding finding;
    Buffer picture;
} Proof;

static bool confirm(void *context, Machine *machine, const Movie *movie, Error *error) {
    Proof *proof = context;
    bool shown = false;
    return (movie->frames == length_of(&proof->finding) || FAIL(error, "the movie was not written whole")) &&
           machine_start_drawing(machine, error) &&
           examine(proof->hunt, machine, movie->inputs + proof->finding.leaves, &proof->finding, &shown,
                   error) &&
           (shown || FAIL(error, "the movie, as it was written, does not show the glitch")) &&
           png_encode(machine_picture(machine), &proof->picture, error);
}

bool hunt_write(Hunt *hunt, const Finding *finding, const char *movie_path, const char *picture_path,
                const char *comment, Error *error) {
    Game *game = hunt->request.game;
    Proof proof = {hunt, *finding, {0}};
    const Movie whole = game->movie;
    Movie beginning;
    if (!movie_copy(&beginning, &whole, finding->leaves, error)) {
        return false;
    }
    batch_fill(&hunt->single->batch, hunt->savestates[finding->detour.start].state);
    const ResultRequest request = {
        movie_path, finding->detour.inputs, finding->detour.count, comment, confirm,
        &proof,     .played = hunt->single};
    game->movie = beginning;
    const bool written = result_write(game, &request, error) &&
                         output_write(picture_path, &proof.picture, &game->warnings, error);
    game->movie = whole;
    movie_free(&beginning);
    buffer_free(&proof.picture);
    return written;
}
