/* This machine's devices and settings, as files. XLABUILD_SYSROOT names a folder that stands for "/". */
#pragma once

#include "base/memory.h"

/* Where the absolute `path` is read from. */
NEVER_NULL char *system_path(const char *path);
