/* Paths as text. Only path_absolute and path_user_cache look at the process. */
#pragma once

#include "base/memory.h"

/* `name` under `folder`; an absolute `name` stands alone. */
NEVER_NULL char *path_join(const char *folder, const char *name);
/* What follows the last slash. */
NEVER_NULL const char *path_basename(const char *path);
/* What precedes the last slash: "." when there is none. */
NEVER_NULL char *path_dirname(const char *path);
/* Without ".", "..", doubled and trailing slashes. Links are not consulted. */
NEVER_NULL char *path_normal(const char *path);
/* Normal, and anchored at the current folder. A leading "~/" is the home folder. */
NEVER_NULL char *path_absolute(const char *path);
/* The hidden sibling ".NAME<suffix>". */
NEVER_NULL char *path_sibling(const char *path, const char *suffix);
/* True for a relative path that has no empty, "." or ".." part. */
bool path_stays_inside(const char *path);
/* True when `path` is `folder` or lies under it. Both must be normal. */
bool path_is_under(const char *path, const char *folder);
/* `name` in the user's cache folder, by the system's convention. */
NEVER_NULL char *path_user_cache(const char *name);
