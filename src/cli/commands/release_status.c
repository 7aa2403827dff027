#include "base/log.h"
#include "base/units.h"
#include "cli/release_command.h"
#include "release/inventory.h"

static json_t *describe(const struct inventory_item *item)
{
    json_t *value = json_object();
    json_set_text(value, "name", item->name);
    json_set_text(value, "target", item->variant);
    json_set_text(value, "status", verdict_name(item->verdict));
    json_object_set_new(value, "size", item->asset.finished ? json_integer((json_int_t)item->asset.size) : json_null());
    json_set_text(value, "sha256", *item->asset.sha256 ? item->asset.sha256 : NULL);
    return value;
}

static void report(json_t *result, const struct inventory *inventory, bool as_json)
{
    json_t *assets = json_array();
    json_object_set_new(result, "assets", assets);
    auto_table struct table table = {.columns = 3};
    strlist_push(&table.cells, "ARCHIVE", "STATUS", "SIZE");
    for_each (item, *inventory) {
        struct short_text size = format_size(item->asset.size);
        strlist_push(&table.cells, item->variant ? item->variant : item->name, verdict_name(item->verdict),
                     item->asset.finished ? size.text : "-");
        json_array_append_new(assets, describe(item));
    }
    release_report(result, &table, as_json);
}

static bool run(const struct invocation *call, struct error *err)
{
    const struct release_args *args = call->args;
    auto_release_context struct release_context context = {0};
    auto_release struct release release = {0};
    auto_inventory struct inventory inventory = {0};
    if (!release_context_open(&context, args, RELEASE_READ, err) ||
        !release_require(&context.github, &context.choice, &release, err) ||
        !inventory_take(&inventory, &context.github, &release, &context.recipe, false, err) ||
        !inventory_compare_list(&inventory, &context.github, err))
        return false;
    log_info("'%s' is %s: %s", release.tag, release.draft ? "a draft" : "published", release.page);

    bool complete = inventory_check(&inventory, 0, err);
    json_auto_t *result = release_context_describe(&context, &release);
    json_object_set_new(result, "complete", json_boolean(complete));
    report(result, &inventory, args->json);
    return complete || error_hint(err, "build those, then run 'xlabuild release upload'");
}

const struct command release_status_command = {
    .name = "release status",
    .section = "Release",
    .summary = "Compare a release with the archives that the recipe lists",
    .description =
        "It fails while an archive is missing, unfinished or different from its checksum or from checksum.txt.",
    .examples = WORDS("xlabuild release status --repo acme/xla",
                      "xlabuild release status --tag v" DEFAULT_XLA_VERSION " --json"),
    .groups = GROUPS(RELEASE_GROUPS(named_repository_options)),
    .args_size = sizeof(struct release_args),
    .defaults = &(const struct release_args)RELEASE_ARGS_DEFAULT,
    .run = run,
};
