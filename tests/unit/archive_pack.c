#include "archive/deflate_piece.h"
#include "archive/pack.h"
#include "archive/reader.h"
#include "archive/tar_header.h"
#include "base/fs.h"
#include "base/tree.h"
#include "unit.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static uint32_t next_random(uint32_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 17;
    return *state ^= *state << 5;
}

/* Two runs, each of constant, wordy or random bytes, so that a piece can end in any kind of block. */
static void fill(unsigned char *bytes, size_t size, uint32_t *state)
{
    static const uint32_t alphabets[] = {1, 4, 60, 256};
    size_t split = next_random(state) % size;
    uint32_t first = alphabets[next_random(state) % 4];
    uint32_t second = alphabets[next_random(state) % 4];
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)(next_random(state) % (i < split ? first : second));
}

static void assert_joins_up(struct piece_compressor *compressor, const unsigned char *plain, size_t size)
{
    auto_free unsigned char *stream = xmalloc(2 * piece_bound(size) + DEFLATE_END_SIZE);
    size_t length = piece_compress(compressor, plain, size, stream);
    assert_true(length > 0);
    memcpy(stream + length, stream, length);
    memcpy(stream + 2 * length, DEFLATE_END, DEFLATE_END_SIZE);

    auto_free unsigned char *back = xmalloc(2 * size + 1);
    z_stream z = {stream, (uInt)(2 * length + DEFLATE_END_SIZE), 0, back, (uInt)(2 * size + 1)};
    assert_int_equal(inflateInit2(&z, -MAX_WBITS), Z_OK);
    assert_int_equal(inflate(&z, Z_FINISH), Z_STREAM_END);
    assert_int_equal(z.avail_in, 0);
    assert_int_equal(z.total_out, 2 * size);
    inflateEnd(&z);
    assert_true(memcmp(back, plain, size) == 0 && memcmp(back + size, plain, size) == 0);
}

static void pieces_join_up(void **unused)
{
    (void)unused;
    struct piece_compressor *compressor = piece_compressor_new();
    uint32_t state = 1;
    for (int round = 0; round < 400; round++) {
        size_t size = 1 + next_random(&state) % (round % 20 == 0 ? 700000 : round % 2 ? 20000 : 100);
        auto_free unsigned char *plain = xmalloc(size);
        fill(plain, size, &state);
        assert_joins_up(compressor, plain, size);
    }
    piece_compressor_free(compressor);
}

/* Such data is stored as it is, so the piece ends with a final block that is not its own. */
static void a_deflate_stream_in_the_data_is_left_alone(void **unused)
{
    (void)unused;
    enum { SIZE = 50000 };
    auto_free unsigned char *inner = xmalloc(SIZE);
    uint32_t state = 1;
    for (size_t i = 0; i < SIZE; i++)
        inner[i] = (unsigned char)(next_random(&state) % 60);
    auto_free unsigned char *wrapped = xmalloc(SIZE);
    uLongf size = SIZE;
    assert_int_equal(compress(wrapped, &size, inner, SIZE), Z_OK);

    struct piece_compressor *compressor = piece_compressor_new();
    assert_joins_up(compressor, wrapped, size - strlen("adlr"));
    piece_compressor_free(compressor);
}

static void assert_libarchive_reads(const struct tar_header *header)
{
    unsigned char bytes[TAR_HEADER_MAX];
    size_t length = tar_header_format(header, bytes);
    struct archive *tar = archive_read_new();
    struct archive_entry *entry = NULL;
    archive_read_support_format_tar(tar);
    assert_int_equal(archive_read_open_memory(tar, bytes, length), ARCHIVE_OK);
    assert_int_equal(archive_read_next_header(tar, &entry), ARCHIVE_OK);
    assert_string_equal(archive_entry_pathname(entry), header->name);
    assert_int_equal(archive_entry_size(entry), header->size);
    archive_read_free(tar);
}

static void headers_hold_any_name_and_size(void **unused)
{
    (void)unused;
    for (size_t length = 1; length <= 900; length++) {
        for (size_t slash = 1; slash < 170; slash += 11) {
            char name[902] = {0};
            memset(name, 'n', length);
            if (slash + 1 < length)
                name[slash] = '/';
            assert_libarchive_reads(&(struct tar_header){name, .size = TAR_NUMBER_MAX + length % 2});
            name[length] = '/';
            assert_libarchive_reads(&(struct tar_header){name});
        }
    }
}

static int make_folder(void **state)
{
    char *folder = xstrdup("/tmp/xlabuild-test-XXXXXX");
    *state = folder;
    return mkdtemp(folder) && chdir(folder) == 0 ? 0 : -1;
}

static int remove_folder(void **state)
{
    auto_error struct error err = {0};
    auto_free char *folder = *state;
    return tree_remove(folder, &err) ? 0 : -1;
}

static char *list_archive(const char *path)
{
    auto_error struct error err = {0};
    auto_archive_reader struct archive_reader *reader = NULL;
    struct strbuf listing = {0};
    struct reader_entry entry;
    assert_true(archive_reader_open(&reader, path, "reading", &err));
    while (archive_reader_next(reader, &entry, &err) && entry.kind != ENTRY_END) {
        struct reader_data data;
        assert_true(archive_reader_data(reader, &data, &err));
        strbuf_addf(&listing, "%s=%.*s ", entry.name, (int)data.size, data.size ? (const char *)data.bytes : "");
    }
    assert_null(err.message);
    return strbuf_take(&listing);
}

static void packs_ranges_of_one_file_and_implies_folders(void **unused)
{
    (void)unused;
    auto_error struct error err = {0};
    auto_pack_list struct pack_list list = {0};
    assert_true(fs_write("source", "0123456789", 10, 0644, &err));
    pack_list_add(&list, &(struct pack_entry){"t/a.h", "source", 7, 3});
    pack_list_add(&list, &(struct pack_entry){"t/a/b/c", "source", 2, 2});
    pack_list_add(&list, &(struct pack_entry){"t/ab", "source", 0, 1});
    pack_list_add(&list, &(struct pack_entry){"t/a/d", "source", 5, 0});

    struct pack_result result;
    char sha256[SHA256_HEX_SIZE];
    assert_true(pack_write(&list, "a.tar.gz", 0, &result, &err));
    assert_owned_equal(list_archive("a.tar.gz"), "t= t/a= t/a/b= t/a/b/c=23 t/a/d= t/a.h=789 t/ab=0 ");
    assert_true(archive_verify("a.tar.gz", sha256, &err));
    assert_string_equal(sha256, result.sha256);

    assert_int_equal(truncate("a.tar.gz", (off_t)result.size - 1), 0);
    assert_false(archive_verify("a.tar.gz", NULL, &err));
    assert_int_equal(err.status, STATUS_CHECK);
}

static void refuses_names_that_clash_or_escape(void **unused)
{
    (void)unused;
    static const char *const cases[][2] = {{"t/a", "two entries"},
                                           {"t/a/b", "both a file and a folder"},
                                           {"t/../b", "not a plain"},
                                           {"/b", "not a plain"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        auto_error struct error err = {0};
        auto_pack_list struct pack_list list = {0};
        for (const char *const *name = WORDS(cases[i][0], "t/a.h", "t/a"); *name; name++)
            pack_list_add(&list, &(struct pack_entry){*name, "/dev/null"});
        assert_false(pack_write(&list, "b.tar.gz", 1, &(struct pack_result){0}, &err));
        assert_non_null(strstr(err.message, cases[i][1]));
        assert_false(fs_exists("b.tar.gz"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_join_up),
        cmocka_unit_test(a_deflate_stream_in_the_data_is_left_alone),
        cmocka_unit_test(headers_hold_any_name_and_size),
        cmocka_unit_test(packs_ranges_of_one_file_and_implies_folders),
        cmocka_unit_test(refuses_names_that_clash_or_escape),
    };
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
