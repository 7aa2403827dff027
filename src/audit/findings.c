#include "audit/findings.h"

#include "base/strbuf.h"
#include "base/text.h"

void findings_add(struct findings *findings, enum severity severity, const char *kind, const char *file,
                  const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct finding finding = {severity, kind, file ? xstrdup(file) : NULL, xvformat(format, args)};
    va_end(args);
    *list_push(findings) = finding;
    findings->errors += severity == FINDING_ERROR;
}

void findings_fix(struct findings *findings, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    replace_text(&findings->items[findings->count - 1].fix, xvformat(format, args));
    va_end(args);
}

void findings_promote(struct findings *findings, const struct strlist *kinds)
{
    for_each (finding, *findings) {
        if (finding->severity == FINDING_WARNING && strlist_has(kinds, finding->kind)) {
            finding->severity = FINDING_ERROR;
            findings->errors++;
        }
    }
}

void findings_clear(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        free(findings->items[i].file);
        free(findings->items[i].fact);
        free(findings->items[i].fix);
    }
    free(findings->items);
    *findings = (struct findings){0};
}

char *findings_name_some(const struct strlist *names, size_t total)
{
    size_t shown = names->count < FINDINGS_MOST_NAMED ? names->count : FINDINGS_MOST_NAMED;
    struct strbuf text = {0};
    for (size_t i = 0; i < shown; i++)
        strbuf_addf(&text, "%s%s", i == 0 ? "" : i + 1 == total ? " and " : ", ", names->items[i]);
    if (total > shown)
        strbuf_addf(&text, " and %zu more", total - shown);
    return strbuf_take(&text);
}

char *finding_line(const struct finding *finding, const char *archive)
{
    /* The reader's message names the archive already. */
    if (text_equal(finding->kind, "damaged-archive"))
        return xstrdup(finding->fact);
    return xformat("'%s' %s", finding->file ? finding->file : archive, finding->fact);
}
