#include "base/keep.h"

#include "base/fs.h"
#include "base/log.h"

bool keep_aside(const char *path, const char *why, char **kept, struct error *err)
{
    struct stat status;
    auto_free char *name = xformat("%s.kept", path);
    for (unsigned number = 2; lstat(name, &status) == 0; number++)
        replace_text(&name, xformat("%s.kept-%u", path, number));
    if (!fs_rename(path, name, err))
        return error_context(err, "'%s' %s", path, why) ||
               error_hint(err, "move it away, or choose another place for the output");
    log_warn("'%s' %s, so it is kept as '%s'", path, why, name);
    if (kept)
        *kept = steal(name);
    return true;
}
