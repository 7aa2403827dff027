#include "archive/earlier_tree.h"

#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"

#include <stdio.h>

struct survey {
    const struct stamp *stamp;
    const char *new_tree;
    struct earlier_tree *earlier;
};

static bool has_twin(const struct tree_entry *entry, const char *new_tree)
{
    auto_free char *twin = path_join(new_tree, entry->name);
    struct stat status;
    if (lstat(twin, &status) != 0 || (status.st_mode & S_IFMT) != (entry->status.st_mode & S_IFMT))
        return false;
    if (S_ISLNK(status.st_mode)) {
        auto_free char *old_text = tree_link_text(entry->path);
        auto_free char *new_text = tree_link_text(twin);
        return text_equal(old_text, new_text);
    }
    auto_error struct error unread = {0};
    char hex[SHA256_HEX_SIZE];
    return S_ISDIR(status.st_mode) || (status.st_size == entry->status.st_size && sha256_file(twin, hex, &unread) &&
                                       sha256_file_matches(entry->path, hex));
}

static bool look_at(struct tree_entry *entry, void *context, struct error *err)
{
    (void)err;
    const struct survey *survey = context;
    struct earlier_tree *earlier = survey->earlier;
    if (stamp_has(survey->stamp, entry)) {
        strlist_add(&earlier->ours, entry->name);
    } else {
        earlier->has_users_data = earlier->has_users_data || !has_twin(entry, survey->new_tree);
        entry->skip = earlier->has_users_data;
    }
    return true;
}

bool earlier_tree_survey(const char *folder, const struct stamp *stamp, const char *new_tree,
                         struct earlier_tree *earlier, struct error *err)
{
    auto_error struct error unread = {0};
    if (!tree_walk(folder, look_at, &(struct survey){stamp, new_tree, earlier}, &unread))
        earlier->has_users_data = true;
    return signals_check(err);
}

void earlier_tree_thin(const struct earlier_tree *earlier, const char *moved_to)
{
    /* A folder that is not empty stays. */
    for (size_t i = earlier->ours.count; i-- > 0;) {
        auto_free char *path = path_join(moved_to, earlier->ours.items[i]);
        remove(path);
    }
}

void earlier_tree_clear(struct earlier_tree *earlier)
{
    strlist_clear(&earlier->ours);
}
