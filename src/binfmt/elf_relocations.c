/* An ELF64 file's relocations. A linker that collects unused code can leave symbols behind that none refers to. */
#include "base/text.h"
#include "binfmt/formats.h"

/* Offsets of fields, and sizes of records. */
enum { R_INFO = 8, RELOCATION_SIZE = 24 };

enum { R_X86_64_TPOFF64 = 18, R_X86_64_TPOFF32 = 23, R_AARCH64_TLS_TPREL64 = 1030 };

void elf_read_relocations(struct binary *binary, const struct elf_tables *tables, const char *arch,
                          uint64_t symbol_count, struct elf_relocations *found)
{
    bool x86 = text_equal(arch, "x86_64");
    if (!x86 && !text_equal(arch, "aarch64"))
        return;
    found->used = xcalloc(symbol_count / 8 + 1, 1);
    for (size_t i = 0; i < COUNT_OF(tables->relocations); i++) {
        struct extent table = tables->relocations[i];
        for (uint64_t at = 0; at + RELOCATION_SIZE <= table.size && !binary->failed; at += RELOCATION_SIZE) {
            uint64_t info = binary_u64(binary, table.offset + at + R_INFO);
            uint64_t symbol = info >> 32;
            uint32_t type = (uint32_t)info;
            if (symbol < symbol_count)
                found->used[symbol / 8] |= 1U << symbol % 8;
            bool initial_exec =
                x86 ? type == R_X86_64_TPOFF64 || type == R_X86_64_TPOFF32 : type == R_AARCH64_TLS_TPREL64;
            if (initial_exec && (symbol == 0 || elf_symbol_is_defined(binary, tables, symbol)))
                found->static_tls = true;
        }
    }
}

bool elf_symbol_is_used(const struct elf_relocations *relocations, uint64_t number)
{
    return !relocations->used || relocations->used[number / 8] >> number % 8 & 1;
}
