// How far the camera moved between two pictures, told from the pictures alone.
#pragma once

#include "base/error.h"
#include "base/picture.h"
#include "report/track.h"

enum { CAMERA_REACH = 112 }; // the longest move that is looked for, along each axis

typedef struct Camera Camera;

typedef struct {
    ReportPoint move;
    double agreement; // the share of the picture's details that moved so, from 0 to 1
} CameraMove;

// For pictures of one size.
Camera *camera_new(uint32_t width, uint32_t height, Error *error);
void camera_free(Camera *camera);

// Compares a picture with the one given before. Two blank ones agree in full.
CameraMove camera_follow(Camera *camera, Picture picture);
