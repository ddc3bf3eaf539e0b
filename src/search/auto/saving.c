// The checkpoint of the auto strategy. It holds routes and the distance map; all else is worked out again.
//
// After a header come the joined levels, the current playthrough and the best one. If a level is under way,
// there follow its own header, the addresses that seemed to mark progress, the route that was studied, the
// best route and the map: for each layer the cells' keys and the edges, and then the triggers.
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "search/auto/game.h"
#include "search/cluster.h"

enum { VERSION = 2 }; // in all kinds of checkpoint, version 1 is the one without a fingerprint

typedef struct {
    uint32_t sweeps;
    uint32_t retreats;
    uint32_t joined;
    uint32_t current_frames;
    uint32_t best_frames;
    uint32_t has_level;
} GameHeader;

typedef struct {
    SolverSnapshot snapshot;
    uint32_t suspects;
    uint32_t studied_frames;
    uint64_t study; // a hash of what the map's cells and triggers mean
} LevelHeader;

static const CheckpointField game_fields[] = {CHECKPOINT_FIELD(GameHeader, sweeps, 4),
                                              CHECKPOINT_FIELD(GameHeader, retreats, 4),
                                              CHECKPOINT_FIELD(GameHeader, joined, 4),
                                              CHECKPOINT_FIELD(GameHeader, current_frames, 4),
                                              CHECKPOINT_FIELD(GameHeader, best_frames, 4),
                                              CHECKPOINT_FIELD(GameHeader, has_level, 4),
                                              CHECKPOINT_END};

static const CheckpointField level_fields[] = {
    CHECKPOINT_FIELD(LevelHeader, snapshot.plan.width, 4),
    CHECKPOINT_FIELD(LevelHeader, snapshot.plan.barren, 4),
    CHECKPOINT_FIELD(LevelHeader, snapshot.plan.rounds, 4),
    CHECKPOINT_FIELD(LevelHeader, snapshot.plan.hint_width, 4),
    CHECKPOINT_FIELD(LevelHeader, snapshot.plan.novelty_width, 4),
    CHECKPOINT_FIELD(LevelHeader, snapshot.plan.novelty_misses, 4),
    CHECKPOINT_FIELD(LevelHeader, snapshot.plan.reviewed_frames, 4),
    CHECKPOINT_FIELD(LevelHeader, snapshot.plan.slow_legs, sizeof(SlowLegs)),
    CHECKPOINT_FIELD(LevelHeader, snapshot.plan.at_limit, 4),
    CHECKPOINT_FIELD(LevelHeader, snapshot.best.frames, 4),
    CHECKPOINT_FIELD(LevelHeader, snapshot.cells, 8),
    CHECKPOINT_FIELD(LevelHeader, snapshot.edges, 16),
    CHECKPOINT_FIELD(LevelHeader, snapshot.triggers, 8),
    CHECKPOINT_FIELD(LevelHeader, suspects, 4),
    CHECKPOINT_FIELD(LevelHeader, studied_frames, 4),
    CHECKPOINT_FIELD(LevelHeader, study, 8),
    CHECKPOINT_END};

_Static_assert(sizeof(Input) == 8 && sizeof(GraphEdge) == 8 && sizeof(MapTrigger) == 20,
               "a change to what is stored needs a new version");

static CheckpointName name_of(const GameSearch *game) {
    return (CheckpointName){game->run.options->checkpoint, "auto", VERSION, game->problem->fingerprint};
}

SolverSnapshot solver_snapshot(const Solver *solver) {
    SolverSnapshot snapshot = {.plan = solver->plan,
                               .best = solver->best,
                               .triggers = solver->map.triggers.size / sizeof(MapTrigger)};
    for (uint32_t layer = 0; layer < LAYERS; layer++) {
        snapshot.cells[layer] = solver->map.layers[layer].cells;
        snapshot.edges[layer] = solver->map.layers[layer].edges.size / sizeof(GraphEdge);
    }
    return snapshot;
}

static uint64_t hash_study(const Solver *solver) {
    uint64_t hash = random_mix(solver->guide.start[LAYER_SPEED] + solver->guide.pose.count);
    for (uint32_t i = 0; i < solver->subgoals.count; i++) {
        hash = random_mix(hash + solver->subgoals.items[i].frame) + solver->subgoals.items[i].trigger;
    }
    return hash;
}

static bool write_map(CheckpointWriter *writer, const DistanceMap *map, const SolverSnapshot *snapshot,
                      Error *error) {
    for (uint32_t layer = 0; layer < LAYERS; layer++) {
        uint64_t *keys = cell_graph_keys(&map->layers[layer], error);
        if (!keys) {
            return false;
        }
        checkpoint_write(writer, keys, snapshot->cells[layer] * sizeof *keys);
        checkpoint_write(writer, map->layers[layer].edges.data, snapshot->edges[layer] * sizeof(GraphEdge));
        free(keys);
    }
    checkpoint_write(writer, map->triggers.data, snapshot->triggers * sizeof(MapTrigger));
    return true;
}

static bool write_level(CheckpointWriter *writer, const Solver *solver, const SolverSnapshot *snapshot,
                        Error *error) {
    const WorkerPool *pool = solver->tracer.pool;
    Buffer suspects = {0};
    for (uint32_t row = 0, address = 0; row < pool->state_size; row++) {
        if (solver->suspects[row] && machine_address(pool->workers->machine, row, &address)) {
            buffer_append(&suspects, &address, sizeof address);
        }
    }
    const LevelHeader header = {*snapshot, (uint32_t)(suspects.size / sizeof(uint32_t)),
                                solver->studied.frames, hash_study(solver)};
    checkpoint_write_fields(writer, level_fields, &header);
    checkpoint_write(writer, suspects.data, suspects.size);
    checkpoint_write(writer, solver->studied.inputs, solver->studied.frames * sizeof(Input));
    checkpoint_write(writer, snapshot->best.inputs, snapshot->best.frames * sizeof(Input));
    const bool written = buffer_ok(&suspects, error) && write_map(writer, &solver->map, snapshot, error);
    buffer_free(&suspects);
    return written;
}

static bool write_file(const GameSearch *game, const Solver *solver, const SolverSnapshot *snapshot,
                       Error *error) {
    const CheckpointName name = name_of(game);
    CheckpointWriter *writer = checkpoint_begin(&name, error);
    if (!writer) {
        return false;
    }
    const GameHeader header = {game->sweeps,
                               game->retreats,
                               (uint32_t)(game->joined.size / sizeof(int32_t)),
                               game->current.last.frame,
                               game->best.last.frame,
                               solver != NULL};
    checkpoint_write_fields(writer, game_fields, &header);
    checkpoint_write(writer, game->joined.data, game->joined.size);
    checkpoint_write(writer, game->current.inputs.data, game->current.inputs.size);
    checkpoint_write(writer, game->best.inputs.data, game->best.inputs.size);
    if (solver && !write_level(writer, solver, snapshot, error)) {
        checkpoint_abandon(writer);
        return false;
    }
    return checkpoint_commit(writer, error);
}

// All ranks hold the same routes and map, so the first writes them.
void game_save(GameSearch *game, const Solver *solver, const SolverSnapshot *snapshot) {
    AutoRun *run = &game->run;
    const double began = run->now;
    Error error;
    if (run->options->checkpoint && run->options->cluster->rank == 0 &&
        !write_file(game, solver, snapshot, &error)) {
        search_note_unsaved(run->result, &error);
    }
    auto_is_past(run, 0);
    checkpoint_schedule(&game->checkpoint_clock, began, run->now);
}

// Appends to the buffer as the bytes arrive, so that a false count takes no memory.
static bool read_items(CheckpointReader *reader, Buffer *buffer, uint64_t count, size_t size, Error *error) {
    enum { ITEMS_A_READ = 1 << 16 };
    for (uint64_t left = count; left > 0; left -= MIN(left, ITEMS_A_READ)) {
        uint8_t *room = buffer_extend(buffer, MIN(left, ITEMS_A_READ) * size);
        if (!buffer_ok(buffer, error) ||
            !checkpoint_read(reader, room, MIN(left, ITEMS_A_READ) * size, error)) {
            return false;
        }
    }
    return true;
}

static bool read_playthrough(GameSearch *game, CheckpointReader *reader, Playthrough *playthrough,
                             uint32_t frames, Error *error) {
    Buffer inputs = {0};
    const bool read = frames == 0 || (read_items(reader, &inputs, frames, sizeof(Input), error) &&
                                      playthrough_extend(playthrough, &game->tracer,
                                                         (const Input *)inputs.data, frames, error));
    buffer_free(&inputs);
    return read;
}

// If the game's timing has changed since, a route is kept as far as it still plays.
bool game_resume(GameSearch *game, CheckpointReader **reader, Error *error) {
    const CheckpointName name = name_of(game);
    SearchResult *result = game->run.result;
    if (!name.folder) {
        return true;
    }
    if (!checkpoint_prepare(&name, game->run.options->resume, &result->resumed, error)) {
        return false;
    }
    // This also holds the first rank back from writing until all have looked.
    const uint64_t finders = cluster_sum(game->run.options->cluster, result->resumed);
    if (finders == 0) {
        return true;
    }
    if (finders < game->run.options->cluster->ranks) {
        return FAIL(error, "%s: not every rank can read the checkpoint; use a folder that they share",
                    name.folder);
    }
    GameHeader header = {0};
    *reader = checkpoint_open(&name, error);
    if (!*reader || !checkpoint_read_fields(*reader, game_fields, &header, error) ||
        !read_items(*reader, &game->joined, header.joined, sizeof(int32_t), error) ||
        !read_playthrough(game, *reader, &game->current, header.current_frames, error) ||
        !read_playthrough(game, *reader, &game->best, header.best_frames, error)) {
        return false;
    }
    const uint32_t entry = playthrough_levels(&game->current) - 1;
    if (!header.has_level || playthrough_entry(&game->current, entry)->frame != header.current_frames) {
        checkpoint_close(*reader);
        *reader = NULL;
    }
    if (!game->best.reaches_goal) {
        playthrough_free(&game->best);
    }
    game->sweeps = game->best.reaches_goal ? header.sweeps : 0;
    game->retreats = header.retreats;
    game->run.progress.best_frames = game->best.last.frame;
    return playthrough_cut(&game->current, &game->current, entry, error);
}

// The move between two stored cells.
static bool find_move(const Buffer *keys, GraphEdge edge, uint64_t *from, uint64_t *to) {
    const size_t count = keys->size / sizeof(uint64_t);
    *from = edge.from < count ? ((const uint64_t *)keys->data)[edge.from] : 0;
    *to = edge.to < count ? ((const uint64_t *)keys->data)[edge.to] : 0;
    return *from != 0 && *to != 0;
}

static bool read_layer(CheckpointReader *reader, DistanceMap *map, const SolverSnapshot *snapshot,
                       uint32_t layer, Buffer *keys, Error *error) {
    CellGraph *graph = &map->layers[layer];
    bool read = read_items(reader, keys, snapshot->cells[layer], sizeof(uint64_t), error) &&
                read_items(reader, &graph->edges, snapshot->edges[layer], sizeof(GraphEdge), error);
    for (uint32_t cell = 0; read && cell < snapshot->cells[layer]; cell++) {
        read = cell_graph_add(graph, ((const uint64_t *)keys->data)[cell], error) &&
               checkpoint_expect(reader, graph->cells == cell + 1, error);
    }
    for (uint64_t i = 0, from = 0, to = 0; read && i < snapshot->edges[layer]; i++) {
        read = checkpoint_expect(
                   reader, find_move(keys, ((const GraphEdge *)graph->edges.data)[i], &from, &to), error) &&
               seen_add(&map->moves, map_edge_key(from, to, TRIGGER_NONE), error);
    }
    return read;
}

static bool read_map(CheckpointReader *reader, DistanceMap *map, const SolverSnapshot *snapshot,
                     Error *error) {
    Buffer keys[LAYERS] = {0};
    distance_map_free(map);
    bool read = read_layer(reader, map, snapshot, LAYER_POSITION, &keys[LAYER_POSITION], error) &&
                read_layer(reader, map, snapshot, LAYER_SPEED, &keys[LAYER_SPEED], error) &&
                read_items(reader, &map->triggers, snapshot->triggers, sizeof(MapTrigger), error);
    for (uint64_t i = 0; read && i < snapshot->triggers; i++) {
        const MapTrigger *trigger = (const MapTrigger *)map->triggers.data + i;
        MapMove move = {.trigger = (uint8_t)trigger->trigger};
        bool is_sound = trigger->trigger <= TRIGGER_GOAL;
        for (uint32_t layer = 0; layer < LAYERS; layer++) {
            is_sound &= find_move(&keys[layer], trigger->edges[layer], &move.from[layer], &move.to[layer]);
        }
        read =
            checkpoint_expect(reader, is_sound, error) && seen_add(&map->moves, map_move_key(&move), error);
    }
    buffer_free(&keys[LAYER_POSITION]);
    buffer_free(&keys[LAYER_SPEED]);
    return read;
}

static bool read_route(Solver *solver, CheckpointReader *reader, uint32_t frames, Error *error) {
    Buffer inputs = {0};
    const bool read = read_items(reader, &inputs, frames, sizeof(Input), error) &&
                      solver_offer(solver, (const Input *)inputs.data, frames, error);
    buffer_free(&inputs);
    return read;
}

// A map is of use only if the route is understood as it was when the map was made.
bool solver_resume(Solver *solver, CheckpointReader *reader, Error *error) {
    LevelHeader header = {0};
    bool read = checkpoint_read_fields(reader, level_fields, &header, error) &&
                checkpoint_expect(reader, header.snapshot.plan.width > 0, error);
    for (uint32_t i = 0, address = 0; read && i < header.suspects; i++) {
        read = checkpoint_read(reader, &address, sizeof address, error);
        const int32_t row = machine_row(solver->tracer.pool->workers->machine, address);
        if (row != NO_ROW) {
            solver->suspects[row] = true;
        }
    }
    if (!read || !read_route(solver, reader, header.studied_frames, error) ||
        (solver->end == SEARCH_FOUND && !solver_study(solver, error)) ||
        !read_route(solver, reader, header.snapshot.best.frames, error)) {
        return false;
    }
    if (!solver->studied.inputs) {
        return true;
    }
    if (hash_study(solver) == header.study) {
        solver->plan = header.snapshot.plan;
        read = read_map(reader, &solver->map, &header.snapshot, error);
    }
    return read && map_guide_add_route(&solver->guide, &solver->tracer, &solver->best, solver->order, error);
}
