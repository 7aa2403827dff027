#include "recipe/export.h"

#include "base/atomic_file.h"
#include "base/embedded.h"
#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "recipe/resource.h"
#include "recipe/schema.h"

#include <string.h>

#define SCHEMA_FILE "xlabuild.schema.json"

/* Out of builds/, which in the new folder is where archives go. */
static const char *exported_name(const char *builtin)
{
    return text_starts(builtin, "builds/") ? builtin + strlen("builds/") : builtin;
}

/* Points the recipe at the copy of a built-in file or folder, and adds their contents to `files`, by name. */
static bool take_file(json_t *value, void *files, struct error *err)
{
    (void)err;
    auto_free char *resource = xstrdup(json_string_value(value));
    const char *builtin = text_after(resource, RESOURCE_BUILTIN);
    if (!builtin)
        return true;
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (path_is_under(file->path, builtin))
            json_object_set_new(files, exported_name(file->path), json_stringn_nocheck(file->data, file->size));
    json_string_set(value, exported_name(builtin));
    return true;
}

static bool holds(const char *path, const json_t *contents)
{
    auto_error struct error ignored = {0};
    auto_strbuf struct strbuf found = {0};
    size_t size = json_string_length(contents);
    return fs_is_file(path) && fs_read(path, size, &found, &ignored) && found.length == size &&
           memcmp(strbuf_text(&found), json_string_value(contents), size) == 0;
}

static bool check_free(const char *folder, json_t *files, struct error *err)
{
    json_each (name, contents, files) {
        auto_free char *path = path_join(folder, name);
        struct stat status;
        if (lstat(path, &status) == 0 && !holds(path, contents))
            return error_set(err, STATUS_USAGE, "'%s' exists, and differs from what would be written", path) ||
                   error_hint(err, "move it away, or name another folder: 'xlabuild init DIR'");
    }
    return true;
}

bool recipe_export(const struct recipe *recipe, const char *folder, struct strlist *written, struct error *err)
{
    json_auto_t *files = json_pack("{ss}", SCHEMA_FILE, embedded_find(RECIPE_SCHEMA_PATH)->data);
    json_auto_t *copy = json_deep_copy(recipe->json);
    json_auto_t *whole = json_pack("{ss}", "$schema", SCHEMA_FILE);
    json_object_update_missing(whole, copy);
    if (!schema_validate(whole, take_file, files, err))
        return false;
    /* Last, so that there is never a recipe without its files. */
    auto_free char *text = json_pretty(whole);
    json_set_text(files, RECIPE_LOCAL_FILE, text);
    if (!check_free(folder, files, err))
        return false;

    json_each (name, contents, files) {
        auto_free char *path = path_join(folder, name);
        const char *bytes = json_string_value(contents);
        mode_t mode = text_starts(bytes, "#!") ? 0755 : 0644;
        if (!holds(path, contents) && !atomic_file_write(path, bytes, json_string_length(contents), mode, err))
            return false;
        strlist_add(written, path);
    }
    return true;
}
