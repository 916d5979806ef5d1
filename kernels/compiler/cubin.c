#include "kernels/compiler/cubin.h"

#include "base/error.h"
#include "kernels/compiler/instructions.h"

#include <elf.h>
#include <string.h>

enum { MACHINE_CUDA = 190, SYMBOL_IS_KERNEL = 0x10, FIRST_ABI_WITH_ARCH_SHIFTED = 8 };
enum { MAX_KERNELS_NAMED = 8 };

static const Elf64_Ehdr *header_of(ProtobufCBinaryData cubin)
{
    return (const Elf64_Ehdr *)cubin.data;
}

static const Elf64_Shdr *sections_of(ProtobufCBinaryData cubin)
{
    return (const Elf64_Shdr *)(cubin.data + header_of(cubin)->e_shoff);
}

static gboolean lies_within(ProtobufCBinaryData cubin, guint64 offset, guint64 size)
{
    return offset <= cubin.len && size <= cubin.len - offset;
}

static gboolean has_table(ProtobufCBinaryData cubin, guint64 offset, guint64 size)
{
    return offset % sizeof(Elf64_Xword) == 0 && lies_within(cubin, offset, size);
}

static gboolean is_whole_section(ProtobufCBinaryData cubin, const Elf64_Shdr *section)
{
    if (section->sh_type == SHT_SYMTAB)
        return has_table(cubin, section->sh_offset, section->sh_size) &&
               section->sh_link < header_of(cubin)->e_shnum;
    /* NVIDIA's own types include some that take no room. */
    if (section->sh_type == SHT_NOBITS ||
        (section->sh_type >= SHT_LOPROC && section->sh_flags & SHF_WRITE))
        return TRUE;
    return lies_within(cubin, section->sh_offset, section->sh_size);
}

gboolean cubin_check(ProtobufCBinaryData cubin, GError **error)
{
    const Elf64_Ehdr *header = header_of(cubin);
    if (cubin.len < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != MACHINE_CUDA)
        return fail(error, ERROR_INPUT, "it is not a cubin; `nvcc -cubin` makes one");
    gboolean whole = has_table(cubin, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)) &&
                     lies_within(cubin, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr));
    for (guint i = 0; whole && i < header->e_shnum; i++)
        whole = is_whole_section(cubin, &sections_of(cubin)[i]);
    return whole || fail(error, ERROR_INPUT, "the cubin is cut short or damaged");
}

guint cubin_arch(ProtobufCBinaryData cubin)
{
    const Elf64_Ehdr *header = header_of(cubin);
    gboolean is_shifted = header->e_ident[EI_ABIVERSION] >= FIRST_ABI_WITH_ARCH_SHIFTED;
    return (header->e_flags >> (is_shifted ? 8 : 0)) & 0xff;
}

typedef struct {
    char *symbol;
    guint index;
    const Elf64_Shdr *text;
} Function;

static void add_kernels(Arena *arena, ProtobufCBinaryData cubin, const Elf64_Shdr *table,
                        GArray *kernels)
{
    const Elf64_Shdr *sections = sections_of(cubin), *names = &sections[table->sh_link];
    const Elf64_Sym *symbols = (const Elf64_Sym *)(cubin.data + table->sh_offset);
    for (guint i = 0; names->sh_type == SHT_STRTAB && i < table->sh_size / sizeof *symbols; i++) {
        const Elf64_Sym *symbol = &symbols[i];
        if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || !(symbol->st_other & SYMBOL_IS_KERNEL))
            continue;
        if (symbol->st_name >= names->sh_size || symbol->st_shndx >= header_of(cubin)->e_shnum)
            continue;
        const char *start = (const char *)cubin.data + names->sh_offset + symbol->st_name;
        gsize length = strnlen(start, names->sh_size - symbol->st_name);
        Function kernel = {arena_adopt(arena, g_strndup(start, length)), i,
                           &sections[symbol->st_shndx]};
        if (kernel.text->sh_type == SHT_PROGBITS)
            g_array_append_val(kernels, kernel);
    }
}

/* How the symbol of a function starts: _Z5scale for scale, and _ZN2my5scale for my::scale. */
static char *mangle_start(const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "::", -1);
    GString *start = g_string_new(parts[1] ? "_ZN" : "_Z");
    for (GStrv part = parts; *part; part++)
        g_string_append_printf(start, "%zu%s", strlen(*part), *part);
    return g_string_free(start, FALSE);
}

static const Function *find_kernel(const GArray *kernels, const char *name, GError **error)
{
    g_autofree char *start = mangle_start(name);
    g_autoptr(GString) symbols = g_string_new(NULL);
    const Function *found = NULL;
    guint matches = 0;
    for (guint i = 0; i < kernels->len; i++) {
        const Function *kernel = &g_array_index(kernels, Function, i);
        if (g_str_equal(kernel->symbol, name))
            return kernel;
        if (g_str_has_prefix(kernel->symbol, start)) {
            found = kernel;
            matches++;
        }
        if (i < MAX_KERNELS_NAMED)
            g_string_append_printf(symbols, "%s%.120s", i ? ", " : "", kernel->symbol);
    }
    if (matches == 1)
        return found;
    fail(error, ERROR_INPUT, "%s named %s; it has %s%s",
         matches ? "more than one kernel is" : "no kernel is", name,
         kernels->len ? symbols->str : "none", kernels->len > MAX_KERNELS_NAMED ? " and more" : "");
    return NULL;
}

gboolean cubin_describe_kernel(Arena *arena, const char *name, Pb__Compiled *compiled,
                               GError **error)
{
    ProtobufCBinaryData cubin = compiled->cubin;
    g_autoptr(GArray) kernels = g_array_new(FALSE, FALSE, sizeof(Function));
    for (guint i = 0; i < header_of(cubin)->e_shnum; i++)
        if (sections_of(cubin)[i].sh_type == SHT_SYMTAB)
            add_kernels(arena, cubin, &sections_of(cubin)[i], kernels);
    const Function *kernel = find_kernel(kernels, name, error);
    if (!kernel)
        return FALSE;
    compiled->symbol = kernel->symbol;
    compiled->has_function = TRUE;
    compiled->function = kernel->index;
    instructions_count(arena, cubin.data + kernel->text->sh_offset, kernel->text->sh_size,
                       cubin_arch(cubin), compiled);
    return TRUE;
}
