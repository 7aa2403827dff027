/* A plan for this machine. It asks about the GPUs and reads the files that are named, but needs no engine and no
 * network. */
#pragma once

#include "plan/plan.h"

/* plan_make, and then all that depends on files: whether they exist, --bazel and the Dockerfile. It writes nothing. */
bool plan_locally(const struct recipe *recipe, const struct build_options *options, const struct variant *variant,
                  struct plan *plan, struct error *err);
