/* What of the user's lies in a folder that an archive is about to replace. */
#pragma once

#include "archive/stamp.h"

/* Start from {0}. */
struct earlier_tree {
    bool has_users_data; /* something that neither the stamp vouches for nor the new tree holds too */
    struct strlist ours; /* the names that the stamp vouches for, each folder before its contents */
};

/* What cannot be read counts as the user's. Only a signal is a failure. */
bool earlier_tree_survey(const char *folder, const struct stamp *stamp, const char *new_tree,
                         struct earlier_tree *earlier, struct error *err);

/* Removes what was ours from the folder, which has become `moved_to`, and so leaves what the user added or changed. */
void earlier_tree_thin(const struct earlier_tree *earlier, const char *moved_to);

void earlier_tree_clear(struct earlier_tree *earlier);
#define auto_earlier_tree CLEANUP(earlier_tree_clear)
