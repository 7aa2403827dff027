/* Giving a container this machine's GPUs. */
#pragma once

#include "engine/engine.h"

/*
 * Appends the flags of "run" for NVIDIA's GPUs if the target's name starts with
 * "cuda", for AMD's if with "rocm", and otherwise for whichever the machine has.
 * Errors have STATUS_HOST.
 */
bool engine_gpu_arguments(const struct engine *engine, const char *target, struct strlist *args, struct error *err);
