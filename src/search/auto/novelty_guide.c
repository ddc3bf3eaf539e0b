#include "search/auto/novelty_guide.h"

#include "base/memory.h"
#include "base/random.h"
#include "search/auto/news.h"
#include "search/speeds.h"

enum { PROGRESS_FRAMES = 4, GROUND_WEIGHT = 2, MAP_SHARE = 4 };
// A score by areas is the area's part, then how fresh the cell is, then a number that settles ties.
enum { FRESH_LEVELS = 64, TIE_LEVELS = 64, AREA_LIMIT = INT32_MAX / FRESH_LEVELS / TIE_LEVELS - 1 };

// The depth at which a state first had this key.
static uint32_t find_arrival(WrapperInstance *instance, uint64_t key, uint32_t depth) {
    const NoveltyGuide *guide = (const NoveltyGuide *)instance->wrapper;
    key |= 1;
    const GraphSlot *slot = guide->cells.slots ? cell_graph_slot(&guide->cells, key) : NULL;
    const bool is_new = !slot || slot->key == 0;
    buffer_append(&((NewsInstance *)instance)->news, &key, is_new ? sizeof key : 0);
    return is_new ? depth : ((const uint32_t *)guide->arrivals.data)[slot->cell];
}

static uint64_t square_of(const uint32_t shifts[2], const Evaluation *evaluation, uint32_t lane) {
    return place_hash(shifts, evaluation->x[lane], evaluation->y[lane], (uint32_t)evaluation->zone[lane],
                      evaluation->stage[lane]);
}

static void score_by_cell(WrapperInstance *instance, Evaluation *evaluation) {
    const NoveltyGuide *guide = (const NoveltyGuide *)instance->wrapper;
    FOR_EACH_LANE(lane, evaluation->active & ~evaluation->failed) {
        const uint32_t arrival =
            find_arrival(instance, square_of(guide->style.shifts, evaluation, lane), evaluation->depth);
        evaluation->score[lane] = (int32_t)arrival + PROGRESS_FRAMES * evaluation->score[lane];
    }
}

static uint64_t pose_of(const NoveltyGuide *guide, const Evaluation *evaluation, uint32_t lane) {
    const uint32_t dx = (uint32_t)evaluation->x[lane] - (uint32_t)evaluation->parents.x[lane];
    const uint32_t dy = (uint32_t)evaluation->y[lane] - (uint32_t)evaluation->parents.y[lane];
    return guide->wrapper.inner->has_pose ? (uint32_t)evaluation->pose[lane]
           : evaluation->depth > 0        ? (uint64_t)dx << 32 | dy
                                          : 0;
}

static void score_by_area(WrapperInstance *instance, Evaluation *evaluation) {
    const NoveltyGuide *guide = (const NoveltyGuide *)instance->wrapper;
    const NoveltyStyle *style = &guide->style;
    const uint32_t side = MIN(MIN(style->shifts[0], style->shifts[1]) + style->area_shift, 31);
    const uint32_t area_shifts[] = {MAX(side, style->shifts[0]), MAX(side, style->shifts[1])};
    const uint32_t depth = evaluation->depth;
    FOR_EACH_LANE(lane, evaluation->active & ~evaluation->failed) {
        const uint64_t cell =
            random_mix(square_of(style->shifts, evaluation, lane) + pose_of(guide, evaluation, lane));
        const uint32_t age = MIN(depth - find_arrival(instance, cell, depth), FRESH_LEVELS - 1);
        // An area that is new only for what has been done elsewhere counts for less than one never seen.
        const uint64_t ground = place_hash(area_shifts, evaluation->x[lane], evaluation->y[lane],
                                           ~(uint32_t)evaluation->room[lane], evaluation->stage[lane]);
        const int64_t progress = style->ignores_score ? 0 : evaluation->score[lane];
        const int64_t lead = find_arrival(instance, square_of(area_shifts, evaluation, lane), depth) +
                             GROUND_WEIGHT * (int64_t)find_arrival(instance, ground, depth) +
                             (GROUND_WEIGHT + 1) * PROGRESS_FRAMES * progress;
        const int32_t rank = (int32_t)MAX(MIN(lead, AREA_LIMIT), -AREA_LIMIT) * FRESH_LEVELS - (int32_t)age;
        evaluation->score[lane] = rank * TIE_LEVELS + (int32_t)(random_mix(cell + depth) % TIE_LEVELS);
        evaluation->pose[lane] = (int32_t)(cell >> 32);
    }
}

Evaluator novelty_guide_open(NoveltyGuide *guide, const Evaluator *inner, NoveltyStyle style,
                             uint64_t map_memory) {
    *guide = (NoveltyGuide){.wrapper = {.inner = inner,
                                        .instance_size = sizeof(NewsInstance),
                                        .amend = style.area_shift > 0 ? score_by_area : score_by_cell,
                                        .release = news_release},
                            .style = style,
                            .limit = map_memory / MAP_SHARE};
    Evaluator evaluator = evaluator_wrap(&guide->wrapper);
    evaluator.reads_depth = true;
    evaluator.pose_is_key = style.area_shift > 0;
    evaluator.reads_parents |= evaluator.pose_is_key;
    return evaluator;
}

void novelty_guide_close(NoveltyGuide *guide) {
    cell_graph_free(&guide->cells);
    buffer_free(&guide->arrivals);
}

bool novelty_guide_collect(NoveltyGuide *guide, const WorkerPool *pool, Cluster *cluster, uint32_t depth,
                           Error *error) {
    Buffer *news = news_gather(&guide->wrapper, pool->workers, pool->count, cluster, error);
    if (cell_graph_bytes(&guide->cells) > guide->limit) {
        novelty_guide_close(guide);
    }
    for (size_t i = 0; news && i < news->size / sizeof(uint64_t); i++) {
        const uint32_t known = guide->cells.cells;
        if (!cell_graph_add(&guide->cells, ((const uint64_t *)news->data)[i], error)) {
            return false;
        }
        buffer_append(&guide->arrivals, &depth, guide->cells.cells > known ? sizeof depth : 0);
    }
    if (news) {
        buffer_truncate(news, 0);
    }
    return news && buffer_ok(&guide->arrivals, error);
}
