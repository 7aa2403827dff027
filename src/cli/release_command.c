#include "cli/release_command.h"

#include "base/units.h"
#include "cli/config.h"

const struct option_spec named_repository_options[] = {
    OPTION(.name = "repo", .value = "OWNER/NAME", .env = "XLABUILD_REPO", .env_alias = "GITHUB_REPOSITORY",
           .help = "The repository; there is no default", BIND(struct release_args, repo)),
    {0},
};

/* GITHUB_REPOSITORY would make a fetch in somebody's workflow read their own releases. */
const struct option_spec default_repository_options[] = {
    OPTION(.name = "repo", .value = "OWNER/NAME", .help = "The repository to read (default: the recipe's)",
           BIND(struct release_args, repo)),
    {0},
};

const struct option_spec release_options[] = {
    OPTION(.name = "tag", .value = "TAG", .help = "The release's tag (default: v<version>)",
           BIND(struct release_args, tag)),
    OPTION(.name = "release-id", .value = "N", .help = "The release's id, as 'release draft' prints it",
           BIND(struct release_args, release_id)),
    OPTION(.name = "api-url", .value = "URL", .env = "XLABUILD_API_URL", .env_alias = "GITHUB_API_URL",
           .help = "GitHub's API; on Enterprise Server, https://HOST/api/v3",
           BIND(struct release_args, access.api_url)),
    RECIPE_OPTION(struct release_args),
    JSON_OPTION(struct release_args),
    {0},
};

const struct option_spec dry_run_options[] = {
    OPTION(.name = "dry-run", .help = "Show what would change, and change nothing", BIND(struct release_args, dry_run)),
    {0},
};

const struct option_spec network_options[] = {
    OPTION(.name = "retries", .value = "N", .env = "XLABUILD_RETRIES", .most = 1000,
           .help = "How often to repeat a request that fails (default: 8)", BIND(struct http_settings, retries)),
    OPTION(.name = "retry-delay", .value = "TIME", .env = "XLABUILD_RETRY_DELAY",
           .help = "The pause before the first retry, which then doubles (default: 0.25s)",
           BIND(struct http_settings, retry_delay)),
    OPTION(.name = "stall-timeout", .value = "TIME", .env = "XLABUILD_STALL_TIMEOUT",
           .help = "Retry a transfer that moves no byte for this long (default: 60s)",
           BIND(struct http_settings, stall_timeout)),
    CA_CERT_OPTION(struct http_settings),
    {0},
};

void release_context_clear(struct release_context *context)
{
    github_close(&context->github);
    free(context->recipe_tag);
    recipe_clear(&context->recipe);
}

bool release_context_choose(struct release_context *context, const struct release_args *args, struct error *err)
{
    uint64_t id = 0;
    if (args->release_id && (!parse_count(args->release_id, &id) || id == 0 || id > INT64_MAX))
        return error_set(err, STATUS_USAGE, "--release-id: expected a release's number, found '%s'",
                         args->release_id) ||
               error_hint(err, "'xlabuild release draft' prints it; a tag goes after --tag");
    if (!recipe_load(args->recipe, &context->recipe, err))
        return false;
    context->access = args->access;
    config_token(&context->access);
    context->recipe_tag = recipe_tag(&context->recipe);
    context->choice = (struct release_choice){
        .tag = args->tag ? args->tag : context->recipe_tag, .id = (json_int_t)id, .tag_given = args->tag != NULL};
    return true;
}

bool release_context_open(struct release_context *context, const struct release_args *args, enum release_access access,
                          struct error *err)
{
    if (!args->repo)
        return error_set(err, STATUS_USAGE, "no repository is named") ||
               error_hint(err, "give --repo OWNER/NAME, or set GITHUB_REPOSITORY");
    if (!release_context_choose(context, args, err) ||
        !github_open(&context->github, &context->access, args->repo, err))
        return false;
    context->github.dry_run = args->dry_run;
    if (access == RELEASE_READ || args->dry_run || context->github.token)
        return true;
    error_set(err, STATUS_USAGE, "changing a release needs a token");
    return error_hint(err, "set GITHUB_TOKEN or GH_TOKEN to one with 'contents: write' on '%s'", args->repo);
}

json_t *release_context_describe(const struct release_context *context, const struct release *release)
{
    json_t *result = json_object();
    json_set_text(result, "repository", context->github.repository);
    json_set_text(result, "tag", release->id ? release->tag : context->choice.tag);
    json_object_set_new(result, "id", release->id ? json_integer(release->id) : json_null());
    json_set_text(result, "url", release->page);
    json_object_set_new(result, "draft", json_boolean(release->draft || !release->id));
    json_object_set_new(result, "dry_run", json_boolean(context->github.dry_run));
    return result;
}

void release_report(const json_t *result, const struct table *table, bool as_json)
{
    output_summary_table(table);
    if (as_json)
        output_json(result);
    else
        output_table(table);
}
