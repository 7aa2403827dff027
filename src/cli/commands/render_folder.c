#include "cli/commands/render_folder.h"

#include "base/atomic_file.h"
#include "base/fs.h"
#include "base/keep.h"
#include "base/path.h"
#include "base/sha256.h"
#include "net/trust.h"
#include "plan/dockerfile.h"

#include <string.h>

struct context_file {
    const char *name;
    char sha256[SHA256_HEX_SIZE]; /* of what it is to hold */
};

static bool is_input(const struct plan *plan, const char *path)
{
    for_each (fragment, plan->spec.fragments)
        if (fs_same_file(fragment->value, path))
            return true;
    return plan->options->ca_cert && fs_same_file(plan->options->ca_cert, path);
}

static bool check_not_input(const struct plan *plan, const char *folder, const struct context_file *file,
                            struct error *err)
{
    auto_free char *path = path_join(folder, file->name);
    if (!is_input(plan, path) || sha256_file_matches(path, file->sha256))
        return true;
    error_set(err, STATUS_USAGE, "cannot replace '%s': the build context is made from it", path);
    return error_hint(err, "give -o another folder");
}

static bool make_room(const char *folder, const struct context_file *file, struct error *err)
{
    auto_free char *path = path_join(folder, file->name);
    auto_free char *record = path_sibling(path, ".rendered");
    auto_free char *recorded = fs_read_line(record);
    return !fs_is_file(path) || sha256_file_matches(path, file->sha256) || sha256_file_matches(path, recorded) ||
           keep_aside(path, "is not as xlabuild rendered it", NULL, err);
}

static bool write_record(const char *folder, const struct context_file *file, struct error *err)
{
    auto_free char *path = path_join(folder, file->name);
    auto_free char *record = path_sibling(path, ".rendered");
    return atomic_file_write(record, file->sha256, strlen(file->sha256), 0644, err);
}

bool render_folder(const struct plan *plan, const char *folder, struct error *err)
{
    auto_strbuf struct strbuf certificates = {0};
    if (plan->options->ca_cert && !trust_read(plan->options->ca_cert, &certificates, err))
        return false;
    struct context_file files[] = {{"Dockerfile"}, {PLAN_CA_FILE}};
    size_t count = certificates.length ? 2 : 1;
    sha256_bytes(plan->dockerfile, strlen(plan->dockerfile), files[0].sha256);
    sha256_bytes(strbuf_text(&certificates), certificates.length, files[1].sha256);

    bool done = true;
    for (size_t i = 0; done && i < count; i++)
        done = check_not_input(plan, folder, &files[i], err);
    for (size_t i = 0; done && i < count; i++)
        done = make_room(folder, &files[i], err);
    done = done && dockerfile_write_context(plan, folder, err);
    for (size_t i = 0; done && i < count; i++)
        done = write_record(folder, &files[i], err);
    return done;
}
