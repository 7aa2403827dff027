/* The stage "test": archive_test.h, applied to a build's unchecked archive where the build ran. */
#pragma once

#include "pipeline/build.h"

bool test_stage_wanted(const struct plan *plan);

/* A program that cannot be tried there, such as a GPU's with no device, is no failure: it says so. */
bool test_stage_run(struct build *build, struct error *err);
