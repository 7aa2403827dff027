/*
 * Conveniences over jansson. A `path` is keys joined by dots, such as
 * "bazel.version"; a missing value or one of another type reads as absent.
 * jansson's own json_auto_t releases a value on leaving the scope.
 */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

#include <jansson.h>

/* Loops that declare their variables, over an object's members and an array's items. Each outer `for` runs once. */
#define json_each(name, value, object) \
    for (const char *(name) = "", *once_##name = ""; once_##name; once_##name = NULL) \
        for (json_t * (value) = NULL; once_##name; once_##name = NULL) \
            json_object_foreach ((json_t *)(object), name, value)
#define json_each_item(item, array) \
    for (size_t at_##item = 0, once_##item = 1; once_##item; once_##item = 0) \
        for (json_t * (item) = NULL; once_##item; once_##item = 0) \
            json_array_foreach (array, at_##item, item)

json_t *json_at(const json_t *root, const char *path);
const char *json_text(const json_t *root, const char *path);
const char *json_text_or(const json_t *root, const char *path, const char *fallback);
/* 0 when absent. */
json_int_t json_count(const json_t *root, const char *path);

/* Appends an array's strings, or an object's keys in their order. */
void json_add_texts(struct strlist *list, const json_t *array);
void json_add_keys(struct strlist *list, const json_t *object);
struct strlist json_texts(const json_t *array);

/* A string from any bytes: those that are not UTF-8 become U+FFFD. NULL gives null. */
json_t *json_from_text(const char *text);
json_t *json_from_list(const struct strlist *list);
void json_set_text(json_t *object, const char *key, const char *text);

/* Applies a JSON Merge Patch (RFC 7386): objects merge, null removes, all else replaces. */
void json_merge(json_t *target, const json_t *patch);

/* Parses text that text_decode has seen. Errors have STATUS_USAGE and the line; duplicate keys are one. */
bool json_parse(const char *text, const char *name, json_t **value, struct error *err);
/* A file that xlabuild wrote for itself; NULL when it is missing or damaged. */
json_t *json_read_state(const char *path);

/* Indented text, with a final newline. */
NEVER_NULL char *json_pretty(const json_t *value);
bool json_write_file(const char *path, const json_t *value, struct error *err);
