/* `init --ci`: writes the calling workflow into the repository of `folder`, and says what to do next. */
#pragma once

#include "release/caller.h"

bool init_ci(const char *folder, const char *recipe_choice, struct caller caller, bool as_json, struct error *err);
