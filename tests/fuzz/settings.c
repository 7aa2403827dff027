/* What users type in options and variables: sizes, durations, platforms and flags. */
#include "base/path.h"
#include "base/secrets.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/units.h"
#include "bazel/activity.h"
#include "fuzz.h"
#include "host/platform.h"
#include "plan/user_flags.h"

static void check_quoting_round_trip(const struct strlist *words)
{
    auto_error struct error err = {0};
    auto_strlist struct strlist again = {0};
    auto_free char *line = shell_join(words);
    if (!shell_split(line, &again, &err) || again.count != words->count)
        abort();
    for (size_t i = 0; i < words->count; i++)
        if (!text_equal(again.items[i], words->items[i]))
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *text = xstrndup((const char *)data, size);
    auto_error struct error err = {0};
    uint64_t bytes = 0;
    double seconds = 0;
    struct platform platform;
    if (parse_size(text, &bytes))
        format_size(bytes);
    if (parse_duration(text, &seconds))
        format_duration(seconds);
    platform_parse(text, &platform, &err);
    version_compare(text, "6.4");
    free(path_normal(text));
    free(secrets_hide(text));
    bazel_activity_line(&(struct bazel_activity){0}, text, 0);

    auto_strlist struct strlist words = {0};
    auto_strlist struct strlist significant = {0};
    if (!shell_split(text, &words, &err))
        return 0;
    check_quoting_round_trip(&words);
    user_flags_significant(&words, &significant);
    for (size_t i = 0; i < significant.count; i++)
        free(user_flag_for_record(significant.items[i]));
    return 0;
}
