/* A message that a terminal, a mail program or a page's author has broken into several lines. */
#pragma once

#include "explain/excerpt.h"

/*
 * Where `line` carries on the excerpt's sentence, adds it as a detail and returns true. The excerpt then takes any
 * kind that only the whole message shows. `alone` is the line's own ruling.
 */
bool wrap_join(const struct rules *rules, struct excerpt *excerpt, const struct log_line *line, uint64_t position,
               const struct ruling *alone);
