/* The targets in clang's offload bundles, of which a HIP library has one for each source file. */
#include "binfmt/formats.h"

#include <string.h>

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_MAGIC "CCOB"

/* Offsets of fields. An entry's name follows its fields, and the next entry follows that. */
enum { BUNDLE_COUNT = 24, BUNDLE_ENTRIES = 32, ENTRY_SIZE = 8, ENTRY_NAME_SIZE = 16, ENTRY_NAME = 24 };

/* From a name such as "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-". */
static void add_target(struct binary *binary, struct extent name, struct library_facts *facts)
{
    char text[128] = {0};
    binary_read(binary, name.offset, text, name.size < sizeof text ? (size_t)name.size : sizeof text - 1);
    char *target = strstr(text, "-gfx");
    if (!target || !strstr(text, "amdgcn") || facts->gfx.count == LIBRARY_MAX_LIST)
        return;
    target[strcspn(target, ":")] = '\0';
    strlist_add_once(&facts->gfx, target + 1);
}

/* Returns the bundle's size. */
static uint64_t read_bundle(struct binary *binary, uint64_t bundle, struct library_facts *facts)
{
    uint64_t size = 0;
    uint64_t entry = bundle + BUNDLE_ENTRIES;
    for (uint64_t left = binary_u64(binary, bundle + BUNDLE_COUNT); left > 0 && !binary->failed; left--) {
        struct extent code = {binary_u64(binary, entry), binary_u64(binary, entry + ENTRY_SIZE)};
        struct extent name = {entry + ENTRY_NAME, binary_u64(binary, entry + ENTRY_NAME_SIZE)};
        if (!binary_holds(binary, code.offset, code.size) || !binary_holds(binary, name.offset, name.size))
            binary->failed = true;
        add_target(binary, name, facts);
        size = code.offset + code.size > size ? code.offset + code.size : size;
        entry = name.offset + name.size;
    }
    return size > entry - bundle ? size : entry - bundle;
}

/* Where the next plain bundle starts within the section, at or after `at`; else the section's size. */
static uint64_t find_bundle(struct binary *binary, struct extent section, uint64_t at, struct library_facts *facts)
{
    char window[4096];
    for (; at + BUNDLE_ENTRIES <= section.size && !binary->failed; at += sizeof window - strlen(BUNDLE_MAGIC)) {
        size_t size = section.size - at < sizeof window ? (size_t)(section.size - at) : sizeof window;
        binary_read(binary, section.offset + at, window, size);
        const char *found = memmem(window, size, BUNDLE_MAGIC, strlen(BUNDLE_MAGIC));
        size_t before = found ? (size_t)(found - window) : size;
        facts->gfx_compressed =
            facts->gfx_compressed || memmem(window, before, COMPRESSED_MAGIC, strlen(COMPRESSED_MAGIC));
        if (found)
            return at + before;
    }
    return section.size;
}

void gfx_read_bundles(struct binary *binary, struct extent section, struct library_facts *facts)
{
    if (!binary_holds(binary, section.offset, section.size))
        binary->failed = true;
    /* Between bundles lie compressed ones, and padding of a length that depends on the compiler. */
    uint64_t at = find_bundle(binary, section, 0, facts);
    while (!binary->failed && at + BUNDLE_ENTRIES <= section.size)
        at = find_bundle(binary, section, at + read_bundle(binary, section.offset + at, facts), facts);
    strlist_sort(&facts->gfx);
}
