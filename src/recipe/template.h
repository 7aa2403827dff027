/*
 * Filling in {{name}}.
 *
 * There are no conditions and no escapes. An unknown name is an error, and so is
 * a value that is more than one plain word, so none can add a line to a
 * Dockerfile or a word to a shell command.
 */
#pragma once

#include "base/json.h"
#include "base/strbuf.h"

/* Whether `value` may stand in a template. The empty value may. */
bool template_is_safe(const char *value);

/* Appends `text` filled in from the object `variables`. Errors have STATUS_USAGE. */
bool template_render(const char *text, const json_t *variables, struct strbuf *out, struct error *err);

/* The same in place, for a JSON string or each string under an array or object. NULL is fine. */
bool template_render_json(json_t *value, const json_t *variables, struct error *err);
