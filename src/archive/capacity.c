#include "archive/capacity.h"

#include "base/units.h"

#include <string.h>

static bool check_name(const char *name, struct error *err)
{
    if (strlen(name) > ARCHIVE_MAX_NAME)
        return error_set(err, STATUS_CHECK, "the path '%.60s...' is over the limit of %d bytes", name,
                         ARCHIVE_MAX_NAME);
    int depth = 0;
    for (const char *part = name; *part; part += strspn(part, "/")) {
        size_t length = strcspn(part, "/");
        if (length > ARCHIVE_MAX_COMPONENT)
            return error_set(err, STATUS_CHECK, "the name '%.60s...' is over the limit of %d bytes", part,
                             ARCHIVE_MAX_COMPONENT);
        if (++depth > ARCHIVE_MAX_DEPTH)
            return error_set(err, STATUS_CHECK, "the path '%.60s...' is over the limit of %d levels", name,
                             ARCHIVE_MAX_DEPTH);
        part += length;
    }
    return true;
}

bool archive_tally_add(struct archive_tally *tally, const char *name, uint64_t size, struct error *err)
{
    if (++tally->entries > ARCHIVE_MAX_ENTRIES)
        return error_set(err, STATUS_CHECK, "the contents are over the limit of %d entries", ARCHIVE_MAX_ENTRIES);
    if (size > ARCHIVE_MAX_GIB * GIB - tally->bytes)
        return error_set(err, STATUS_CHECK, "with '%s' the contents are over the limit of %d GiB", name,
                         ARCHIVE_MAX_GIB);
    tally->bytes += size;
    return check_name(name, err);
}
