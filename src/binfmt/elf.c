/* An ELF64 file's header, segments, sections and dynamic section. macOS has no <elf.h>, so the layout is here. */
#include "base/text.h"
#include "binfmt/formats.h"

#include <inttypes.h>

/* Offsets of fields, and sizes of records. */
enum { EI_CLASS = 4, EI_DATA = 5, EI_OSABI = 7, E_TYPE = 16, E_MACHINE = 18, E_PHOFF = 32, E_SHOFF = 40 };
enum { E_PHENTSIZE = 54, E_PHNUM = 56, E_SHNUM = 60, E_SHSTRNDX = 62 };
enum { P_FLAGS = 4, P_OFFSET = 8, P_VADDR = 16, P_FILESZ = 32, P_MEMSZ = 40, SEGMENT_SIZE = 56 };
enum { SH_TYPE = 4, SH_OFFSET = 24, SH_SIZE = 32, SECTION_SIZE = 64 };
enum { D_VAL = 8, DYNAMIC_SIZE = 16, SYMBOL_SIZE = 24 };

enum { ELFCLASS64 = 2, ELFDATA2LSB = 1, ET_DYN = 3, SHT_PROGBITS = 1, SHT_DYNSYM = 11 };
enum { PT_LOAD = 1, PT_DYNAMIC = 2, PT_TLS = 7, PT_GNU_STACK = 0x6474e551, PF_X = 1 };
enum { DF_1_NOOPEN = 0x40, DF_1_PIE = 0x08000000 };
enum {
    DT_NULL = 0,
    DT_NEEDED = 1,
    DT_PLTRELSZ = 2,
    DT_HASH = 4,
    DT_STRTAB = 5,
    DT_SYMTAB = 6,
    DT_RELA = 7,
    DT_RELASZ = 8,
    DT_STRSZ = 10,
    DT_SONAME = 14,
    DT_RPATH = 15,
    DT_JMPREL = 23,
    DT_RUNPATH = 29,
    DT_GNU_HASH = 0x6ffffef5,
    DT_VERSYM = 0x6ffffff0,
    DT_FLAGS_1 = 0x6ffffffb,
    DT_VERDEF = 0x6ffffffc,
    DT_VERNEED = 0x6ffffffe,
};

struct elf {
    struct binary *binary;
    uint64_t segments;
    unsigned segment_count;
    struct extent dynamic;
    struct elf_tables tables;
};

static const char *arch_name(struct binary *binary, bool wide, bool little)
{
    if (!little)
        return "a big-endian processor";
    switch (binary_u16(binary, E_MACHINE)) {
    case 3:
        return "i386";
    case 21:
        return "ppc64le";
    case 40:
        return "arm";
    case 62:
        return wide ? "x86_64" : "x32";
    case 183:
        return wide ? "aarch64" : "aarch64_ilp32";
    case 243:
        return wide ? "riscv64" : "riscv32";
    default:
        return "an unknown processor";
    }
}

static const char *os_name(uint8_t abi)
{
    enum { SYSTEM_V = 0, GNU = 3, FREEBSD = 9 };
    return abi == SYSTEM_V || abi == GNU ? "linux" : abi == FREEBSD ? "freebsd" : "an unknown system";
}

static bool check_fits(const struct binary *binary, uint64_t offset, uint64_t size, struct error *err)
{
    return binary_holds(binary, offset, size) ||
           error_set(err, STATUS_CHECK, "it is cut off: it has %" PRIu64 " bytes, and describes at least %" PRIu64,
                     binary->size, offset + size < offset ? UINT64_MAX : offset + size);
}

static struct extent segment_extent(struct binary *binary, uint64_t segment)
{
    return (struct extent){binary_u64(binary, segment + P_OFFSET), binary_u64(binary, segment + P_FILESZ)};
}

static bool read_segments(struct elf *elf, struct library_facts *facts, struct error *err)
{
    struct binary *binary = elf->binary;
    elf->segments = binary_u64(binary, E_PHOFF);
    elf->segment_count = binary_u16(binary, E_PHNUM);
    if (binary_u16(binary, E_PHENTSIZE) != SEGMENT_SIZE)
        return error_set(err, STATUS_CHECK, "its header is invalid");
    if (!check_fits(binary, elf->segments, (uint64_t)elf->segment_count * SEGMENT_SIZE, err))
        return false;

    /* glibc's default for a library that does not say. */
    facts->executable_stack = text_equal(facts->arch, "x86_64");
    for (uint64_t i = 0; i < elf->segment_count; i++) {
        uint64_t segment = elf->segments + i * SEGMENT_SIZE;
        uint32_t type = binary_u32(binary, segment);
        struct extent extent = segment_extent(binary, segment);
        if ((type == PT_LOAD || type == PT_DYNAMIC) && extent.size &&
            !check_fits(binary, extent.offset, extent.size, err))
            return false;
        if (type == PT_DYNAMIC)
            elf->dynamic = extent;
        if (type == PT_TLS)
            elf->tables.tls_size = binary_u64(binary, segment + P_MEMSZ);
        if (type == PT_GNU_STACK)
            facts->executable_stack = binary_u32(binary, segment + P_FLAGS) & PF_X;
    }
    return elf->dynamic.size > 0 || error_set(err, STATUS_CHECK, "it has no dynamic section");
}

static struct extent section_extent(struct binary *binary, uint64_t section)
{
    return (struct extent){binary_u64(binary, section + SH_OFFSET), binary_u64(binary, section + SH_SIZE)};
}

/* A loader ignores sections, so there may be none. They lie at the end, where a cut shows first. */
static bool read_sections(struct elf *elf, struct library_facts *facts, struct error *err)
{
    struct binary *binary = elf->binary;
    uint64_t sections = binary_u64(binary, E_SHOFF);
    uint64_t count = binary_u16(binary, E_SHNUM);
    uint64_t names_index = binary_u16(binary, E_SHSTRNDX);
    if (sections == 0 || names_index == 0 || names_index >= count)
        return true;
    if (!check_fits(binary, sections, count * SECTION_SIZE, err))
        return false;

    struct extent names = section_extent(binary, sections + names_index * SECTION_SIZE);
    struct extent gpu_code = {0};
    for (uint64_t i = 0; i < count; i++) {
        uint64_t section = sections + i * SECTION_SIZE;
        uint32_t type = binary_u32(binary, section + SH_TYPE);
        if (type == SHT_DYNSYM)
            elf->tables.symbol_count = section_extent(binary, section).size / SYMBOL_SIZE;
        if (type == SHT_PROGBITS &&
            text_equal(binary_string(binary, names, binary_u32(binary, section)), ".hip_fatbin"))
            gpu_code = section_extent(binary, section);
    }
    gfx_read_bundles(binary, gpu_code, facts);
    return true;
}

static bool find_dynamic(const struct elf *elf, uint64_t wanted, uint64_t *value)
{
    for (uint64_t at = 0; at + DYNAMIC_SIZE <= elf->dynamic.size; at += DYNAMIC_SIZE) {
        uint64_t tag = binary_u64(elf->binary, elf->dynamic.offset + at);
        if (tag == DT_NULL)
            break;
        if (tag == wanted) {
            *value = binary_u64(elf->binary, elf->dynamic.offset + at + D_VAL);
            return true;
        }
    }
    return false;
}

/* The offset of the table whose address a tag gives; 0 without the tag. */
static uint64_t find_table(const struct elf *elf, uint64_t tag)
{
    uint64_t address = 0;
    if (!find_dynamic(elf, tag, &address))
        return 0;
    for (uint64_t i = 0; i < elf->segment_count; i++) {
        uint64_t segment = elf->segments + i * SEGMENT_SIZE;
        struct extent extent = segment_extent(elf->binary, segment);
        uint64_t within = address - binary_u64(elf->binary, segment + P_VADDR);
        if (binary_u32(elf->binary, segment) == PT_LOAD && within < extent.size)
            return extent.offset + within;
    }
    elf->binary->failed = true;
    return 0;
}

static struct extent find_sized_table(const struct elf *elf, uint64_t tag, uint64_t size_tag)
{
    struct extent table = {0};
    if (find_dynamic(elf, size_tag, &table.size) && table.size)
        table.offset = find_table(elf, tag);
    return table.offset ? table : (struct extent){0};
}

static bool find_tables(struct elf *elf, struct error *err)
{
    struct elf_tables *tables = &elf->tables;
    tables->strings.offset = find_table(elf, DT_STRTAB);
    tables->symbols = find_table(elf, DT_SYMTAB);
    tables->hash = find_table(elf, DT_HASH);
    tables->gnu_hash = find_table(elf, DT_GNU_HASH);
    tables->symbol_versions = find_table(elf, DT_VERSYM);
    tables->version_needs = find_table(elf, DT_VERNEED);
    tables->version_definitions = find_table(elf, DT_VERDEF);
    tables->relocations[0] = find_sized_table(elf, DT_RELA, DT_RELASZ);
    tables->relocations[1] = find_sized_table(elf, DT_JMPREL, DT_PLTRELSZ);
    return (find_dynamic(elf, DT_STRSZ, &tables->strings.size) && tables->strings.offset && tables->symbols) ||
           error_set(err, STATUS_CHECK, "its dynamic section names no symbol table");
}

static bool read_names(const struct elf *elf, struct library_facts *facts, struct error *err)
{
    struct binary *binary = elf->binary;
    uint64_t value = 0;
    if (find_dynamic(elf, DT_SONAME, &value))
        facts->soname = xstrdup(binary_string(binary, elf->tables.strings, value));
    bool has_runpath = find_dynamic(elf, DT_RUNPATH, &value);
    facts->old_run_path = !has_runpath && find_dynamic(elf, DT_RPATH, &value);
    if (has_runpath || facts->old_run_path)
        strlist_split(&facts->run_paths, binary_string(binary, elf->tables.strings, value), ":");

    for (uint64_t at = 0; at + DYNAMIC_SIZE <= elf->dynamic.size; at += DYNAMIC_SIZE) {
        uint64_t tag = binary_u64(binary, elf->dynamic.offset + at);
        if (tag == DT_NULL)
            break;
        value = binary_u64(binary, elf->dynamic.offset + at + D_VAL);
        if (tag == DT_NEEDED &&
            !library_list_add(&facts->needed, binary_string(binary, elf->tables.strings, value), "dependencies", err))
            return false;
    }
    return true;
}

bool elf_read(struct binary *binary, const struct library_query *query, struct library_facts *facts, struct error *err)
{
    bool wide = binary_u8(binary, EI_CLASS) == ELFCLASS64;
    bool little = binary_u8(binary, EI_DATA) == ELFDATA2LSB;
    facts->format = LIBRARY_ELF;
    facts->arch = arch_name(binary, wide, little);
    facts->os = os_name(binary_u8(binary, EI_OSABI));
    if (!wide || !little)
        return true;
    if (binary_u16(binary, E_TYPE) != ET_DYN)
        return error_set(err, STATUS_CHECK, "it is an ELF file, but not a shared library");

    struct elf elf = {.binary = binary};
    uint64_t flags = 0;
    if (!read_segments(&elf, facts, err) || !read_sections(&elf, facts, err) || !find_tables(&elf, err))
        return false;
    if (find_dynamic(&elf, DT_FLAGS_1, &flags) && (flags & DF_1_PIE))
        return error_set(err, STATUS_CHECK, "it is a program, not a shared library");
    facts->no_dlopen = flags & DF_1_NOOPEN;
    return read_names(&elf, facts, err) && elf_read_symbols(binary, &elf.tables, query, facts, err);
}
