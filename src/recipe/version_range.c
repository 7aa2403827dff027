#include "recipe/version_range.h"

#include "base/log.h"
#include "base/text.h"

#include <string.h>

enum { MOST_DIGITS = 4 };

bool version_read(const char *name, const char *typed, char **version, struct error *err)
{
    auto_free char *text = text_trimmed(typed);
    auto_strlist struct strlist parts = strlist_pieces(text, ".");
    auto_free char *rejoined = strlist_join(&parts, ".");
    bool valid = (parts.count == 2 || parts.count == 3) && text_equal(rejoined, text);
    long numbers[3] = {0};
    for (size_t i = 0; valid && i < parts.count; i++) {
        valid = text_only(parts.items[i], TEXT_DIGITS) && strlen(parts.items[i]) <= MOST_DIGITS;
        numbers[i] = strtol(parts.items[i], NULL, 10);
    }
    if (!valid)
        return error_set(err, STATUS_USAGE, "'%.80s' is not a %s version", typed, name) ||
               error_hint(err, "write MAJOR.MINOR or MAJOR.MINOR.PATCH, in digits");
    replace_text(version, xformat("%ld.%ld.%ld", numbers[0], numbers[1], numbers[2]));
    return true;
}

char *version_series(const char *version)
{
    const char *first = strchr(version, '.');
    const char *second = first ? strchr(first + 1, '.') : NULL;
    return second ? xstrndup(version, (size_t)(second - version)) : xstrdup(version);
}

bool version_in_range(const char *version, const json_t *range)
{
    const char *oldest = json_text(range, "oldest");
    const char *before = json_text(range, "before");
    return (!oldest || version_compare(version, oldest) >= 0) && (!before || version_compare(version, before) < 0);
}

char *version_range_text(const json_t *range)
{
    const char *oldest = json_text(range, "oldest");
    const char *before = json_text(range, "before");
    if (oldest && before)
        return xformat("%s or later, and before %s", oldest, before);
    return before ? xformat("before %s", before) : xformat("%s or later", oldest ? oldest : "0");
}

bool version_check(const char *name, const char *version, const json_t *range, struct error *err)
{
    if (!version_in_range(version, range)) {
        auto_free char *wanted = version_range_text(range);
        return error_set(err, STATUS_USAGE, "%s %s cannot build this target, which needs %s %s", name, version, name,
                         wanted);
    }
    const char *newest = json_text(range, "newest");
    auto_free char *series = version_series(version);
    if (newest && version_compare(series, newest) > 0)
        log_warn("%s %s is newer than %s, the last that this recipe knows to work; the build may fail", name, version,
                 newest);
    return true;
}
