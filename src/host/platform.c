#include "host/platform.h"

#include "base/strlist.h"
#include "base/text.h"

#include <stdio.h>
#include <sys/utsname.h>

static struct platform named(const char *arch, const char *os, const char *abi)
{
    struct platform platform = {.arch = arch, .os = os};
    if (text_equal(os, "linux"))
        platform.abi = abi ? abi : "gnu";
    snprintf(platform.name, sizeof platform.name, "%s-%s%s%s", arch, os, platform.abi ? "-" : "",
             platform.abi ? platform.abi : "");
    return platform;
}

const char *platform_arch(const char *spelling)
{
    if (text_among(spelling, WORDS("x86_64", "amd64", "x64")))
        return "x86_64";
    return text_among(spelling, WORDS("aarch64", "arm64")) ? "aarch64" : NULL;
}

const char *platform_engine_arch(const struct platform *platform)
{
    return text_equal(platform->arch, "aarch64") ? "arm64" : "amd64";
}

struct platform platform_host(void)
{
    struct utsname system;
    const char *arch = uname(&system) == 0 ? platform_arch(system.machine) : NULL;
#if defined(__APPLE__)
    return named(arch ? arch : "unknown", "darwin", NULL);
#elif defined(__GLIBC__)
    return named(arch ? arch : "unknown", "linux", "gnu");
#else
    return named(arch ? arch : "unknown", "linux", "musl");
#endif
}

struct platform platform_linux(const char *arch)
{
    return named(arch, "linux", "gnu");
}

static bool set_once(const char **field, const char *value)
{
    if (*field)
        return false;
    *field = value;
    return true;
}

static bool read_part(const char *part, struct platform *found)
{
    const char *darwin_release = text_after(part, "darwin");
    if (platform_arch(part))
        return set_once(&found->arch, platform_arch(part));
    if (text_equal(part, "linux"))
        return set_once(&found->os, "linux");
    if (text_among(part, WORDS("darwin", "macos", "osx")) ||
        (darwin_release && text_only(darwin_release, TEXT_DIGITS ".")))
        return set_once(&found->os, "darwin");
    if (text_equal(part, "windows"))
        return set_once(&found->os, "windows");
    if (text_among(part, WORDS("gnu", "musl")))
        return set_once(&found->abi, text_equal(part, "gnu") ? "gnu" : "musl");
    return text_among(part, WORDS("unknown", "pc", "apple", "redhat", "suse", "alpine"));
}

/* In ARCH-VENDOR-linux, anyone who makes a toolchain chooses the word: nerves, poky, conda, buildroot. */
static bool is_vendor(const struct strlist *parts, size_t index)
{
    return index == 1 && parts->count > 2 && text_equal(parts->items[2], "linux") &&
           text_only(parts->items[1], TEXT_ALNUM "_") && !read_part(parts->items[1], &(struct platform){0});
}

bool platform_parse(const char *text, struct platform *platform, struct error *err)
{
    auto_free char *folded = text_lower(text_trimmed(text));
    auto_strlist struct strlist parts = strlist_pieces(folded, "-/");
    struct platform found = {0};
    bool understood = true;
    for (size_t i = 0; i < parts.count; i++)
        understood = understood && (is_vendor(&parts, i) || read_part(parts.items[i], &found));
    if (!understood || !found.arch || (!found.os && parts.count > 1))
        return error_set(err, STATUS_USAGE, "unknown platform '%s'", text) ||
               error_hint(err, "write ARCH-OS or ARCH-OS-ABI, such as x86_64-linux-gnu or aarch64-darwin");
    struct platform host = platform_host();
    *platform = found.os ? named(found.arch, found.os, found.abi) : named(found.arch, host.os, host.abi);
    return true;
}

bool platform_equal(const struct platform *left, const struct platform *right)
{
    return text_equal(left->name, right->name);
}
