/* An ELF64 file's dynamic symbols and their versions. */
#include "binfmt/formats.h"

/* Offsets of fields, and sizes of records. */
enum { ST_INFO = 4, ST_SHNDX = 6, SYMBOL_SIZE = 24 };
enum { VN_FILE = 4, VN_AUX = 8, VN_NEXT = 12, VNA_FLAGS = 4, VNA_OTHER = 6, VNA_NAME = 8, VNA_NEXT = 12 };
enum { VD_FLAGS = 2, VD_AUX = 12, VD_NEXT = 16 };
enum { HASH_NCHAIN = 4, GNU_HASH_FIRST = 4, GNU_HASH_BLOOM_WORDS = 8, GNU_HASH_HEADER_SIZE = 16 };

enum { STB_LOCAL = 0, STB_GLOBAL = 1, STB_WEAK = 2, SHN_UNDEF = 0 };
enum { VER_NDX_GLOBAL = 1, VER_FLG_BASE = 1, VER_FLG_WEAK = 2, VERSION_INDEX_MASK = 0x7fff };

struct symbol_reader {
    struct binary *binary;
    const struct elf_tables *tables;
    struct library_facts *facts;
    struct elf_relocations relocations;
    size_t need_capacity;
    uint16_t need_index[LIBRARY_MAX_LIST]; /* what symbols call each of facts->needs */
};

static const char *string_at(const struct symbol_reader *reader, uint64_t field)
{
    return binary_string(reader->binary, reader->tables->strings, binary_u32(reader->binary, field));
}

/* The record that a link field leads to, or 0 at the end of the chain. */
static uint64_t follow(struct binary *binary, uint64_t record, unsigned field)
{
    uint32_t distance = binary_u32(binary, record + field);
    return distance ? record + distance : 0;
}

static bool read_version_needs(struct symbol_reader *reader, struct error *err)
{
    struct binary *binary = reader->binary;
    struct library_facts *facts = reader->facts;
    for (uint64_t file = reader->tables->version_needs; file; file = follow(binary, file, VN_NEXT)) {
        for (uint64_t item = follow(binary, file, VN_AUX); item; item = follow(binary, item, VNA_NEXT)) {
            if (facts->need_count == LIBRARY_MAX_LIST)
                return error_set(err, STATUS_CHECK, "it is over the limit of %d needed versions", LIBRARY_MAX_LIST);
            struct version_need need = {.weak = binary_u16(binary, item + VNA_FLAGS) & VER_FLG_WEAK};
            need.library = xstrdup(string_at(reader, file + VN_FILE));
            need.version = xstrdup(string_at(reader, item + VNA_NAME));
            reader->need_index[facts->need_count] = binary_u16(binary, item + VNA_OTHER) & VERSION_INDEX_MASK;
            facts->needs = xgrow(facts->needs, &reader->need_capacity, facts->need_count + 1, sizeof need);
            facts->needs[facts->need_count++] = need;
        }
    }
    return true;
}

/* A tool that removes a NEEDED entry and leaves its versions behind makes the loader abort. */
static bool check_needs_are_listed(const struct library_facts *facts, struct error *err)
{
    for (size_t i = 0; i < facts->need_count; i++)
        if (!strlist_has(&facts->needed, facts->needs[i].library))
            return error_set(err, STATUS_CHECK, "it needs the version %s from %s, which is not among its dependencies",
                             facts->needs[i].version, facts->needs[i].library);
    return true;
}

static bool read_version_definitions(const struct symbol_reader *reader, struct error *err)
{
    struct binary *binary = reader->binary;
    for (uint64_t item = reader->tables->version_definitions; item; item = follow(binary, item, VD_NEXT)) {
        if (binary_u16(binary, item + VD_FLAGS) & VER_FLG_BASE)
            continue;
        const char *name = string_at(reader, item + binary_u32(binary, item + VD_AUX));
        if (!library_list_add(&reader->facts->versions, name, "versions", err))
            return false;
    }
    return true;
}

/* The table states no count: the last symbol ends the chain of the highest bucket. */
static uint64_t count_by_gnu_hash(struct binary *binary, uint64_t table)
{
    uint64_t bucket_count = binary_u32(binary, table);
    uint64_t first = binary_u32(binary, table + GNU_HASH_FIRST);
    uint64_t buckets = table + GNU_HASH_HEADER_SIZE + (uint64_t)binary_u32(binary, table + GNU_HASH_BLOOM_WORDS) * 8;
    uint64_t last = 0;
    for (uint64_t i = 0; i < bucket_count && !binary->failed; i++) {
        uint64_t start = binary_u32(binary, buckets + i * 4);
        last = start > last ? start : last;
    }
    if (last < first)
        return first;
    uint64_t chains = buckets + bucket_count * 4;
    while (!binary->failed && !(binary_u32(binary, chains + (last - first) * 4) & 1))
        last++;
    return last + 1;
}

static uint64_t count_symbols(struct binary *binary, const struct elf_tables *tables)
{
    if (tables->symbol_count)
        return tables->symbol_count;
    if (tables->hash)
        return binary_u32(binary, tables->hash + HASH_NCHAIN);
    return tables->gnu_hash ? count_by_gnu_hash(binary, tables->gnu_hash) : 0;
}

/* False for a symbol without a version. */
static bool note_version_use(const struct symbol_reader *reader, uint64_t number, const char *name,
                             const char **dependency)
{
    unsigned index = binary_u16(reader->binary, reader->tables->symbol_versions + number * 2) & VERSION_INDEX_MASK;
    for (size_t i = 0; i < reader->facts->need_count; i++) {
        struct version_need *need = &reader->facts->needs[i];
        if (reader->need_index[i] != index)
            continue;
        *dependency = need->library;
        if (need->symbol_count++ < LIBRARY_NAMED_SYMBOLS)
            strlist_add(&need->symbols, name);
    }
    return index > VER_NDX_GLOBAL;
}

bool elf_symbol_is_defined(struct binary *binary, const struct elf_tables *tables, uint64_t number)
{
    return binary_u16(binary, tables->symbols + number * SYMBOL_SIZE + ST_SHNDX) != SHN_UNDEF;
}

static void read_symbol(const struct symbol_reader *reader, uint64_t number, const struct library_query *query)
{
    uint64_t symbol = reader->tables->symbols + number * SYMBOL_SIZE;
    unsigned binding = binary_u8(reader->binary, symbol + ST_INFO) >> 4;
    bool defined = elf_symbol_is_defined(reader->binary, reader->tables, number);
    if (binding == STB_LOCAL || (defined && !query->visit))
        return;
    const char *name = string_at(reader, symbol);
    const char *dependency = NULL;
    bool versioned = !defined && reader->tables->symbol_versions && note_version_use(reader, number, name, &dependency);
    bool required = !defined && binding != STB_WEAK && elf_symbol_is_used(&reader->relocations, number);
    if (required && !versioned)
        library_add_unbound(reader->facts, name);
    enum symbol_role offered = binding == STB_GLOBAL ? SYMBOL_EXPORTED : SYMBOL_EXPORTED_WEAK;
    if (query->visit && (defined || required))
        query->visit(query->context, name, defined ? offered : SYMBOL_REQUIRED);
    if (query->tie && required && dependency)
        query->tie(query->context, name, dependency);
}

bool elf_read_symbols(struct binary *binary, const struct elf_tables *tables, const struct library_query *query,
                      struct library_facts *facts, struct error *err)
{
    struct symbol_reader reader = {binary, tables, facts};
    if (!read_version_needs(&reader, err) || !check_needs_are_listed(facts, err) ||
        !read_version_definitions(&reader, err))
        return false;
    uint64_t count = count_symbols(binary, tables);
    if (!binary_holds(binary, tables->symbols, count * SYMBOL_SIZE)) {
        binary->failed = true;
        return true;
    }
    elf_read_relocations(binary, tables, facts->arch, count, &reader.relocations);
    facts->static_tls = reader.relocations.static_tls ? tables->tls_size : 0;
    for (uint64_t number = 1; number < count && !binary->failed; number++)
        read_symbol(&reader, number, query);
    free(reader.relocations.used);
    return true;
}
