#include "kernels/user/param_sizes.h"

#include <elf.h>
#include <string.h>

/* A kernel's section .nv.info.SYMBOL is a row of these. */
typedef struct {
    guint8 format, kind;
    guint16 value; /* in FORMAT_SIZED, the bytes that follow */
} Attribute;

enum { FORMAT_SIZED = 4, KPARAM_INFO = 0x17, KPARAM_INFO_V2 = 0x45 };

typedef struct {
    guint32 index;
    guint16 ordinal, offset;
    guint32 bits; /* the size is the top 14; or in version 2, the bottom 16 */
} ParamInfo;

/* Zeros where the cubin ends. */
static void read_at(ProtobufCBinaryData cubin, guint64 offset, void *target, gsize size)
{
    memset(target, 0, size);
    if (offset < cubin.len)
        memcpy(target, cubin.data + offset, MIN(size, cubin.len - offset));
}

static Elf64_Shdr find_section(ProtobufCBinaryData cubin, const char *name)
{
    Elf64_Ehdr header;
    Elf64_Shdr names, section;
    gsize size = strlen(name) + 1;
    g_autofree char *its_name = g_malloc(size);
    read_at(cubin, 0, &header, sizeof header);
    read_at(cubin, header.e_shoff + header.e_shstrndx * sizeof names, &names, sizeof names);
    for (guint i = 0; i < header.e_shnum; i++) {
        read_at(cubin, header.e_shoff + i * sizeof section, &section, sizeof section);
        read_at(cubin, names.sh_offset + section.sh_name, its_name, size);
        if (memcmp(its_name, name, size) == 0)
            return section;
    }
    return (Elf64_Shdr){0};
}

GArray *param_sizes_read(const Pb__Compiled *code)
{
    GArray *sizes = g_array_new(FALSE, TRUE, sizeof(guint));
    g_autofree char *name = g_strconcat(".nv.info.", code->symbol, NULL);
    Elf64_Shdr section = find_section(code->cubin, name);
    Attribute attribute;
    for (guint64 at = 0; at < MIN(section.sh_size, code->cubin.len);) {
        ParamInfo param;
        read_at(code->cubin, section.sh_offset + at, &attribute, sizeof attribute);
        read_at(code->cubin, section.sh_offset + at + sizeof attribute, &param, sizeof param);
        at += sizeof attribute + (attribute.format == FORMAT_SIZED ? attribute.value : 0);
        if (attribute.kind != KPARAM_INFO && attribute.kind != KPARAM_INFO_V2)
            continue;
        g_array_set_size(sizes, MAX(sizes->len, param.ordinal + 1U));
        g_array_index(sizes, guint, param.ordinal) =
            attribute.kind == KPARAM_INFO ? param.bits >> 18 : param.bits & 0xffff;
    }
    return sizes;
}
