#include "recipe/schema.h"

#include "base/embedded.h"
#include "base/suggest.h"
#include "base/text.h"

#include <regex.h>
#include <string.h>

struct validator {
    const json_t *definitions;
    schema_file_visitor *visit;
    void *context;
};

static bool validate(const struct validator *self, const json_t *schema, json_t *value, const char *key,
                     struct error *err);

static const json_t *resolve(const struct validator *self, const json_t *schema)
{
    const char *reference = json_text(schema, "$ref");
    return reference ? json_object_get(self->definitions, strrchr(reference, '/') + 1) : schema;
}

static const char *type_of(const json_t *value)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "object", [JSON_ARRAY] = "array",  [JSON_STRING] = "string", [JSON_INTEGER] = "integer",
        [JSON_REAL] = "number",   [JSON_TRUE] = "boolean", [JSON_FALSE] = "boolean", [JSON_NULL] = "null",
    };
    return names[json_typeof(value)];
}

static bool mismatch(const char *key, const char *expected, const json_t *value, struct error *err)
{
    auto_free char *found = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    return error_set(err, STATUS_USAGE, "%s: expected %s, found %.80s", *key ? key : "the top level", expected, found);
}

static bool check_type(const json_t *schema, const json_t *value, const char *key, struct error *err)
{
    auto_strlist struct strlist types = json_texts(json_at(schema, "type"));
    if (json_text(schema, "type"))
        strlist_add(&types, json_text(schema, "type"));
    if (!types.count || strlist_has(&types, type_of(value)))
        return true;
    auto_free char *expected = xformat("%s %s", strchr("aeiou", types.items[0][0]) ? "an" : "a", types.items[0]);
    return mismatch(key, expected, value, err);
}

static bool check_enum(const json_t *schema, const json_t *value, const char *key, struct error *err)
{
    const json_t *allowed = json_at(schema, "enum");
    for (size_t i = 0; i < json_array_size(allowed); i++)
        if (json_equal(json_array_get(allowed, i), value))
            return true;
    if (!allowed)
        return true;
    auto_free char *list = json_dumps(allowed, 0);
    auto_free char *expected = xformat("one of %s", list);
    return mismatch(key, expected, value, err);
}

static bool check_pattern(const json_t *schema, const json_t *value, const char *key, struct error *err)
{
    const char *pattern = json_text(schema, "pattern");
    if (!pattern || !json_is_string(value))
        return true;
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return error_set(err, STATUS_FAILURE, "the schema's pattern '%s' is not valid", pattern);
    bool matches = regexec(&compiled, json_string_value(value), 0, NULL, 0) == 0;
    regfree(&compiled);
    return matches || mismatch(key, json_text_or(schema, "title", pattern), value, err);
}

static bool check_member(const struct validator *self, const json_t *schema, const char *name, json_t *value,
                         const char *parent, struct error *err)
{
    auto_free char *key = xformat("%s%s%s", parent, *parent ? "." : "", name);
    const json_t *known = json_at(schema, "properties");
    const json_t *others = json_at(schema, "additionalProperties");
    if (json_object_get(known, name))
        return validate(self, json_object_get(known, name), value, key, err);
    if (json_is_false(others)) {
        auto_strlist struct strlist names = {0};
        json_add_keys(&names, known);
        error_set(err, STATUS_USAGE, "unknown key '%s'", key);
        return suggest_hint(err, name, &names);
    }
    json_auto_t *as_value = json_string(name);
    return validate(self, json_at(schema, "propertyNames"), as_value, parent, err) &&
           validate(self, others, value, key, err);
}

static bool check_object(const struct validator *self, const json_t *schema, json_t *object, const char *key,
                         struct error *err)
{
    json_each (name, value, object)
        if (!check_member(self, schema, name, value, key, err))
            return false;
    auto_strlist struct strlist required = json_texts(json_at(schema, "required"));
    for (size_t i = 0; i < required.count; i++)
        if (!json_object_get(object, required.items[i]))
            return error_set(err, STATUS_USAGE, "missing key '%s%s%s'", key, *key ? "." : "", required.items[i]);
    return true;
}

static bool validate(const struct validator *self, const json_t *schema, json_t *value, const char *key,
                     struct error *err)
{
    schema = resolve(self, schema);
    if (!schema)
        return true;
    if (!check_type(schema, value, key, err) || !check_enum(schema, value, key, err) ||
        !check_pattern(schema, value, key, err))
        return false;
    if (json_is_object(value))
        return check_object(self, schema, value, key, err);
    for (size_t i = 0; i < json_array_size(value); i++) {
        auto_free char *item_key = xformat("%s[%zu]", key, i);
        if (!validate(self, json_at(schema, "items"), json_array_get(value, i), item_key, err))
            return false;
    }
    if (json_is_string(value) && text_equal(json_text(schema, "format"), "file"))
        return self->visit(value, self->context, err) || error_context(err, "%s", key);
    return true;
}

bool schema_validate(json_t *document, schema_file_visitor *visit, void *context, struct error *err)
{
    json_auto_t *schema = NULL;
    if (!json_parse(embedded_find(RECIPE_SCHEMA_PATH)->data, RECIPE_SCHEMA_PATH, &schema, err))
        return false;
    struct validator self = {json_at(schema, "definitions"), visit, context};
    return validate(&self, schema, document, "", err);
}
