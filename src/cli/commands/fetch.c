#include "base/log.h"
#include "base/text.h"
#include "cli/build_command.h"
#include "cli/commands/fetch_args.h"
#include "cli/config.h"
#include "cli/output.h"

#include <stdio.h>

struct fetch fetch_from_args(const struct fetch_args *args, const struct release_context *context,
                             const struct store *store)
{
    return (struct fetch){.recipe = &context->recipe,
                          .store = *store,
                          .access = context->access,
                          .checksums = args->checksums,
                          .base_url = args->base_url,
                          .repository = args->release.repo,
                          .release = context->choice};
}

/* The order is the Elixir package's. `source` says which way was taken. */
static bool obtain(const struct fetch *fetch, struct fetched *fetched, const char **source, struct error *err)
{
    if (config_wants_build()) {
        *source = "XLA_BUILD";
        fetched->verified_by = "audit";
        return build_for_fetch(fetch->recipe, &fetch->variant, &fetched->path, err);
    }
    if (config_variable("XLA_ARCHIVE_PATH")) {
        *source = "XLA_ARCHIVE_PATH";
        return fetch_from_path(fetch, config_variable(*source), fetched, err);
    }
    if (config_variable("XLA_ARCHIVE_URL")) {
        *source = "XLA_ARCHIVE_URL";
        return fetch_from_url(fetch, config_variable(*source), fetched, err);
    }
    *source = "release";
    return fetch_from_release(fetch, fetched, err);
}

static void report(const struct fetched *fetched, const char *source)
{
    json_auto_t *result = json_object();
    json_set_text(result, "path", fetched->path);
    json_set_text(result, "source", source);
    json_set_text(result, "sha256", *fetched->sha256 ? fetched->sha256 : NULL);
    json_set_text(result, "verified_by", fetched->verified_by);
    output_json(result);
}

static bool run(const struct invocation *call, struct error *err)
{
    const struct fetch_args *args = call->args;
    auto_release_context struct release_context context = {0};
    struct platform platform;
    if (!release_context_choose(&context, &args->release, err) ||
        !(args->platform ? platform_parse(args->platform, &platform, err) : config_platform(&platform, err)))
        return false;
    struct fetch fetch = fetch_from_args(args, &context, &call->store);
    const char *target = optional_operand(call);
    auto_fetched struct fetched fetched = {0};
    const char *source = NULL;
    if (!config_variant(&context.recipe, target, &platform, &fetch.variant, err) ||
        !obtain(&fetch, &fetched, &source, err))
        return false;
    if (!text_equal(source, "release") && (args->base_url || args->release.repo))
        log_info("%s is set, so no release was consulted", source);
    if (args->release.json)
        report(&fetched, source);
    else
        puts(fetched.path);
    return true;
}

static const struct option_spec options[] = {
    OPTION(.name = "platform", .value = "PLATFORM",
           .help = "ARCH-OS or ARCH-OS-ABI (default: XLA_TARGET_PLATFORM, else this host)",
           BIND(struct fetch_args, platform)),
    {0},
};

const struct option_spec fetch_source_options[] = {
    OPTION(.name = "base-url", .value = "URL", .env = "XLABUILD_BASE_URL",
           .help = "A folder that holds the archives and their checksum.txt, in place of GitHub",
           BIND(struct fetch_args, base_url)),
    OPTION(.name = "checksums", .value = "FILE", .env = "XLABUILD_CHECKSUMS",
           .help = "Verify against this list, and no other", BIND(struct fetch_args, checksums)),
    {0},
};

const struct command fetch_command = {
    .name = "fetch",
    .section = "Use",
    .operands = "[TARGET]",
    .summary = "Print the path of a verified archive, downloading it if need be",
    .description = "The first that applies decides: XLA_BUILD=true builds it, XLA_ARCHIVE_PATH names it, "
                   "XLA_ARCHIVE_URL is downloaded, or else it comes from a release. It is kept under XLA_CACHE_DIR.",
    .examples = WORDS("xlabuild fetch", "xlabuild fetch cuda12 --platform aarch64-linux-gnu",
                      "xlabuild fetch rocm --repo acme/xla"),
    .most_operands = 1,
    .groups =
        GROUPS({.options = options}, {.options = fetch_source_options}, RELEASE_GROUPS(default_repository_options)),
    .args_size = sizeof(struct fetch_args),
    .defaults = &(const struct fetch_args){.release = RELEASE_ARGS_DEFAULT},
    .run = run,
};
