/* This machine's devices and settings, as files.  */
#pragma once

#include "base/memory.h"

/* Lets a folder stand for "/". */
void system_path_set_root(const char *folder);

/* Where the absolute `path` is read from. */
NEVER_NULL char *system_path(const char *path);
