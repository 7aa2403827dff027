/* What files must pass before they are uploaded. A refusal has STATUS_CHECK. */
#pragma once

#include "release/official_build.h"
#include "release/upload.h"

/* The recipe's archives pass their audit, and other archives are whole. */
bool gate_audit(const struct recipe *recipe, const struct upload *upload, struct error *err);

/* Each archive is what the recipe releases. Unless `strict`, one that is not only gets a warning. */
bool gate_origins(const struct official_build *build, const struct upload *upload, bool strict, struct error *err);
