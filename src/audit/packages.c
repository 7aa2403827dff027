#include "audit/packages.h"

#include "base/embedded.h"
#include "base/fs.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "host/system.h"
#include "host/system_path.h"

#include <fnmatch.h>
#include <string.h>

static json_t *read_table(void)
{
    const struct embedded_file *file = embedded_find("src/audit/packages.json");
    return json_loadb(file->data, file->size, 0, NULL);
}

static const json_t *row_for(const json_t *table, const char *name)
{
    json_each (pattern, row, json_at(table, "packages"))
        if (fnmatch(pattern, name, 0) == 0)
            return row;
    return NULL;
}

/* NVIDIA's packages have their CUDA's major and minor versions in their names. */
static char *with_version(const char *text, const char *version)
{
    auto_strlist struct strlist parts = strlist_pieces(version ? version : "", ".");
    auto_free char *half = text_replace(text, "{X}", parts.count > 0 ? parts.items[0] : "X");
    return text_replace(half, "{Y}", parts.count > 1 ? parts.items[1] : "Y");
}

struct advice {
    struct distribution distribution;
    struct strlist packages;
    struct strlist remarks;
    struct strlist steps; /* that are not the installing of a package */
};

static void add_row(struct advice *advice, const json_t *row, const char *version)
{
    const struct distribution *here = &advice->distribution;
    const json_t *own = json_object_get(row, here->id) ?: json_object_get(row, here->tool ? here->tool : "apt");
    const char *step = json_text(own, "do") ?: own ? NULL : json_text(row, "do");
    const char *packages = json_string_value(own) ?: json_text(row, "vendor");
    auto_free char *text = with_version(step ?: packages ?: json_text_or(row, "apt", ""), version);
    if (step) {
        strlist_add_once(&advice->steps, text);
        return;
    }
    strlist_add_once(&advice->packages, text);
    if (!own && json_text(row, "from"))
        strlist_add_once(&advice->remarks, json_text(row, "from"));
    if (!version && packages && strstr(packages, "{X}"))
        strlist_add_once(&advice->remarks, "where X.Y is the archive's CUDA version");
}

char *packages_advice(const struct strlist *names, const char *cuda_version)
{
    json_auto_t *table = read_table();
    struct advice advice = {system_distribution()};
    for_each (name, *names) {
        const json_t *row = row_for(table, *name);
        const char *ending = strstr(*name, ".so.");
        bool names_version = ending && json_is_true(json_at(row, "version_in_name"));
        if (row)
            add_row(&advice, row, names_version ? ending + strlen(".so.") : cuda_version);
        else if (ending || text_ends(*name, ".so"))
            strlist_add_once(&advice.steps, "find its package with 'apt-file search' or 'dnf provides', or add its "
                                            "folder to LD_LIBRARY_PATH");
        else
            strlist_add_once(&advice.packages, *name);
    }
    auto_free char *packages = strlist_join(&advice.packages, " ");
    auto_free char *remarks = strlist_join(&advice.remarks, ", ");
    auto_free char *steps = strlist_join(&advice.steps, "; ");
    struct strbuf text = {0};
    if (*packages && advice.distribution.install)
        strbuf_addf(&text, "run '%s %s'", advice.distribution.install, packages);
    else if (*packages)
        strbuf_addf(&text, "install what Debian calls '%s'", packages);
    strbuf_addf(&text, "%s%s%s%s", *remarks ? ", " : "", remarks, *packages && *steps ? "; " : "", steps);
    strlist_clear(&advice.packages);
    strlist_clear(&advice.remarks);
    strlist_clear(&advice.steps);
    return strbuf_take(&text);
}

char *packages_advice_for(const char *name, const char *cuda_version)
{
    auto_strlist struct strlist names = {0};
    strlist_add(&names, name);
    return packages_advice(&names, cuda_version);
}

char *packages_find_off_path(const char *library)
{
    json_auto_t *table = read_table();
    auto_free char *root = system_path("/");
    auto_strlist struct strlist folders = {0};
    auto_strlist struct strlist patterns = json_texts(json_at(table, "folders"));
    for_each (pattern, patterns)
        fs_glob(root, *pattern, &folders);
    for_each (folder, folders) {
        auto_free char *path = path_join(*folder, library);
        if (fs_is_file(path))
            return path_normal(*folder);
    }
    return NULL;
}
