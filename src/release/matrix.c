#include "release/matrix.h"

#include "release/official_build.h"

/* GitHub's limits: a matrix, and the jobs that a free plan runs at once. */
enum { MOST_JOBS = 256, JOBS_AT_ONCE = 20 };
enum { FEWEST_CHOSEN = 4, MOST_CHOSEN = 16 };

/* Every shard fetches and analyses again, so more than two rounds of jobs only add to the wait. */
static size_t choose_shards(size_t archives)
{
    size_t shards = (size_t)2 * JOBS_AT_ONCE / archives;
    return shards < FEWEST_CHOSEN ? FEWEST_CHOSEN : shards > MOST_CHOSEN ? MOST_CHOSEN : shards;
}

static json_t *describe(const struct recipe *recipe, const struct released_variant *released)
{
    auto_free char *name = variant_name(&released->variant);
    const char *command = official_build_is_on_host(recipe, &released->variant) ? "build" : "docker";
    return json_pack("{ss ss ss ss}", "target", name, "runner", released->runner, "command", command, "xcode",
                     released->xcode ?: "");
}

bool matrix_make(const struct recipe *recipe, int shards, json_t **matrix, struct error *err)
{
    auto_free struct released_variant *released = NULL;
    size_t count = 0;
    if (!variant_list_released(recipe, &released, &count, err))
        return false;
    bool sharded = shards != MATRIX_NO_SHARDS && count;
    size_t shares = !sharded ? 1 : shards == MATRIX_CHOOSE_SHARDS ? choose_shards(count) : (size_t)shards;
    if (sharded && shares * count > MOST_JOBS)
        return error_set(err, STATUS_USAGE, "%zu shards make %zu jobs, and a matrix holds %d", shares, shares * count,
                         MOST_JOBS) ||
               error_hint(err, "use at most %zu shards, or fewer targets", MOST_JOBS / count);
    /* Jobs start in this order. Taking the archives in turn keeps the few Macs busy from the start. */
    json_t *include = json_array();
    for (size_t share = 1; share <= shares; share++) {
        for (size_t i = 0; i < count; i++) {
            json_t *job = describe(recipe, &released[i]);
            if (sharded) {
                json_object_set_new(job, "shard", json_integer((json_int_t)share));
                json_object_set_new(job, "shards", json_integer((json_int_t)shares));
            }
            json_array_append_new(include, job);
        }
    }
    *matrix = json_pack("{so}", "include", include);
    return true;
}
