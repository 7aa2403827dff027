#include "pipeline/patch.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "pipeline/git.h"
#include "recipe/resource.h"

#include <string.h>

/* As much as git takes. */
enum { LARGEST_PATCH = 1 << 30 };

/* A CR may belong to a line of the patched file or to the patch's own line end, so there are two readings. */
struct readings {
    struct strbuf as_saved;
    struct strbuf with_lf; /* empty if it would be the same */
};

static void readings_clear(struct readings *readings)
{
    strbuf_clear(&readings->as_saved);
    strbuf_clear(&readings->with_lf);
}

static void end_last_line(struct strbuf *text)
{
    if (text->length && text->data[text->length - 1] != '\n')
        strbuf_add_char(text, '\n');
}

static bool read_patch(const char *file, struct readings *readings, struct error *err)
{
    auto_strbuf struct strbuf raw = {0};
    auto_strbuf struct strbuf utf8 = {0};
    if (!fs_read(file, LARGEST_PATCH, &raw, err))
        return false;
    text_add_decoded(&utf8, strbuf_text(&raw), raw.length, text_marked_encoding(strbuf_text(&raw), raw.length));
    /* git would skip a first line that starts with a BOM, and with it a rename or a new mode. */
    const char *text = strbuf_text(&utf8);
    while (text_starts(text, "\xEF\xBB\xBF"))
        text += 3;
    strbuf_add_bytes(&readings->as_saved, text, utf8.length - (size_t)(text - strbuf_text(&utf8)));
    end_last_line(&readings->as_saved);
    auto_error struct error binary = {0};
    if (strchr(text, '\r') &&
        text_decode(readings->as_saved.data, readings->as_saved.length, &readings->with_lf, &binary))
        end_last_line(&readings->with_lf);
    return true;
}

static bool apply(struct git git, const char *file, const struct strbuf *text, struct error *err)
{
    return fs_write(file, strbuf_text(text), text->length, 0644, err) && git_run(git, WORDS("apply", "--", file), err);
}

static bool would_apply(struct git git, const char *file, const char *option)
{
    auto_error struct error refusal = {0};
    return git_run(git, WORDS("apply", "--check", option, "--", file), &refusal);
}

/* What a terminal or a web page leaves in a patch, and an editor does not show. */
static const char *hidden_marks(const char *text)
{
    size_t first_line = strcspn(text, "\n");
    if (strstr(text, "\033["))
        return "a terminal's colour codes";
    if (first_line && text[first_line - 1] == ' ')
        return "spaces at the ends of its lines";
    return strstr(text, "\xC2\xA0") ? "no-break spaces" : NULL;
}

static bool explain_refusal(struct git git, const char *file, const char *text, struct error *err)
{
    auto_error struct error unread = {0};
    if (would_apply(git, file, "--reverse"))
        return error_set(err, STATUS_BUILD, "the source has its changes already") ||
               error_hint(err, "leave the patch out, or undo it in the source with 'git apply --reverse'");
    const char *marks = hidden_marks(text);
    if (marks)
        return error_context(err, "it holds %s", marks) ||
               error_hint(err, "download the raw file, or make it again with 'git diff --no-color --output=FILE'");
    if (would_apply(git, file, "-p0"))
        return error_set(err, STATUS_BUILD, "its file names lack the leading 'a/' and 'b/'") ||
               error_hint(err, "make it again with 'git diff --src-prefix=a/ --dst-prefix=b/'");
    if (would_apply(git, file, "--ignore-whitespace"))
        return error_context(err, "it differs from the source only in line ends or white space") ||
               error_hint(err, "make it again with 'git diff', or check out the source with core.autocrlf=false");
    if (!git_run(git, WORDS("apply", "--numstat", "--", file), &unread))
        return error_context(err, "it is damaged, or is not a unified diff") ||
               error_hint(err, "make it again with 'git diff --output=FILE', and let no editor trim its lines");
    return error_hint(err, "bring it up to date with this source, or take it out of the recipe");
}

bool patch_apply(const struct plan *plan, const char *patch, const char *folder, struct error *err)
{
    auto_free char *file = path_join(plan->slot.work, "patch");
    CLEANUP(readings_clear) struct readings readings = {0};
    if (!resource_copy(patch, NULL, file, err) || !read_patch(file, &readings, err))
        return false;
    /* git writes no CR in a first line, so one there was added to every line. */
    const char *text = strbuf_text(&readings.as_saved);
    bool converted = readings.with_lf.length && text[strcspn(text, "\r\n")] == '\r';
    const struct strbuf *likelier = converted ? &readings.with_lf : &readings.as_saved;
    const struct strbuf *other = converted ? &readings.as_saved : &readings.with_lf;
    struct git git = {plan, .folder = folder};
    if (apply(git, file, likelier, err))
        return true;
    /* git may have written some files before the disk filled. */
    if (err->status != STATUS_FAILURE || strstr(err->message, "No space left"))
        return error_context(err, "cannot apply the patch '%s'", patch);
    auto_error struct error second = {0};
    if (readings.with_lf.length && apply(git, file, other, &second)) {
        error_clear(err);
        return true;
    }
    if (!fs_write(file, strbuf_text(likelier), likelier->length, 0644, err))
        return false;
    error_status(err, STATUS_BUILD);
    explain_refusal(git, file, strbuf_text(likelier), err);
    return signals_check(err) && error_context(err, "the patch '%s' does not apply", patch);
}
