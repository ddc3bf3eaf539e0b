// The shots that one thread has in the air, and which of them are in its machine's lanes.
//
// A flight is one state, with all the shots that have pressed the same buttons so far. Far more flights are
// kept than there are lanes. Those that wait are sorted into queues of flights that run the same code, and
// the lanes serve one queue at a time, because a batch costs the union of its lanes' paths.
#pragma once

#include "search/moves/stash.h"
#include "search/moves/step.h"
#include "search/moves/trial.h"

typedef struct Rider Rider;
struct Rider {
    Rider *next;
    size_t trial;
    StepProgress progress;
    Input wish;
};

typedef struct Flight Flight;
struct Flight {
    Flight *next;
    Rider *riders;
    const Start *start;
    MoveOutcome outcome; // so far
    uint32_t elapsed;    // frames in this step
    int32_t group;
    Input input; // for the next frame, if `decided`
    bool decided;
    bool lagged;
};

// The first queue has flights that are still shared, which go first since they feed the others.
enum { QUEUE_SHARED, QUEUE_COUNT = 512 };

typedef struct {
    Flight *first;
    uint32_t count;
} FlightQueue;

typedef struct {
    Stash stash;
    Flight *all; // a flight's index is its slot in the stash
    Rider *all_riders;
    Flight *spare;
    Rider *spare_riders;
    uint32_t spare_rider_count;

    Flight *in_lane[LANES_LIMIT];
    LaneSet live;

    FlightQueue queues[QUEUE_COUNT];
    uint32_t waiting; // in all of them
    uint32_t serving;
    FlightQueue landed; // they succeeded, and have yet to be judged
} Flights;

// There is room for `capacity` shots. Destroy it even on failure.
bool flights_create(Flights *flights, Batch *batch, uint32_t capacity, Error *error);
void flights_destroy(Flights *flights);
// Forgets all flights. The coming ones are near twins of `state`.
void flights_reset(Flights *flights, const uint8_t *state);

// Queues one flight for `count` trials from `first` on, which have the same start.
void flights_launch(Flights *flights, const Start *start, size_t first, uint32_t count);
// Queues `copy` as a new flight, with the lane's state.
void flights_fork(Flights *flights, uint32_t lane, const Flight *copy);
// Fills the free lanes, and swaps flights that are out of step with the rest for waiting ones that are not.
void flights_board(Flights *flights);

// These free a lane. Its flight goes to its queue, joins the landed ones, or is over.
void flights_park(Flights *flights, uint32_t lane);
void flights_land(Flights *flights, uint32_t lane);
void flights_drop(Flights *flights, uint32_t lane);

// With all lanes free, fills them with landed flights.
void flights_board_landed(Flights *flights);
