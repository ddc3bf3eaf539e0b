// `trace --lag` and `trace --cycles`.
#pragma once

#include "cli/options/code.h"

Status trace_lag(const CodeCall *code, const Call *call, size_t first_frame, size_t end_frame, Error *error);
Status trace_cycles(const CodeCall *code, const Call *call, Error *error);
