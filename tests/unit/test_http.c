#include "base/strlist.h"
#include "github/github.h"
#include "net/http_header.h"
#include "net/http_url.h"
#include "store/fetched.h"
#include "unit.h"

#include <string.h>

static struct http_headers parse(const char *const *lines)
{
    struct http_headers headers = {0};
    for (; *lines; lines++)
        http_headers_add_line(&headers, *lines, strlen(*lines));
    return headers;
}

static void a_status_line_starts_afresh(void **state)
{
    (void)state;
    struct http_headers headers = parse(WORDS("HTTP/1.1 302 Found\r\n", "Location: /a\r\n", "Retry-After: 5\r\n",
                                              "HTTP/2 206\r\n", "CONTENT-RANGE:  bytes 4294967296-5/6 \r\n"));
    assert_int_equal(headers.status, 206);
    assert_int_equal(headers.range_start, 4294967296);
    assert_null(headers.location);
    assert_int_equal(http_headers_wait(&headers, 0), -1);
}

static void the_next_link_is_found_among_others(void **state)
{
    (void)state;
    struct http_headers headers = parse(WORDS(
        "HTTP/1.1 200 OK", "link: <a?x=next>; rel=\"prev\"; title=next, <b,c>;REL=\"last next\", <d>; rel=nextish"));
    assert_string_equal(headers.next_page, "b,c");
    http_headers_clear(&headers);
}

static void waits_follow_githubs_order(void **state)
{
    (void)state;
    static const struct {
        const char *first;
        const char *second;
        int64_t wait;
    } cases[] = {
        {"Retry-After: 7", "X-RateLimit-Remaining: 0", 7},
        {"Retry-After: Thu, 01 Jan 1970 00:02:00 GMT", "", 20},
        {"Retry-After: -3", "X-RateLimit-Remaining: 0", 900},
        {"Retry-After: 99999999999999999999999", "X-RateLimit-Remaining: 1", -1},
        {"Date: Thu, 01 Jan 1970 00:16:30 GMT", "X-RateLimit-Remaining: 0", 10},
        {"Date: Thu, 01 Jan 1970 09:00:00 GMT", "X-RateLimit-Remaining: 0", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct http_headers headers =
            parse(WORDS("HTTP/1.1 403", "X-RateLimit-Reset: 1000", cases[i].first, cases[i].second));
        assert_int_equal(http_headers_wait(&headers, 100), cases[i].wait);
    }
}

static void only_real_loopback_counts(void **state)
{
    (void)state;
    for (const char *const *url =
             WORDS("http://127.0.0.1:8", "http://127.9.9.9", "http://LOCALHOST/", "http://[::1]:8/");
         *url; url++)
        assert_true(http_url_is_loopback(*url));
    for (const char *const *url = WORDS("http://127.0.0.1.a.invalid", "http://localhost@a.invalid/", "localhost",
                                        "http://a.invalid/127.0.0.1", "http://localhost.a.invalid");
         *url; url++)
        assert_false(http_url_is_loopback(*url));
}

static void an_origin_is_scheme_host_and_port(void **state)
{
    (void)state;
    assert_true(http_url_same_origin("https://A.invalid/x", "https://u@a.invalid:443/y?z"));
    assert_false(http_url_same_origin("https://a.invalid", "https://a.invalid:444"));
    assert_false(http_url_same_origin("https://a.invalid", "http://a.invalid:443"));
    assert_false(http_url_same_origin("nonsense", "nonsense"));
}

static void shown_urls_have_no_secret(void **state)
{
    (void)state;
    assert_owned_equal(http_url_redact("https://me:pw@a.invalid/x?key=1#y"), "https://a.invalid/x");
    assert_owned_equal(http_url_redact("https://me:p/w@a.invalid/x?key=1"), "***@a.invalid/x");
}

static void each_api_has_its_site_and_upload_host(void **state)
{
    (void)state;
    static const struct {
        const char *api;
        const char *site;
        const char *uploads;
    } cases[] = {
        {NULL, "https://github.com", "https://uploads.github.com/x"},
        {"https://git.invalid/api/v3/", "https://git.invalid", "https://git.invalid/api/uploads/x"},
        {"https://git.invalid/api/v3", "https://git.invalid", "https://uploads.git.invalid/x"},
        {"https://api.acme.invalid", "https://acme.invalid", "https://uploads.acme.invalid/x"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        auto_error struct error err = {0};
        auto_github struct github github = {0};
        assert_true(github_open(&github, &(struct github_access){cases[i].api}, "a/b", &err));
        assert_owned_equal(github_site(&github), cases[i].site);
        assert_true(github_owns(&github, cases[i].uploads));
        assert_false(github_owns(&github, "https://uploads.github.com.other.invalid/x"));
        assert_false(github_owns(&github, "http://127.0.0.1/x"));
    }
}

static void a_url_gets_the_elixir_packages_file_name(void **state)
{
    (void)state;
    auto_error struct error err = {0};
    auto_free char *path = NULL;
    struct recipe recipe = {.version = "0.10.0", .archive = "xla_extension"};

    assert_true(fetched_path_for_url(&(struct store){.xla_cache_dir = "/cache"}, &recipe,
                                     "https://example.com/xla.tar.gz", &path, &err));
    assert_string_equal(path, "/cache/0.10.0/external/xla_extension-ptu24dzwfoi3hyt6fcvljal73i.tar.gz");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_status_line_starts_afresh),
        cmocka_unit_test(the_next_link_is_found_among_others),
        cmocka_unit_test(waits_follow_githubs_order),
        cmocka_unit_test(only_real_loopback_counts),
        cmocka_unit_test(an_origin_is_scheme_host_and_port),
        cmocka_unit_test(shown_urls_have_no_secret),
        cmocka_unit_test(each_api_has_its_site_and_upload_host),
        cmocka_unit_test(a_url_gets_the_elixir_packages_file_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
