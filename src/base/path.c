#include "base/path.h"

#include "base/strlist.h"
#include "base/text.h"

#include <pwd.h>
#include <string.h>
#include <unistd.h>

char *path_join(const char *folder, const char *name)
{
    if (name[0] == '/' || !*folder)
        return xstrdup(name);
    return xformat("%s%s%s", folder, text_ends(folder, "/") || !*name ? "" : "/", name);
}

const char *path_basename(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_dirname(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return xstrdup(".");
    return xstrndup(path, slash == path ? 1 : (size_t)(slash - path));
}

char *path_normal(const char *path)
{
    bool absolute = path[0] == '/';
    auto_strlist struct strlist kept = {0};
    auto_strlist struct strlist parts = strlist_pieces(path, "/");
    for (size_t i = 0; i < parts.count; i++) {
        bool up = text_equal(parts.items[i], "..");
        if (up && kept.count && !text_equal(kept.items[kept.count - 1], ".."))
            replace_text(&kept.items[--kept.count], NULL);
        else if (!(up && absolute) && !text_equal(parts.items[i], "."))
            strlist_add(&kept, parts.items[i]);
    }
    auto_free char *joined = strlist_join(&kept, "/");
    return absolute ? xformat("/%s", joined) : xstrdup(*joined ? joined : ".");
}

static const char *home_folder(void)
{
    const char *home = env_text("HOME");
    if (home)
        return home;
    const struct passwd *user = getpwuid(getuid());
    return user ? user->pw_dir : "/";
}

char *path_absolute(const char *path)
{
    auto_free char *here = getcwd(NULL, 0);
    const char *in_home = text_after(path, "~/");
    auto_free char *joined = in_home ? path_join(home_folder(), in_home) : path_join(here ? here : ".", path);
    return path_normal(joined);
}

char *path_sibling(const char *path, const char *suffix)
{
    const char *name = path_basename(path);
    return xformat("%.*s.%s%s", (int)(name - path), path, name, suffix);
}

bool path_stays_inside(const char *path)
{
    for (;; path++) {
        size_t length = strcspn(path, "/");
        if (length <= 2 && strspn(path, ".") >= length)
            return false;
        path += length;
        if (!*path)
            return true;
    }
}

bool path_is_under(const char *path, const char *folder)
{
    const char *rest = text_after(path, folder);
    return rest && (!*rest || *rest == '/' || text_ends(folder, "/"));
}

char *path_user_cache(const char *name)
{
#ifdef __APPLE__
    auto_free char *root = path_join(home_folder(), "Library/Caches");
#else
    const char *chosen = env_text("XDG_CACHE_HOME");
    auto_free char *root = chosen ? xstrdup(chosen) : path_join(home_folder(), ".cache");
#endif
    auto_free char *joined = path_join(root, name);
    return path_absolute(joined);
}
