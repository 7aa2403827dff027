/*
 * Checking a recipe file against recipe.schema.json, the schema that editors use.
 *
 * This knows the part of JSON Schema that the file uses: $ref, type, enum,
 * pattern, properties, required, additionalProperties, propertyNames and items.
 * A schema's "title" says what its pattern expects.
 */
#pragma once

#include "base/json.h"

#define RECIPE_SCHEMA_PATH "src/recipe/recipe.schema.json"

/* Called for each string whose schema has "format": "file"; it may change the string. */
typedef bool schema_file_visitor(json_t *value, void *context, struct error *err);

/* An error names the key and what was expected there, and has STATUS_USAGE. */
bool schema_validate(json_t *document, schema_file_visitor *visit, void *context, struct error *err);
