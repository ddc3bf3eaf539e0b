// Plays inputs on a greenzone, from some frame of it on, and keeps their trajectory.
#pragma once

#include "search/greenzone.h"
#include "search/improve/trajectory.h"

typedef struct {
    Greenzone *greenzone; // it stands at the end of the trajectory
    uint32_t origin;      // the greenzone's frame at which the trajectory begins
    Trajectory trajectory;
} Recorder;

// Binds the evaluator to the greenzone until the recorder is closed. Close it either way.
bool recorder_open(Recorder *recorder, Greenzone *greenzone, uint32_t origin, const Evaluator *evaluator,
                   Error *error);
// Harmless on a zeroed one.
void recorder_close(Recorder *recorder);

// A frame in which the machine crashes is a failed point.
bool recorder_step(Recorder *recorder, Input input, Error *error);
void recorder_rewind(Recorder *recorder, uint32_t frames);
// Makes these inputs the whole trajectory. Only those that differ from its own are played.
bool recorder_load(Recorder *recorder, const Input *inputs, uint32_t frames, Error *error);

// Gives the trajectory of that many of the greenzone's own frames. Free it either way.
bool trajectory_record(Trajectory *trajectory, Greenzone *greenzone, uint32_t origin, uint32_t frames,
                       const Evaluator *evaluator, Error *error);
