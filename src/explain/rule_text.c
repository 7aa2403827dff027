#include "explain/rule_text.h"

#include "base/embedded.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* What the list has around its rules. */
static const char *past_punctuation(const char *at)
{
    return at + strspn(at, "[], \r\n");
}

json_t *rule_text_next(const char **at)
{
    const char *start = past_punctuation(*at);
    json_error_t stop;
    json_t *rule = json_loads(start, JSON_REJECT_DUPLICATES | JSON_DISABLE_EOF_CHECK, &stop);
    *at = rule ? start + stop.position : start;
    return rule;
}

bool rule_text_ended(const char *at)
{
    return !*past_punctuation(at);
}

static void release_pages(const struct embedded_file *file)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t skipped = -(uintptr_t)file->data % page;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): madvise takes no const pointer */
    void *start = (void *)((uintptr_t)file->data + skipped);
    if (file->size >= skipped + page)
        (void)madvise(start, (file->size - skipped) / page * page, MADV_DONTNEED);
}

void rule_text_release(void)
{
    /* Reading one file also maps its neighbours. */
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        release_pages(file);
}
