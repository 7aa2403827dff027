#include "store/staging.h"

#include "base/fs.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/tree.h"
#include "store/actions.h"
#include "store/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_ENTRIES = 1000 };

bool staging_open(struct staging *staging, const char *cache, struct error *err)
{
    auto_free char *lock = cache_path(cache, CACHE_LOCKS, ".import");
    staging->cache = cache;
    if (!lock_acquire(&staging->lock, lock, LOCK_EXCLUSIVE, "importing a pack", err))
        return false;
    staging->folder = cache_path(cache, CACHE_TOOLCHAINS, ".import");
    return tree_remove(staging->folder, err);
}

static bool create(const char *path, int *fd, struct error *err)
{
    *fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (*fd < 0 && errno == ENOENT && fs_make_parent(path, err))
        *fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (*fd < 0 && errno == EEXIST)
        return error_set(err, STATUS_CHECK, "it holds '%s' twice", path_basename(path));
    return *fd >= 0 || error_errno(err, "cannot write '%s'", path);
}

static bool check_name(const char *name, const char *hex, struct error *err)
{
    return !strstr(name, "/cas/") || text_equal(path_basename(name), hex) ||
           error_set(err, STATUS_CHECK, "the contents of '%s' have another checksum", name);
}

static void *write_batch(void *context)
{
    struct staging_batch *batch = context;
    const char *at = batch->bytes.data;
    for_each (name, batch->names) {
        size_t size = 0;
        char hex[SHA256_HEX_SIZE];
        auto_free char *path = path_join(batch->folder, *name);
        auto_close int fd = -1;
        memcpy(&size, at, sizeof size);
        at += sizeof size;
        sha256_bytes(at, size, hex);
        if (!check_name(*name, hex, &batch->failure) || !create(path, &fd, &batch->failure) ||
            !fs_write_all(fd, at, size, path, &batch->failure))
            break;
        at += size;
    }
    return NULL;
}

static bool join(struct staging_batch *batch, struct error *err)
{
    if (batch->running)
        pthread_join(batch->thread, NULL);
    batch->running = false;
    strlist_clear(&batch->names);
    strbuf_truncate(&batch->bytes, 0);
    return !batch->failure.message || error_move(err, &batch->failure);
}

static bool send_batch(struct staging *staging, struct error *err)
{
    struct staging_batch *batch = &staging->batches[staging->current];
    batch->folder = staging->folder;
    batch->running = pthread_create(&batch->thread, NULL, write_batch, batch) == 0;
    if (!batch->running)
        write_batch(batch);
    staging->current = (staging->current + 1) % STAGING_BATCHES;
    return join(&staging->batches[staging->current], err);
}

static bool add_large(const struct staging *staging, const char *name, uint64_t size, staging_source *source,
                      void *context, struct error *err)
{
    auto_free char *path = path_join(staging->folder, name);
    auto_free char *buffer = xmalloc(STAGING_BATCH_BYTES);
    auto_sha256 struct sha256 hash = {0};
    auto_close int fd = -1;
    char hex[SHA256_HEX_SIZE];
    if (!create(path, &fd, err))
        return false;
    for (size_t piece = 0; size > 0; size -= piece) {
        piece = size < STAGING_BATCH_BYTES ? size : STAGING_BATCH_BYTES;
        if (!source(context, buffer, piece, err) || !fs_write_all(fd, buffer, piece, path, err))
            return false;
        sha256_add(&hash, buffer, piece);
    }
    sha256_finish(&hash, hex);
    return check_name(name, hex, err);
}

bool staging_add(struct staging *staging, const char *name, uint64_t size, staging_source *source, void *context,
                 struct error *err)
{
    if (size > (uint64_t)4 * STAGING_BATCH_BYTES)
        return add_large(staging, name, size, source, context, err);
    struct staging_batch *batch = &staging->batches[staging->current];
    struct strbuf *bytes = &batch->bytes;
    strlist_add(&batch->names, name);
    strbuf_add_bytes(bytes, &(size_t){size}, sizeof(size_t));
    bytes->data = xgrow(bytes->data, &bytes->capacity, bytes->length + size + 1, 1);
    bytes->length += size;
    return source(context, bytes->data + bytes->length - size, size, err) &&
           ((bytes->length < STAGING_BATCH_BYTES && batch->names.count < BATCH_ENTRIES) || send_batch(staging, err));
}

bool staging_settle(struct staging *staging, struct error *err)
{
    bool done = send_batch(staging, err);
    for (size_t i = 0; done && i < STAGING_BATCHES; i++)
        done = join(&staging->batches[i], err);
    return done;
}

/* A folder moves in one step where there is none yet. A build may have put a link in its place. */
static bool merge(const char *from, const char *to, struct error *err)
{
    struct stat there;
    auto_strlist struct strlist names = {0};
    if (rename(from, to) == 0)
        return true;
    if (lstat(to, &there) != 0 || !S_ISDIR(there.st_mode) || !fs_is_folder(from))
        return tree_remove(to, err) && fs_rename(from, to, err);
    if (!signals_check(err) || !fs_list(from, &names, err))
        return false;
    for_each (name, names) {
        auto_free char *inner_from = path_join(from, *name);
        auto_free char *inner_to = path_join(to, *name);
        if (!merge(inner_from, inner_to, err))
            return false;
    }
    return true;
}

bool staging_commit(struct staging *staging, const char *toolchain, struct error *err)
{
    auto_free char *actions = actions_folder(staging->cache, toolchain);
    for (const char *const *part = WORDS("cas", "ac", "packs"); *part; part++) {
        auto_free char *from = xformat("%s/%s/%s", staging->folder, toolchain, *part);
        auto_free char *to = path_join(actions, *part);
        if (fs_exists(from) && (!fs_make_folders(actions, err) || !merge(from, to, err)))
            return false;
    }
    return true;
}

void staging_close(struct staging *staging)
{
    auto_error struct error ignored = {0};
    for (size_t i = 0; i < STAGING_BATCHES; i++) {
        join(&staging->batches[i], &ignored);
        strbuf_clear(&staging->batches[i].bytes);
    }
    if (staging->folder)
        tree_remove(staging->folder, &ignored);
    free(staging->folder);
    lock_release(&staging->lock);
}
