#include "search/auto/novelty_guide.h"

#include "search/auto/news.h"
#include "search/speeds.h"

enum { PROGRESS_FRAMES = 4, MAP_SHARE = 4 };

static void amend(WrapperInstance *instance, Evaluation *evaluation) {
    const NoveltyGuide *guide = (const NoveltyGuide *)instance->wrapper;
    FOR_EACH_LANE(lane, evaluation->active & ~evaluation->failed) {
        const uint64_t key = 1 | place_hash(guide->shifts, evaluation->x[lane], evaluation->y[lane],
                                            (uint32_t)evaluation->zone[lane], evaluation->stage[lane]);
        const GraphSlot *slot = guide->cells.slots ? cell_graph_slot(&guide->cells, key) : NULL;
        const bool is_new = !slot || slot->key == 0;
        const uint32_t arrival =
            is_new ? evaluation->depth : ((const uint32_t *)guide->arrivals.data)[slot->cell];
        buffer_append(&((NewsInstance *)instance)->news, &key, is_new ? sizeof key : 0);
        evaluation->score[lane] = (int32_t)arrival + PROGRESS_FRAMES * evaluation->score[lane];
    }
}

Evaluator novelty_guide_open(NoveltyGuide *guide, const Evaluator *inner, const uint32_t shifts[2],
                             uint64_t map_memory) {
    *guide = (NoveltyGuide){.wrapper = {.inner = inner,
                                        .instance_size = sizeof(NewsInstance),
                                        .amend = amend,
                                        .release = news_release},
                            .shifts = {shifts[0], shifts[1]},
                            .limit = map_memory / MAP_SHARE};
    Evaluator evaluator = evaluator_wrap(&guide->wrapper);
    evaluator.reads_depth = true;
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
