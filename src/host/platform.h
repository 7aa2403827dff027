/* Platforms, under the names that archives carry: ARCH-OS or ARCH-OS-ABI. */
#pragma once

#include "base/error.h"

struct platform {
    const char *arch; /* "x86_64" or "aarch64"; a host may be "unknown" */
    const char *os;   /* "linux", "darwin" or "windows" */
    const char *abi;  /* "gnu" or "musl" on Linux, else NULL */
    char name[32];
};

struct platform platform_host(void);

/* Linux with glibc on `arch`, which is what a container runs. */
struct platform platform_linux(const char *arch);

/* The usual name for any spelling of a processor (amd64, arm64), or NULL. */
const char *platform_arch(const char *spelling);

/* The processor as Debian and the engines call it: "amd64" or "arm64". */
const char *platform_engine_arch(const struct platform *platform);

/* Reads the usual spellings, with or without a vendor. A processor alone means this host's system. */
bool platform_parse(const char *text, struct platform *platform, struct error *err);

bool platform_equal(const struct platform *left, const struct platform *right);
