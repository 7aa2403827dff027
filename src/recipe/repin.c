#include "recipe/repin.h"

#include "base/atomic_file.h"
#include "base/fs.h"
#include "base/json.h"
#include "base/text.h"
#include "recipe/resource.h"

#include <string.h>

/* `text` with one occurrence of a string replaced, such that it reads as `wanted`; or NULL. */
static char *edit_in_place(const char *text, const char *old, const char *value, const json_t *wanted)
{
    auto_free char *quoted = xformat("\"%s\"", old);
    for (const char *at = strstr(text, quoted); at; at = strstr(at + 1, quoted)) {
        auto_free char *edited = xformat("%.*s\"%s\"%s", (int)(at - text), text, value, at + strlen(quoted));
        json_auto_t *reread = json_loads(edited, 0, NULL);
        if (json_equal(reread, wanted))
            return steal(edited);
    }
    return NULL;
}

static void set_pin(json_t *recipe, char **text, const char *section, const char *key, const char *value)
{
    if (!json_is_object(json_object_get(recipe, section)))
        json_object_set_new(recipe, section, json_object());
    json_t *object = json_object_get(recipe, section);
    auto_free char *old = json_text(object, key) ? xstrdup(json_text(object, key)) : NULL;
    json_set_text(object, key, value);
    char *edited = old ? edit_in_place(*text, old, value, recipe) : NULL;
    replace_text(text, edited ? edited : json_pretty(recipe));
}

bool recipe_repin(const char *path, const char *revision, const char *bazel_version, struct error *err)
{
    /* Through a link, and with the file's own mode. */
    auto_free char *real = realpath(path, NULL);
    struct stat status;
    if (!real || stat(real, &status) != 0)
        return error_errno(err, "cannot read '%s'", path);
    auto_strbuf struct strbuf original = {0};
    json_auto_t *recipe = NULL;
    if (!resource_read_text(real, &original, err) || !json_parse(strbuf_text(&original), path, &recipe, err))
        return false;
    auto_strbuf struct strbuf bytes = {0};
    if (!fs_read(real, (size_t)status.st_size, &bytes, err))
        return false;
    /* Decoding took the carriage returns out. */
    const char *line_end = strstr(strbuf_text(&bytes), "\r\n") ? "\r\n" : "\n";
    auto_free char *text = strbuf_take(&original);
    set_pin(recipe, &text, "source", "revision", revision);
    if (bazel_version)
        set_pin(recipe, &text, "bazel", "version", bazel_version);
    replace_text(&text, text_replace(text, "\n", line_end));
    return atomic_file_write(real, text, strlen(text), status.st_mode & 0777, err);
}
