#include "search/auto/map_guide.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "search/auto/news.h"
#include "search/speeds.h"

enum {
    RECENT_MOVES = 1 << 15,
    FINER_THAN_PLACES = 3, // a cell is this many halvings of a beam's place
    STILL_LIMIT = 1023,
    MOVING = STILL_LIMIT + 1,
    SPEED_LIMIT = 15,
    DEPTH_BITS = 24,
    MOVES_AHEAD = 8, // for which memory is asked for

    // A state's cost is in points, and lower is better.
    FRAME_POINTS = 16,
    SUBGOAL_POINTS = 16, // off, for each that it has passed
    MOST_LOSS = 2047,
    MOST_SMOOTHED = 4 * FRAME_POINTS,
    SHORTAGE_POINTS = 4,      // for each frame that the fuel will not last
    LOADING_POINTS = 1 << 24, // while the level is not there yet
    ENDING_POINTS = -(1 << 16),
};

typedef enum { PHASE_LOADING, PHASE_PLAYING, PHASE_ENDING } LevelPhase;

// What a state hands down to its children.
typedef union {
    struct {
        uint64_t context : 19; // a hash of the zone, the stage and the context bytes
        uint64_t motion : 11;  // frames for which it has stood still, or MOVING and its speeds
        uint64_t phase : 2;
        uint64_t passed : 3; // how many subgoals, in the lowest bits
        uint64_t pose : 10;  // a hash of the pose bytes
        uint64_t sum : 8;    // of their triggers
        uint64_t loss : 11;  // what its speed adds to its position's distance, in quarters of a frame
    };
    uint64_t word;
} Heritage;

// What the map says about the end of a move.
typedef struct {
    uint64_t key;
    uint16_t distances[LAYERS];
    uint32_t cell; // by position
} RecentMove;

typedef struct {
    NewsInstance base; // its news are the MapMoves that the map lacks, or that raise a mark
    RecentMove recent[RECENT_MOVES];
} MapReader;

// The subgoals of a batch.
typedef struct {
    uint8_t passed[LANES_LIMIT];
    uint8_t sum[LANES_LIMIT];
    uint8_t in_order[LANES_LIMIT]; // how many come before the first that is not passed
    uint32_t set[LANES_LIMIT];     // a hash of which are
    uint32_t context[LANES_LIMIT];
    uint32_t pose[LANES_LIMIT];
} LaneProgress;

static bool is_by_map(const MapGuide *guide) {
    return guide->mode == GUIDE_BY_MAP || guide->mode == GUIDE_WITHOUT_LEARNING;
}

static void hash_rows(const Batch *batch, const uint32_t *rows, uint32_t count, uint32_t *hashes) {
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *bytes = batch_row(batch, rows[i]);
        for (uint32_t lane = 0; lane < batch->lanes; lane++) {
            hashes[lane] = hashes[lane] * 0x9E3779B1U + bytes[lane];
        }
    }
}

// Values that the studied route never had, such as those of another random draw, would lead off the map.
static uint32_t usual_context(const MapGuide *guide, uint32_t context) {
    bool is_known = false;
    for (uint32_t i = 0; i < guide->context_count; i++) {
        is_known |= guide->contexts[i] == context;
    }
    return is_known || guide->learns_contexts ? context : guide->contexts[0];
}

static void read_progress(const MapGuide *guide, const Batch *batch, LaneSet active, LaneProgress *progress) {
    const Subgoals *subgoals = guide->subgoals;
    LaneSet in_order = active;
    *progress = (LaneProgress){0};
    uint32_t all_passed = 0;
    uint32_t all_sum = 0;
    uint32_t all_set = 0;
    for (uint32_t i = 0; i < subgoals->count; i++) {
        const uint32_t number = is_by_map(guide) ? guide->map->order[i] : i;
        const Subgoal *subgoal = &subgoals->items[number];
        const LaneSet passed = subgoal_passed(subgoal, batch) & active;
        const uint32_t salt = (uint32_t)random_mix(number + 1);
        if (passed == active) {
            all_passed++;
            all_sum += subgoal->trigger;
            all_set += salt;
            continue;
        }
        FOR_EACH_LANE(lane, passed) {
            progress->passed[lane]++;
            progress->sum[lane] += subgoal->trigger;
            progress->set[lane] += salt;
        }
        FOR_EACH_LANE(lane, in_order & ~passed) {
            progress->in_order[lane] = (uint8_t)i;
        }
        in_order &= passed;
    }
    FOR_EACH_LANE(lane, in_order) {
        progress->in_order[lane] = (uint8_t)subgoals->count;
    }
    for (uint32_t lane = 0; lane < LANES_LIMIT; lane++) {
        progress->passed[lane] += (uint8_t)all_passed;
        progress->sum[lane] += (uint8_t)all_sum;
        progress->set[lane] += all_set;
    }
    hash_rows(batch, subgoals->context, subgoals->context_count, progress->context);
    FOR_EACH_LANE(lane, subgoals->context_count > 0 ? active : 0) {
        progress->context[lane] = usual_context(guide, progress->context[lane]);
    }
    hash_rows(batch, guide->pose.rows, guide->pose.count, progress->pose);
}

static uint32_t speed_code(int32_t now, int32_t before, uint32_t shift) {
    const int32_t speed = (int32_t)((uint32_t)now - (uint32_t)before) >> shift;
    return (uint32_t)(MAX(MIN(speed, SPEED_LIMIT), -SPEED_LIMIT) + SPEED_LIMIT);
}

static void find_cells(const MapGuide *guide, int32_t x, int32_t y, Heritage heritage,
                       uint64_t cells[LAYERS]) {
    const uint64_t position =
        (uint64_t)(uint32_t)(x >> guide->shifts[0]) << 32 | (uint32_t)(y >> guide->shifts[1]);
    const uint64_t cell = random_mix(position + heritage.context * 0x9E3779B97F4A7C15U + 1);
    cells[LAYER_POSITION] = cell | 1ULL << 63;
    cells[LAYER_SPEED] = random_mix(cell + heritage.motion + ((uint64_t)heritage.pose << 16)) | 1ULL << 63;
}

static Heritage inherit(const MapGuide *guide, const Evaluation *evaluation, const LaneProgress *progress,
                        uint32_t lane, Heritage parent) {
    const Subgoals *subgoals = guide->subgoals;
    const int32_t x = evaluation->x[lane];
    const int32_t y = evaluation->y[lane];
    Heritage child = parent;
    const uint32_t passed = progress->passed[lane];
    child.passed = passed & 7;
    child.pose =
        random_mix(guide->wrapper.inner->has_pose ? (uint32_t)evaluation->pose[lane] : progress->pose[lane]) &
        1023;
    child.sum = progress->sum[lane];
    if (parent.phase == PHASE_LOADING && passed <= subgoals->count / 4) {
        child.phase = PHASE_PLAYING;
    } else if (parent.phase == PHASE_PLAYING && passed == subgoals->count && subgoals->ends_alone) {
        child.phase = PHASE_ENDING;
    }
    const uint64_t zone = (uint64_t)(uint32_t)evaluation->zone[lane] << 32 | progress->context[lane];
    child.context =
        (random_mix(zone) + evaluation->stage[lane] + (child.phase == PHASE_LOADING ? 1 << 16 : 0)) & 0x7FFFF;
    if (evaluation->depth == 0) {
        child.motion = 0;
    } else if (x == evaluation->parents.x[lane] && y == evaluation->parents.y[lane] &&
               child.context == parent.context) {
        child.motion = (parent.motion >= MOVING ? 1U : MIN(parent.motion + 1U, STILL_LIMIT)) & STILL_LIMIT;
    } else {
        child.motion = (MOVING | speed_code(x, evaluation->parents.x[lane], guide->shifts[0]) << 5 |
                        speed_code(y, evaluation->parents.y[lane], guide->shifts[1])) &
                       (MOVING | STILL_LIMIT);
    }
    return child;
}

// A cell's mark is that of the first state to come there with the most subgoals.
static uint32_t mark_of(uint32_t passed, uint32_t depth) {
    return passed << DEPTH_BITS | ((1U << DEPTH_BITS) - 1 - depth);
}

static uint32_t depth_of_mark(uint32_t mark) {
    return ~mark & ((1U << DEPTH_BITS) - 1);
}

static uint64_t recent_key(const MapMove *move, uint32_t in_order) {
    return map_move_key(move) + ((uint64_t)in_order << 20);
}

static RecentMove *recent_slot(MapReader *reader, uint64_t key) {
    return &reader->recent[(key >> 20) % RECENT_MOVES];
}

static const RecentMove *look_up(MapReader *reader, const MapGuide *guide, const MapMove *move,
                                 uint32_t in_order) {
    const DistanceMap *map = guide->map;
    const uint64_t key = recent_key(move, in_order);
    RecentMove *recent = recent_slot(reader, key);
    if (recent->key == key) {
        return recent;
    }
    *recent = (RecentMove){key, {FAR, FAR}, NO_CELL};
    if (is_by_map(guide)) {
        recent->cell = map_cell(map, LAYER_POSITION, move->to[LAYER_POSITION]);
        recent->distances[LAYER_POSITION] = map_distance(map, LAYER_POSITION, recent->cell, in_order);
        recent->distances[LAYER_SPEED] =
            map_distance(map, LAYER_SPEED, map_cell(map, LAYER_SPEED, move->to[LAYER_SPEED]), in_order);
    }
    if ((guide->mode == GUIDE_BY_MAP && recent->cell != NO_CELL && map->marks[recent->cell] < move->mark) ||
        (!guide->is_full && !seen_has(&map->moves, map_move_key(move)))) {
        buffer_append(&reader->base.news, move, sizeof *move);
    }
    return recent;
}

// The cost of a state that is on the map, before its subgoals count.
static int32_t cost_on_map(const MapGuide *guide, const RecentMove *known, uint32_t mark, Heritage *child) {
    const int32_t by_position = known->distances[LAYER_POSITION];
    const int32_t by_speed = known->distances[LAYER_SPEED];
    const int32_t loss = by_speed != FAR ? 4 * (by_speed - by_position) : child->loss + 1;
    child->loss = (uint32_t)MIN(MAX(loss, 0), MOST_LOSS) & MOST_LOSS;
    // States that stay where others were long ago give way to those that are getting somewhere.
    const uint32_t first = guide->map->marks[known->cell];
    const int32_t lateness = first >> DEPTH_BITS == mark >> DEPTH_BITS ? (int32_t)(first - mark) : 0;
    return FRAME_POINTS * by_position + guide->style.caution * child->loss + FRAME_POINTS * MAX(lateness, 0);
}

static int32_t cost_of_fuel(const MapGuide *guide, const Batch *batch, uint32_t lane, uint32_t frames_left) {
    const uint64_t lasts =
        (uint64_t)batch_row(batch, guide->fuel.row)[lane] * guide->fuel.frames / FUEL_SCALE;
    return guide->fuel.frames > 0 && frames_left > lasts ? SHORTAGE_POINTS * (int32_t)(frames_left - lasts)
                                                         : 0;
}

static void find_move(const MapGuide *guide, const Evaluation *evaluation, const LaneProgress *progress,
                      uint32_t lane, Heritage child, MapMove *move) {
    const Heritage parent = {.word = evaluation->carried[lane]};
    *move = (MapMove){
        .mark = mark_of(child.phase == PHASE_LOADING ? 0 : progress->in_order[lane], evaluation->depth)};
    find_cells(guide, evaluation->parents.x[lane], evaluation->parents.y[lane], parent, move->from);
    find_cells(guide, evaluation->x[lane], evaluation->y[lane], child, move->to);
    if (parent.phase == PHASE_PLAYING && ((child.passed - parent.passed) & 7) == 1) {
        move->trigger = (uint8_t)(child.sum - parent.sum);
    } else if (evaluation->goal >> lane & 1) {
        move->trigger = TRIGGER_GOAL;
    }
}

// The map is far larger than the cache, so each level of it is asked for in all lanes before any is read.
static void prefetch_moves(MapReader *reader, const MapGuide *guide, const MapMove *moves,
                           const LaneProgress *progress, LaneSet lanes) {
    const DistanceMap *map = guide->map;
    LaneSet unknown = 0;
    FOR_EACH_LANE(lane, lanes) {
        const uint64_t key = recent_key(&moves[lane], progress->in_order[lane]);
        unknown |= (LaneSet)(recent_slot(reader, key)->key != key) << lane;
    }
    FOR_EACH_LANE(lane, unknown) {
        map_prefetch(map, &moves[lane]);
    }
    const CellGraph *graph = &map->layers[LAYER_SPEED];
    FOR_EACH_LANE(lane, is_by_map(guide) && graph->indexed > 0 ? unknown : 0) {
        const uint32_t cell = graph->slots[moves[lane].to[LAYER_SPEED] & (graph->capacity - 1)].cell;
        __builtin_prefetch(&map->distances[LAYER_SPEED][(size_t)progress->in_order[lane] * graph->indexed +
                                                        MIN(cell, graph->indexed)]);
    }
}

static int32_t cost_of_move(MapReader *reader, const Evaluation *evaluation, const LaneProgress *progress,
                            uint32_t lane, const MapMove *move, Heritage *child) {
    const MapGuide *guide = (const MapGuide *)reader->base.instance.wrapper;
    const Heritage parent = {.word = evaluation->carried[lane]};
    const int32_t parent_cost = -evaluation->parents.score[lane];
    const int32_t newly_passed = (child->passed - parent.passed) & 7;
    if (parent.phase == PHASE_ENDING) {
        return parent_cost - FRAME_POINTS;
    }
    const RecentMove *known = look_up(reader, guide, move, progress->in_order[lane]);
    if (child->phase != PHASE_PLAYING) {
        return child->phase == PHASE_LOADING ? LOADING_POINTS : ENDING_POINTS;
    }
    const uint32_t frames = known->distances[LAYER_POSITION];
    // Off the map, a state is taken to have made no headway.
    if (frames == FAR) {
        return parent_cost - SUBGOAL_POINTS * newly_passed;
    }
    const int32_t cost = cost_on_map(guide, known, move->mark, child) -
                         SUBGOAL_POINTS * progress->passed[lane] +
                         cost_of_fuel(guide, &evaluation->machine->batch, lane, frames);
    const int32_t surprise = cost - (parent_cost - FRAME_POINTS - SUBGOAL_POINTS * newly_passed);
    return (cost - MAX(MIN(surprise, MOST_SMOOTHED), -MOST_SMOOTHED) * guide->style.smoothing / 4) &
           -guide->style.grain;
}

static void amend(WrapperInstance *instance, Evaluation *evaluation) {
    const MapGuide *guide = (const MapGuide *)instance->wrapper;
    const LaneSet alive = evaluation->active & ~evaluation->failed;
    LaneProgress progress;
    read_progress(guide, &evaluation->machine->batch, alive, &progress);
    MapReader *reader = (MapReader *)instance;
    const LaneSet moved = evaluation->depth > 0 ? alive : 0;
    Heritage children[LANES_LIMIT];
    MapMove moves[LANES_LIMIT];
    FOR_EACH_LANE(lane, alive) {
        children[lane] =
            inherit(guide, evaluation, &progress, lane, (Heritage){.word = evaluation->carried[lane]});
    }
    FOR_EACH_LANE(lane, moved) {
        find_move(guide, evaluation, &progress, lane, children[lane], &moves[lane]);
        __builtin_prefetch(recent_slot(reader, recent_key(&moves[lane], progress.in_order[lane])));
    }
    prefetch_moves(reader, guide, moves, &progress, moved);
    FOR_EACH_LANE(lane, alive) {
        Heritage child = children[lane];
        const int32_t cost =
            moved ? cost_of_move(reader, evaluation, &progress, lane, &moves[lane], &child) : LOADING_POINTS;
        evaluation->carried[lane] = child.word;
        if (guide->mode != GUIDE_BY_HINT) {
            const int32_t count = child.phase == PHASE_LOADING ? 0 : progress.passed[lane];
            evaluation->score[lane] = guide->mode == GUIDE_BY_COUNT ? count : -cost;
            evaluation->zone[lane] = (int32_t)((child.context + progress.set[lane]) & (INT32_MAX >> 1));
        }
    }
}

void map_guide_open(MapGuide *guide, DistanceMap *map, const Subgoals *subgoals, const RouteTrace *route,
                    uint64_t map_limit) {
    *guide =
        (MapGuide){.wrapper = {.instance_size = sizeof(MapReader), .amend = amend, .release = news_release},
                   .subgoals = subgoals,
                   .map = map,
                   .map_limit = map_limit,
                   .learns_contexts = true};
    Speeds speeds = {0};
    for (const TracePoint *point = route->points; point < route->points + route->frames; point++) {
        speeds_note(&speeds, 0, (uint32_t)point[1].x - (uint32_t)point->x);
        speeds_note(&speeds, 1, (uint32_t)point[1].y - (uint32_t)point->y);
    }
    for (uint32_t axis = 0; axis < 2; axis++) {
        guide->shifts[axis] = MAX(speeds_place_shift(&speeds, axis), FINER_THAN_PLACES) - FINER_THAN_PLACES;
    }
}

static bool is_full(const MapGuide *guide) {
    return guide->mode == GUIDE_WITHOUT_LEARNING ||
           (guide->mode != GUIDE_ONLY_LEARNING &&
            distance_map_bytes(guide->map, guide->subgoals) > guide->map_limit);
}

Evaluator map_guide_evaluator(MapGuide *guide, const Evaluator *inner, GuideMode mode) {
    guide->wrapper.inner = inner;
    guide->mode = mode;
    guide->is_full = is_full(guide);
    if (mode == GUIDE_BY_MAP) {
        memset(guide->passed_at, 0xFF, sizeof guide->passed_at);
    }
    Evaluator evaluator = evaluator_wrap(&guide->wrapper);
    evaluator.has_position = evaluator.reads_parents = true;
    // A state that comes back later may be the one that the map leads on from.
    evaluator.reads_depth = true;
    return evaluator;
}

static bool add_moves(MapGuide *guide, const Buffer *moves, Error *error) {
    const MapMove *end = (const MapMove *)(moves->data + moves->size);
    for (const MapMove *move = (const MapMove *)moves->data; move < end; move++) {
        if (end - move > MOVES_AHEAD) {
            const MapMove *later = move + MOVES_AHEAD;
            map_prefetch(guide->map, later);
            cell_graph_prefetch(&guide->map->layers[LAYER_SPEED], later->from[LAYER_SPEED]);
            seen_prefetch(&guide->map->moves,
                          map_edge_key(later->from[LAYER_POSITION], later->to[LAYER_POSITION], TRIGGER_NONE));
        }
        if (!guide->is_full && !distance_map_add(guide->map, move, error)) {
            return false;
        }
        if (guide->mode == GUIDE_BY_MAP) {
            uint32_t *passed_at = &guide->passed_at[move->mark >> DEPTH_BITS];
            *passed_at = MIN(*passed_at, depth_of_mark(move->mark));
            distance_map_mark(guide->map, move);
        }
    }
    guide->is_full = is_full(guide);
    return true;
}

bool map_guide_collect(MapGuide *guide, const Worker *workers, uint32_t count, Cluster *cluster,
                       Error *error) {
    Buffer *moves = news_gather(&guide->wrapper, workers, count, cluster, error);
    if (!moves || !add_moves(guide, moves, error)) {
        return false;
    }
    buffer_truncate(moves, 0);
    return true;
}

// Where several subgoals fall in one frame, amend() cannot name them.
static void add_triggers(MapReader *reader, const Evaluation *evaluation, Heritage parent, uint8_t *listed,
                         uint8_t **order) {
    const MapGuide *guide = (const MapGuide *)reader->base.instance.wrapper;
    MapMove move = {0};
    find_cells(guide, evaluation->parents.x[0], evaluation->parents.y[0], parent, move.from);
    find_cells(guide, evaluation->x[0], evaluation->y[0], (Heritage){.word = evaluation->carried[0]},
               move.to);
    for (uint32_t i = 0; parent.phase == PHASE_PLAYING && i < guide->subgoals->count; i++) {
        if (!listed[i] && subgoal_passed(&guide->subgoals->items[i], &evaluation->machine->batch) & 1) {
            listed[i] = true;
            *(*order)++ = (uint8_t)i;
            move.trigger = guide->subgoals->items[i].trigger;
            buffer_append(&reader->base.news, &move, sizeof move);
        }
    }
    if (evaluation->goal) {
        move.trigger = TRIGGER_GOAL;
        buffer_append(&reader->base.news, &move, sizeof move);
    }
}

static void note_context(MapGuide *guide, const Evaluation *evaluation) {
    const Subgoals *subgoals = guide->subgoals;
    uint32_t contexts[LANES_LIMIT] = {0};
    hash_rows(&evaluation->machine->batch, subgoals->context, subgoals->context_count, contexts);
    bool is_new = guide->learns_contexts && evaluation->depth > subgoals->first_control &&
                  guide->context_count < COUNT_OF(guide->contexts);
    for (uint32_t i = 0; i < guide->context_count; i++) {
        is_new &= guide->contexts[i] != contexts[0];
    }
    if (is_new) {
        guide->contexts[guide->context_count++] = contexts[0];
    }
}

bool map_guide_add_route(MapGuide *guide, Tracer *tracer, const Route *route, uint8_t *order, Error *error) {
    Greenzone *greenzone = &tracer->greenzone;
    const Evaluator evaluator = map_guide_evaluator(guide, &tracer->problem->evaluator, GUIDE_ONLY_LEARNING);
    Evaluation evaluation = {.active = 1, .stage = {tracer->problem->start_stage}};
    uint8_t listed[SUBGOAL_LIMIT] = {0};
    greenzone_seek(greenzone, 0);
    bool added = worker_bind(&greenzone->worker, &evaluator, NULL, error);
    if (added) {
        worker_evaluate(&greenzone->worker, (StepResult){0}, &evaluation);
        find_cells(guide, evaluation.x[0], evaluation.y[0], (Heritage){.word = evaluation.carried[0]},
                   guide->start);
    }
    while (added && evaluation.depth < route->frames) {
        const Heritage parent = {.word = evaluation.carried[0]};
        evaluation.parents.x[0] = evaluation.x[0];
        evaluation.parents.y[0] = evaluation.y[0];
        added = greenzone_step(greenzone, route->inputs[evaluation.depth++], &evaluation, error);
        note_context(guide, &evaluation);
        add_triggers(greenzone->worker.instance, &evaluation, parent, listed, &order);
    }
    for (uint32_t i = 0; i < guide->subgoals->count; i++) {
        if (!listed[i]) {
            *order++ = (uint8_t)i;
        }
    }
    guide->learns_contexts = false;
    tracer->run->result->steps += route->frames;
    added = added && map_guide_collect(guide, &greenzone->worker, 1, &(Cluster){.ranks = 1}, error);
    return worker_bind(&greenzone->worker, &tracer->problem->evaluator, NULL, error) && added;
}
