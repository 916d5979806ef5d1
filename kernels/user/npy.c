#include "kernels/user/npy.h"

#include "base/error.h"

static const char MAGIC[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof MAGIC - 1, VERSION_BYTES = 2, MAX_HEADER_BYTES = 10000 };

typedef struct {
    char kind; /* NumPy's letter: f, i, u, b, c, or V for bytes that it does not understand */
    guint bytes;
    gboolean big_endian;
    guint64 count;
    gsize offset; /* of the elements, in the file */
} Header;

/* The header is a Python dictionary. */
static char *read_dictionary(GBytes *file, Header *header, GError **error)
{
    gsize size;
    const char *data = g_bytes_get_data(file, &size);
    guint32 length = 0;
    gsize start = MAGIC_BYTES + VERSION_BYTES;
    if (size < start + sizeof length || memcmp(data, MAGIC, MAGIC_BYTES) != 0) {
        fail(error, ERROR_INPUT, "it is not a .npy file; write it with numpy.save()");
        return NULL;
    }
    gsize length_bytes = data[MAGIC_BYTES] == 1 ? 2 : 4;
    memcpy(&length, data + start, length_bytes);
    length = GUINT32_FROM_LE(length);
    header->offset = start + length_bytes + length;
    if (length > MAX_HEADER_BYTES || header->offset > size) {
        fail(error, ERROR_INPUT, "its header is broken, or cut short");
        return NULL;
    }
    return g_strndup(data + start + length_bytes, length);
}

/* What the group in `value_pattern` matches, or NULL. */
static char *find_value(const char *dictionary, const char *key, const char *value_pattern)
{
    g_autofree char *pattern = g_strdup_printf("['\"]%s['\"]\\s*:\\s*%s", key, value_pattern);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, dictionary, G_REGEX_RAW, 0);
    return g_strv_length(parts) > 1 ? g_strdup(parts[1]) : NULL;
}

static gboolean read_type(const char *dictionary, Header *header, GError **error)
{
    g_autofree char *type =
        find_value(dictionary, "descr", "['\"]([<>|=](?:[fiuV][1248]|b1|c8|c16))['\"]");
    if (!type)
        return fail(error, ERROR_INPUT,
                    "its elements are not plain numbers; save it with astype(numpy.float32)");
    header->big_endian = type[0] == '>';
    header->kind = type[1];
    header->bytes = g_ascii_strtoull(type + 2, NULL, 10);
    if (header->kind == 'c') {
        header->kind = 'f';
        header->bytes /= 2;
        header->count = 2;
    }
    return TRUE;
}

static gboolean read_shape(const char *dictionary, Header *header, GError **error)
{
    g_autofree char *shape = find_value(dictionary, "shape", "(\\([\\dL, ]*)\\)");
    g_autofree char *fortran = find_value(dictionary, "fortran_order", "(True)");
    if (!shape)
        return fail(error, ERROR_INPUT, "its header has no shape");
    guint long_sides = 0;
    for (char *rest = shape; (rest = strpbrk(rest, "0123456789"));) {
        guint64 side = g_ascii_strtoull(rest, &rest, 10);
        long_sides += side > 1;
        if (!g_uint64_checked_mul(&header->count, header->count, side))
            return fail(error, ERROR_INPUT, "its shape is too large");
    }
    if (header->count == 0)
        return fail(error, ERROR_INPUT, "it has no elements");
    if (fortran && long_sides > 1)
        return fail(error, ERROR_INPUT,
                    "it is in Fortran order, so it is unclear which order the kernel wants; save "
                    "a.ravel(order='C') or a.ravel(order='F')");
    return TRUE;
}

static gboolean read_header(GBytes *file, Header *header, GError **error)
{
    g_autofree char *dictionary = read_dictionary(file, header, error);
    if (!dictionary)
        return FALSE;
    if (!read_type(dictionary, header, error) || !read_shape(dictionary, header, error))
        return FALSE;
    guint64 present = (g_bytes_get_size(file) - header->offset) / header->bytes;
    if (present != header->count)
        return fail(error, ERROR_INPUT,
                    "its shape has %" G_GUINT64_FORMAT " elements, but it holds %" G_GUINT64_FORMAT,
                    header->count, present);
    return TRUE;
}

/* NumPy has no bfloat16 and no fp8, so people save their bits. */
static gboolean find_stored_format(const Header *header, const ElementType *type,
                                   ElementFormat *stored, GError **error)
{
    ElementFormat wanted = type->format;
    gboolean is_foreign =
        wanted.encoding == BRAIN_FLOATING || (wanted.encoding >= FLOATING && wanted.bytes == 1);
    gboolean is_integer = header->kind == 'u' || header->kind == 'i';
    if (header->bytes == wanted.bytes && (header->kind == 'V' || (is_foreign && is_integer)))
        *stored = wanted;
    else if (header->kind == 'V')
        return fail(error, ERROR_INPUT, "it holds raw elements of %u bytes, and %s has %u",
                    header->bytes, type->name, wanted.bytes);
    else
        *stored = (ElementFormat){header->bytes, header->kind == 'f'   ? FLOATING
                                                 : header->kind == 'i' ? SIGNED
                                                                       : UNSIGNED};
    return TRUE;
}

/* FALSE if the number would not be the same as an integer of that format. */
static gboolean convert(ElementFormat from, ElementFormat to, guint64 *bits)
{
    double value = element_decode(from, *bits);
    if (element_formats_equal(from, to))
        return TRUE;
    /* A double would lose the last digits of a long integer. */
    if (from.encoding < FLOATING && to.encoding < FLOATING && to.bytes == sizeof *bits)
        *bits = from.encoding == SIGNED ? (guint64)element_extend_sign(from, *bits) : *bits;
    else
        *bits = element_encode(to, value, TO_NEAREST);
    return to.encoding >= FLOATING || element_decode(to, *bits) == value;
}

GBytes *npy_read(GBytes *file, const ElementType *type, GError **error)
{
    Header header = {.bytes = 1, .count = 1};
    ElementFormat wanted = type->format, stored = wanted;
    if (!read_header(file, &header, error) || !find_stored_format(&header, type, &stored, error))
        return NULL;
    if (element_formats_equal(stored, wanted) && !header.big_endian)
        return g_bytes_new_from_bytes(file, header.offset, header.count * stored.bytes);

    const guint8 *from = (const guint8 *)g_bytes_get_data(file, NULL) + header.offset;
    g_autofree guint8 *elements = g_malloc_n(header.count, wanted.bytes);
    for (guint64 i = 0; i < header.count; i++) {
        guint64 bits = 0;
        memcpy(&bits, from + i * stored.bytes, stored.bytes);
        if (header.big_endian)
            bits = GUINT64_SWAP_LE_BE(bits) >> element_spare_bits(stored);
        guint64 converted = bits;
        if (!convert(stored, wanted, &converted)) {
            fail(error, ERROR_INPUT, "element %" G_GUINT64_FORMAT " is %.17g, which no %s can hold",
                 i, element_decode(stored, bits), type->name);
            return NULL;
        }
        memcpy(elements + i * wanted.bytes, &converted, wanted.bytes);
    }
    return g_bytes_new_take(g_steal_pointer(&elements), header.count * wanted.bytes);
}
