/* A plan's Dockerfile, the name of its image, and the folder that it is built from. */
#pragma once

#include "plan/plan.h"

/* The file in an image's context that holds --ca-cert. */
#define PLAN_CA_FILE "xlabuild-ca.crt"

/* Fills in the plan's .dockerfile, .dockerfile_without_ca and .image. The name changes only with the inputs. */
bool dockerfile_plan(struct plan *plan, struct error *err);

/* Writes all that building the image needs into `folder`. */
bool dockerfile_write_context(const struct plan *plan, const char *folder, struct error *err);
