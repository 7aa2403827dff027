#include "base/json.h"

#include "base/atomic_file.h"
#include "base/strbuf.h"

#include <string.h>

json_t *json_at(const json_t *root, const char *path)
{
    for (const char *dot = NULL; (dot = strchr(path, '.')); path = dot + 1) {
        auto_free char *key = xstrndup(path, (size_t)(dot - path));
        root = json_object_get(root, key);
    }
    return json_object_get(root, path);
}

const char *json_text(const json_t *root, const char *path)
{
    return json_string_value(json_at(root, path));
}

const char *json_text_or(const json_t *root, const char *path, const char *fallback)
{
    const char *text = json_text(root, path);
    return text ? text : fallback;
}

json_int_t json_count(const json_t *root, const char *path)
{
    return json_integer_value(json_at(root, path));
}

void json_add_texts(struct strlist *list, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *text = json_string_value(json_array_get(array, i));
        if (text)
            strlist_add(list, text);
    }
}

struct strlist json_texts(const json_t *array)
{
    struct strlist list = {0};
    json_add_texts(&list, array);
    return list;
}

void json_add_keys(struct strlist *list, const json_t *object)
{
    json_each (key, value, object)
        strlist_add(list, key);
}

/* The length of the UTF-8 character at `text`, by jansson's own check; 0 if there is none. */
static size_t character_length(const char *text)
{
    unsigned char lead = (unsigned char)*text;
    if (lead < 0x80)
        return 1;
    size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    json_auto_t *valid = json_stringn(text, strnlen(text, length));
    return valid ? length : 0;
}

json_t *json_from_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *valid = json_string(text);
    if (valid)
        return valid;
    auto_strbuf struct strbuf mended = {0};
    while (*text) {
        size_t length = character_length(text);
        strbuf_add_bytes(&mended, length ? text : "\xEF\xBF\xBD", length ? length : 3);
        text += length ? length : 1;
    }
    return json_string(strbuf_text(&mended));
}

json_t *json_from_list(const struct strlist *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, json_from_text(list->items[i]));
    return array;
}

void json_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_from_text(text));
}

void json_merge(json_t *target, const json_t *patch)
{
    json_each (key, value, patch) {
        if (json_is_null(value)) {
            json_object_del(target, key);
        } else if (json_is_object(value)) {
            if (!json_is_object(json_object_get(target, key)))
                json_object_set_new(target, key, json_object());
            json_merge(json_object_get(target, key), value);
        } else {
            json_object_set_new(target, key, json_deep_copy(value));
        }
    }
}

bool json_parse(const char *text, const char *name, json_t **value, struct error *err)
{
    json_error_t problem;
    *value = json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &problem);
    if (*value)
        return true;
    error_set(err, STATUS_USAGE, "%s:%d:%d: %s", name, problem.line, problem.column, problem.text);
    if (json_error_code(&problem) == json_error_invalid_utf8)
        return error_hint(err, "save the file as UTF-8");
    if (json_error_code(&problem) == json_error_duplicate_key)
        return error_hint(err, "state each key once");
    return error_hint(err, "the file must be plain JSON: no comments, and no comma before a closing bracket");
}

json_t *json_read_state(const char *path)
{
    return json_load_file(path, 0, NULL);
}

char *json_pretty(const json_t *value)
{
    auto_free char *text = json_dumps(value, JSON_INDENT(2) | JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
    return xformat("%s\n", text ? text : "null");
}

bool json_write_file(const char *path, const json_t *value, struct error *err)
{
    auto_free char *text = json_pretty(value);
    return atomic_file_write(path, text, strlen(text), 0644, err);
}
