#include "plan/dockerfile.h"

#include "base/atomic_file.h"
#include "base/path.h"
#include "base/text.h"
#include "net/trust.h"
#include "plan/settings.h"
#include "recipe/resource.h"
#include "recipe/template.h"

#include <string.h>

/* The bundle serves apt at once. The copy is for update-ca-certificates, which would write the bundle afresh. */
static const char trust_lines[] =
    "\n# --ca-cert\n"
    "COPY " PLAN_CA_FILE " /usr/local/share/ca-certificates/\n"
    "RUN mkdir -p /etc/ssl/certs \\\n"
    "    && cat /usr/local/share/ca-certificates/" PLAN_CA_FILE " >> /etc/ssl/certs/ca-certificates.crt\n";

static bool join_fragments(const struct plan *plan, struct strbuf *out, struct error *err)
{
    json_auto_t *variables = settings_variables(plan);
    for_each (fragment, plan->spec.fragments) {
        auto_strbuf struct strbuf text = {0};
        strbuf_add_char(out, '\n');
        if (!resource_read_text(fragment->value, &text, err))
            return error_status(err, STATUS_USAGE);
        if (!template_render(strbuf_text(&text), variables, out, err))
            return error_context(err, "%s", fragment->value);
        if (!text_ends(strbuf_text(out), "\n"))
            strbuf_add_char(out, '\n');
    }
    return true;
}

static bool read_certificates(const struct plan *plan, struct strbuf *out, struct error *err)
{
    return !plan->options->ca_cert || trust_read(plan->options->ca_cert, out, err);
}

bool dockerfile_plan(struct plan *plan, struct error *err)
{
    const char *base = plan->spec.base_image;
    if (!base)
        return error_set(err, STATUS_USAGE, "%s: missing key 'image.base'", plan->recipe->origin) ||
               error_hint(err, "state it, pass --base-image, or build without a container: 'xlabuild build'");
    auto_strbuf struct strbuf body = {0};
    auto_strbuf struct strbuf certificates = {0};
    if (!join_fragments(plan, &body, err) || !read_certificates(plan, &certificates, err))
        return false;
    plan->dockerfile_without_ca = xformat("FROM %s\n%s", base, strbuf_text(&body));
    plan->dockerfile = xformat("FROM %s\n%s%s", base, certificates.length ? trust_lines : "", strbuf_text(&body));

    struct sha256 hash = {0};
    char hex[SHA256_HEX_SIZE];
    sha256_add_field(&hash, plan->dockerfile);
    sha256_add_field(&hash, strbuf_text(&certificates));
    sha256_finish(&hash, hex);
    plan->image = xformat("localhost/xlabuild:%s-%.16s", plan->builder.arch, hex);
    return true;
}

bool dockerfile_write_context(const struct plan *plan, const char *folder, struct error *err)
{
    auto_free char *dockerfile = path_join(folder, "Dockerfile");
    auto_free char *ca_file = path_join(folder, PLAN_CA_FILE);
    auto_strbuf struct strbuf certificates = {0};
    if (!read_certificates(plan, &certificates, err) ||
        (certificates.length && !atomic_file_write(ca_file, certificates.data, certificates.length, 0644, err)))
        return false;
    return atomic_file_write(dockerfile, plan->dockerfile, strlen(plan->dockerfile), 0644, err);
}
