/* The cache folder. docs/caching.md describes what each part holds. */
#pragma once

#include "base/memory.h"

#define CACHE_DOWNLOADS "downloads"
#define CACHE_GIT "git"
#define CACHE_IMAGES "images"
#define CACHE_LOCKS "locks"
#define CACHE_REPOSITORIES "repositories"
#define CACHE_TOOLCHAINS "toolchains"
#define CACHE_WORK "work"

/* In each toolchain's folder. */
#define CACHE_DISK "disk"
#define CACHE_OUTPUT "output"

/* The absolute folder; `option` is --cache-dir, or NULL. */
NEVER_NULL char *cache_root(const char *option);
