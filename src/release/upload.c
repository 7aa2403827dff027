#include "release/upload.h"

#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "base/units.h"
#include "github/asset.h"
#include "recipe/variant.h"
#include "release/draft.h"
#include "store/scan.h"

#include <string.h>

/* Each move is to an older draft, so there can be only a few. */
enum { MOST_MOVES = 8 };

void upload_clear(struct upload *upload)
{
    for (size_t i = 0; i < upload->count; i++)
        free(upload->files[i].path);
    free(upload->files);
    release_clear(&upload->release);
    *upload = (struct upload){0};
}

bool upload_find_archives(const struct recipe *recipe, const struct store *store, struct strlist *paths,
                          struct error *err)
{
    auto_strlist struct strlist found = {0};
    auto_strlist struct strlist slots = {0};
    scan_archives(store, &found, &slots);
    for (size_t i = 0; i < found.count; i++) {
        struct variant variant;
        if (!variant_from_archive_name(recipe, path_basename(found.items[i]), &variant))
            log_detail("leaving out '%s', which is not of the recipe '%s'", found.items[i], recipe->name);
        else if (scan_is_debug(slots.items[i]))
            log_info("leaving out the debug build '%s'", found.items[i]);
        else
            strlist_add(paths, found.items[i]);
    }
    if (paths->count)
        return true;
    auto_free char *output_root = store_output(store);
    error_set(err, STATUS_USAGE, "nothing to upload: '%s' has no archive of the recipe '%s'", output_root,
              recipe->name);
    return error_hint(err, "build one with 'xlabuild docker TARGET', name the files, or check --recipe");
}

static bool is_checksum_file(const char *name)
{
    return text_ends(name, CHECKSUM_SIDECAR_SUFFIX) || text_equal(name, CHECKSUM_LIST_NAME);
}

static bool is_made_anyway(const char *name, const struct strlist *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *other = path_basename(paths->items[i]);
        if (!is_checksum_file(other) && text_equal(text_after(name, other), CHECKSUM_SIDECAR_SUFFIX))
            return true;
    }
    return false;
}

static bool add_file(struct upload *upload, const char *given, struct error *err)
{
    auto_free char *path = path_absolute(given);
    for (size_t i = 0; i < upload->count; i++) {
        const struct upload_file *earlier = &upload->files[i];
        if (text_equal(earlier->path, path))
            return true;
        if (text_equal(earlier->name, path_basename(path)))
            return error_set(err, STATUS_USAGE, "'%s' and '%s' would have the same name in the release", earlier->path,
                             path) ||
                   error_hint(err, "name the one to upload");
    }
    upload->files[upload->count++] = (struct upload_file){.path = path, .name = path_basename(path)};
    path = NULL;
    return true;
}

bool upload_prepare(struct upload *upload, const struct strlist *paths, struct error *err)
{
    upload->files = xcalloc(paths->count, sizeof *upload->files);
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        if (!content_check_file(path, err))
            return false;
        if (!is_made_anyway(path_basename(path), paths) && !add_file(upload, path, err))
            return false;
    }
    return true;
}

static bool send_file(struct upload_file *file, struct destination *to, bool clobber, struct error *err)
{
    auto_content struct content content = CONTENT_INIT;
    struct converged sent = {0};
    if (!content_open_file(&content, file->path, err) || !converge_asset(to, &content, clobber, &sent, err))
        return false;
    if (sent.outcome != ASSET_UNCHANGED)
        file->outcome = sent.outcome;
    if (sent.outcome == ASSET_CONFLICT)
        return true;
    file->size = content.file.size;
    memcpy(file->sha256, content.sha256, sizeof file->sha256);

    auto_free char *sidecar = xformat("%s%s", file->name, CHECKSUM_SIDECAR_SUFFIX);
    auto_strbuf struct strbuf line = {0};
    struct converged beside = {0};
    checksum_format_line(file->name, file->sha256, &line);
    if (!is_checksum_file(file->name) && !converge_text(to, sidecar, line.data, &beside, err))
        return false;
    if (sent.outcome == ASSET_UNCHANGED)
        log_info("'%s' is there already", file->name);
    else if (!to->github->dry_run)
        log_info("uploaded '%s' (%s)", file->name, format_size(file->size).text);
    file->id = sent.id;
    file->sidecar_id = beside.id;
    file->done = true;
    return true;
}

static bool is_still_there(const struct upload_file *file, const json_t *assets)
{
    return asset_find(assets, file->name, "").id == file->id &&
           (!file->sidecar_id || asset_find(assets, file->name, CHECKSUM_SIDECAR_SUFFIX).id == file->sidecar_id);
}

/* Lists the assets once, and sends each file that is neither among them nor in conflict. */
static bool send_round(struct upload *upload, struct destination *to, bool clobber, struct error *err)
{
    if (!asset_list(to->github, to->release, &to->assets, err))
        return false;
    for (size_t i = 0; i < upload->count; i++)
        upload->files[i].done = upload->files[i].done && is_still_there(&upload->files[i], to->assets);
    for (size_t i = 0; i < upload->count; i++) {
        struct upload_file *file = &upload->files[i];
        if (!file->done && file->outcome != ASSET_CONFLICT && !send_file(file, to, clobber, err))
            return false;
    }
    return true;
}

/* The first round's listing can be an hour old by its end, so a second one checks the result. */
static bool send_files(struct upload *upload, struct github *github, bool clobber, struct error *err)
{
    for (size_t i = 0; i < upload->count; i++) {
        upload->files[i].done = false;
        upload->files[i].outcome = ASSET_UNCHANGED;
    }
    struct destination to = {.github = github, .release = &upload->release};
    bool sent = send_round(upload, &to, clobber, err) && (github->dry_run || send_round(upload, &to, clobber, err));
    json_decref(to.assets);
    return sent;
}

/* Takes our files out of a draft that lost the race, now that the winner has them. */
static bool vacate(const struct upload *upload, struct github *github, const struct release *loser, struct error *err)
{
    json_auto_t *assets = NULL;
    if (!asset_list(github, loser, &assets, err)) {
        if (github->last_status != 404 || err->status != STATUS_NETWORK)
            return false;
        error_clear(err);
        return true;
    }
    for (size_t i = 0; i < upload->count; i++) {
        const struct upload_file *file = &upload->files[i];
        for (const char *const *suffix = WORDS("", CHECKSUM_SIDECAR_SUFFIX); file->done && *suffix; suffix++) {
            struct asset asset = asset_find(assets, file->name, *suffix);
            if (asset.id && !asset_delete(github, &asset, err))
                return false;
        }
    }
    return draft_discard(github, loser->id, &upload->release, err);
}

/* The list of releases may have hidden an older draft of this tag, or its owner may have deleted ours. */
static bool send_to_winner(struct upload *upload, struct github *github, const struct release_choice *choice,
                           bool clobber, int moves, struct error *err)
{
    bool sent = send_files(upload, github, clobber, err);
    bool gone = !sent && err->status == STATUS_NETWORK && github->last_status == 404;
    if (choice->id || !upload->release.draft || github->dry_run || moves == MOST_MOVES || !(sent || gone))
        return sent;

    auto_release struct release other = {0};
    auto_error struct error lookup = {0};
    if (!release_find(github, choice->tag, &other, &lookup))
        return error_move(err, &lookup);
    if (!other.id || other.id == upload->release.id || (sent && other.draft && other.id > upload->release.id))
        return sent;
    error_clear(err);
    log_info("another job made the release '%s' first; moving there", choice->tag);
    auto_release struct release loser = upload->release;
    upload->release = other;
    other = (struct release){0};
    return send_to_winner(upload, github, choice, clobber, moves + 1, err) &&
           (gone || vacate(upload, github, &loser, err));
}

static void warn_if_published(const struct upload *upload)
{
    for (size_t i = 0; upload->release.id && !upload->release.draft && i < upload->count; i++) {
        if (upload->files[i].outcome != ASSET_UNCHANGED && !is_checksum_file(upload->files[i].name)) {
            log_warn("'%s' is published already; run 'xlabuild release publish' to bring its %s up to date",
                     upload->release.tag, CHECKSUM_LIST_NAME);
            return;
        }
    }
}

bool upload_run(struct upload *upload, struct github *github, const struct release_choice *choice, bool clobber,
                struct error *err)
{
    bool sent = draft_ensure(github, choice, &(struct draft_details){0}, &upload->release, err) &&
                send_to_winner(upload, github, choice, clobber, 0, err);
    auto_strlist struct strlist left = {0};
    for (size_t i = 0; i < upload->count; i++)
        if (!upload->files[i].done)
            strlist_add(&left, upload->files[i].name);
    if (!left.count) {
        warn_if_published(upload);
        return sent;
    }
    auto_free char *names = strlist_join(&left, ", ");
    if (!sent) {
        replace_text(&err->message, xformat("%s\nnot uploaded: %s", err->message, names));
        return false;
    }
    error_set(err, STATUS_FAILURE, "the release already has different content under: %s", names);
    return error_hint(err, "replace it with --clobber");
}
