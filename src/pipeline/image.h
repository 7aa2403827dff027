/* The image of a build. Its name is a digest of its inputs, so it is built only when there is none of that name. */
#pragma once

#include "pipeline/build.h"

/* Sets the runner's .image_id. */
bool image_ensure(struct build *build, struct error *err);

/* The command that builds it. */
void image_command(const struct plan *plan, const struct engine *engine, struct strlist *argv);
