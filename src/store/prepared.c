#include "store/prepared.h"

#include "base/digest_memo.h"
#include "base/path.h"
#include "base/text.h"

#include <string.h>

enum { RECORD_FORMAT = 1 };

char *prepared_folder(const struct store *store, const char *version)
{
    auto_free char *sibling = store_shared(store, version, SHARED_DOWNLOAD);
    auto_free char *parent = path_dirname(sibling);
    return path_join(parent, "setup");
}

bool prepared_checksum(const char *folder, const char *path, char hex[SHA256_HEX_SIZE], struct error *err)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return error_errno(err, "cannot read '%s'", path);
    char name[SHA256_HEX_SIZE];
    sha256_bytes(path, strlen(path), name);
    auto_free char *file = xformat("%s/records/%.16s.digest", folder, name);
    auto_digest_memo struct digest_memo memo = {0};
    uint64_t size = 0;
    digest_memo_load(&memo, file);
    if (!digest_memo_ask(&memo, path, &status, hex, &size, err))
        return false;
    digest_memo_save(&memo, file);
    return true;
}

static char *record_path(const char *folder, const char *request)
{
    return xformat("%s/records/%.16s.json", folder, request);
}

static bool is_unchanged(const char *folder, const struct prepared *record)
{
    char hex[SHA256_HEX_SIZE];
    auto_error struct error gone = {0};
    return prepared_checksum(folder, record->path, hex, &gone) && text_equal(hex, record->sha256);
}

json_t *prepared_read(const char *folder, const char *request, struct prepared *found)
{
    auto_free char *path = record_path(folder, request);
    json_auto_t *json = json_read_state(path);
    *found = (struct prepared){json_text(json, "path"), json_text(json, "sha256"), json_text(json, "source"),
                               json_text(json, "machine"), json_at(json, "info")};
    bool whole = json_count(json, "format") == RECORD_FORMAT && found->path && found->source && found->machine;
    return whole && is_unchanged(folder, found) ? json_incref(json) : NULL;
}

bool prepared_write(const char *folder, const char *request, const struct prepared *record, struct error *err)
{
    auto_free char *path = record_path(folder, request);
    json_auto_t *json =
        json_pack("{si so ss ss ss sO*}", "format", RECORD_FORMAT, "path", json_from_text(record->path), "sha256",
                  record->sha256, "source", record->source, "machine", record->machine, "info", record->info);
    /* Looking also has the checksum remembered for the next run. */
    if (!is_unchanged(folder, record))
        return error_set(err, STATUS_CHECK, "'%s' changed while it was being tested", record->path);
    return json_write_file(path, json, err);
}
