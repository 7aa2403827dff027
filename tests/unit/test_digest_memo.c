#include "base/digest_memo.h"
#include "base/fs.h"
#include "base/path.h"
#include "base/tree.h"
#include "unit.h"

#include <unistd.h>

/* One run of the program. */
static void ask(const char *file, const char *path, const struct stat *status, char hex[SHA256_HEX_SIZE])
{
    auto_error struct error err = {0};
    auto_digest_memo struct digest_memo memo = {0};
    uint64_t size = 0;
    digest_memo_load(&memo, file);
    assert_true(digest_memo_ask(&memo, path, status, hex, &size, &err));
    assert_int_equal(size, status->st_size);
    digest_memo_save(&memo, file);
}

/* Passing the old status again stands for a clock that did not tick between two edits. */
static void only_a_file_that_has_settled_is_remembered(void **state)
{
    (void)state;
    auto_error struct error err = {0};
    char folder[] = "/tmp/xlabuild-memo-XXXXXX";
    assert_non_null(mkdtemp(folder));
    auto_free char *file = path_join(folder, "memo");
    auto_free char *path = path_join(folder, "file");
    struct stat status;
    char hex[SHA256_HEX_SIZE];
    char expected[SHA256_HEX_SIZE];
    sha256_bytes("new", 3, expected);

    assert_true(fs_write(path, "old", 3, 0644, &err));
    assert_int_equal(stat(path, &status), 0);
    ask(file, path, &status, hex);
    assert_true(fs_write(path, "new", 3, 0644, &err));
    ask(file, path, &status, hex);
    assert_string_equal(hex, expected);

    assert_int_equal(stat(path, &status), 0);
    for (int tries = 0; tries < 100 && !fs_exists(file); tries++) {
        usleep(100 * 1000);
        ask(file, path, &status, hex);
    }
    assert_int_equal(unlink(path), 0);
    ask(file, path, &status, hex);
    assert_string_equal(hex, expected);
    assert_true(tree_remove(folder, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_file_that_has_settled_is_remembered)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
