#include "kernels/user/arguments.h"

#include "kernels/user/attachments.h"
#include "kernels/user/buffers.h"
#include "kernels/user/npy.h"
#include "kernels/user/param_sizes.h"
#include "kernels/user/tensor_map.h"

/* A number that the type can hold. */
static double evaluate_element(const Variant *variant, const Pb__Kernel__Arg *arg,
                               ElementFormat format)
{
    if (format.encoding >= FLOATING)
        return variant_evaluate(variant, arg->name, arg->value);
    double past = MIN(exp2(8 * format.bytes - (format.encoding == SIGNED)), LARGEST_EXACT);
    double least = format.encoding == SIGNED ? -past : 0;
    return (double)variant_evaluate_whole(variant, arg->name, arg->value, least, past - 1);
}

/* Converted once for all points. */
static GBytes *elements_of_file(const Pb__Attachment *file, const ElementType *type, GError **error)
{
    static GData *converted;
    g_autofree char *key = g_strconcat(file->sha256, type->name, NULL);
    GBytes *elements = g_datalist_get_data(&converted, key);
    if (!elements)
        elements = npy_read(attachment_bytes(file), type, error);
    g_datalist_set_data(&converted, key, elements);
    return elements;
}

static void fill_from_file(Trial *trial, const Pb__Kernel__Arg *arg, const ElementType *type,
                           Buffer *buffer)
{
    g_autoptr(GError) error = NULL;
    GBytes *elements = elements_of_file(arg->file, type, &error);
    if (!elements) {
        trial_fail(trial, "%s: %s: %s", arg->name, arg->file->name, error->message);
        return;
    }
    guint64 count = g_bytes_get_size(elements) / type->format.bytes;
    if (arg->count && count != buffer->count)
        trial_fail(trial,
                   "%s has a count of %" G_GUINT64_FORMAT ", and %s has %" G_GUINT64_FORMAT
                   " elements",
                   arg->name, buffer->count, arg->file->name, count);
    buffer->fill = FILL_CONTENTS;
    buffer->count = count;
    buffer->contents = g_bytes_get_data(elements, NULL);
}

static void fill_by_formula(const Variant *variant, const Pb__Kernel__Arg *arg, Buffer *buffer)
{
    g_autoptr(GError) error = NULL;
    Formula *formula = trial_scratch(variant->trial, sizeof *formula);
    if (!formula_parse_indexed(arg->value, variant->names, formula, &error)) {
        trial_fail(variant->trial, "%s: %s", arg->name, error->message);
    } else if (formula_uses_index(formula)) {
        buffer->fill = FILL_FORMULA;
        buffer->formula = formula;
    } else {
        buffer->fill = FILL_CONSTANT;
        buffer->value = evaluate_element(variant, arg, buffer->format);
    }
}

Buffer arguments_describe_buffer(const Variant *variant, const Pb__Kernel__Arg *arg,
                                 const ElementType *type)
{
    Buffer buffer = {.format = type->format};
    if (arg->count)
        buffer.count = variant_evaluate_whole(variant, arg->name, arg->count, 1, LARGEST_EXACT);
    if (arg->below)
        buffer.value =
            (double)variant_evaluate_whole(variant, arg->name, arg->below, 1, LARGEST_EXACT);
    if (arg->file)
        fill_from_file(variant->trial, arg, type, &buffer);
    else if (g_str_equal(arg->value, "random"))
        buffer.fill = FILL_RANDOM;
    else if (g_str_equal(arg->value, "index"))
        buffer.fill = FILL_INDEX;
    else
        fill_by_formula(variant, arg, &buffer);
    return buffer;
}

void arguments_describe(Variant *variant)
{
    g_autoptr(GPtrArray) args = kernel_list_args(variant->definition);
    for (guint i = 0; i < args->len && trial_ok(variant->trial); i++) {
        const Pb__Kernel__Arg *arg = args->pdata[i];
        if (!arg_is_buffer(arg))
            continue;
        Buffer buffer = arguments_describe_buffer(variant, arg, element_type_find(arg->type, NULL));
        buffer.seed = i + 1;
        variant->buffers[variant->n_buffers++] = (ArgBuffer){arg, buffer};
    }
}

const ArgBuffer *arguments_find_buffer(const Variant *variant, const char *name)
{
    for (gsize i = 0; i < variant->n_buffers; i++)
        if (g_ascii_strcasecmp(variant->buffers[i].arg->name, name) == 0)
            return &variant->buffers[i];
    return NULL;
}

static void pack_buffer(const Variant *variant, const Pb__Kernel__Arg *arg, guint8 *place)
{
    const ArgBuffer *found =
        arguments_find_buffer(variant, arg_is_buffer(arg) ? arg->name : arg->value);
    if (!found)
        return;
    GpuPointer address = found->buffer.address;
    if (arg->tensor_map) {
        CUtensorMap map = {0};
        tensor_map_encode(variant, arg, &found->buffer, &map);
        if (!arg->tensor_map->by_pointer) {
            memcpy(place, &map, sizeof map);
            return;
        }
        address = gpu_alloc(variant->trial, sizeof map);
        gpu_write(variant->trial, address, &map, sizeof map);
    }
    memcpy(place, &address, sizeof address);
}

/* `place` holds zeros. */
static void pack(const Variant *variant, const Pb__Kernel__Arg *arg, MapAlignment maps,
                 guint8 *place)
{
    if (arg->role == PB__KERNEL__ARG__ROLE__SCALAR) {
        ElementFormat format = arg_format(arg);
        guint64 bits = element_encode(format, evaluate_element(variant, arg, format), TO_NEAREST);
        memcpy(place, &bits, format.bytes);
    } else if (arg->role == PB__KERNEL__ARG__ROLE__STRUCT) {
        for (gsize i = 0, end = 0; i < arg->n_members; i++) {
            gsize offset = arg_offset(arg->members[i], end, maps);
            pack(variant, arg->members[i], maps, place + offset);
            end = offset + arg_bytes(arg->members[i], maps);
        }
    } else {
        pack_buffer(variant, arg, place);
    }
}

/* A struct's size shows which header its tensor maps came from. */
static MapAlignment find_map_alignment(const Pb__Kernel__Arg *arg, gsize bytes_taken)
{
    return arg_bytes(arg, MAP_ALIGN_CUDA_12) == bytes_taken ? MAP_ALIGN_CUDA_12 : MAP_ALIGN_CUDA_13;
}

/* The driver takes a launch's arguments on trust, and PTX and cubins tell only their sizes. */
static void check_sizes(const Variant *variant, const guint *sizes, gsize count)
{
    const Pb__Kernel *definition = variant->definition;
    g_autoptr(GString) taken = g_string_new(NULL);
    g_autoptr(GString) given = g_string_new(NULL);
    for (gsize i = 0; i < count; i++)
        g_string_append_printf(taken, "%s%u", i ? ", " : "", sizes[i]);
    gboolean fits = definition->n_args == count;
    for (gsize i = 0; i < definition->n_args; i++) {
        const Pb__Kernel__Arg *arg = definition->args[i];
        gsize wanted = i < count ? sizes[i] : 0;
        gsize bytes = arg_bytes(arg, find_map_alignment(arg, wanted));
        fits &= bytes == wanted;
        g_string_append_printf(given, "%s%s: %zu", i ? ", " : "", arg->name, bytes);
    }
    gboolean lacks_pointer = definition->n_args < count && sizes[count - 1] == sizeof(GpuPointer);
    if (!fits)
        trial_fail(
            variant->trial, "%s takes parameters of (%s) bytes, and the spec's args are (%s)%s",
            definition->entry, taken->str, given->str,
            lacks_pointer ? "; Triton adds pointers at the end, which take {pointer: nullptr}"
                          : "");
}

void arguments_make(Variant *variant, const Pb__Compiled *code)
{
    const Pb__Kernel *definition = variant->definition;
    Trial *trial = variant->trial;
    if (!trial_ok(trial))
        return;
    g_autoptr(GArray) sizes = param_sizes_read(code);
    check_sizes(variant, (const guint *)sizes->data, sizes->len);
    for (gsize i = 0; i < variant->n_buffers; i++)
        buffer_make(trial, &variant->buffers[i].buffer);
    void **parameters = trial_scratch(trial, (definition->n_args + 1) * sizeof *parameters);
    for (gsize i = 0; i < definition->n_args && trial_ok(trial); i++) {
        const Pb__Kernel__Arg *arg = definition->args[i];
        guint bytes = g_array_index(sizes, guint, i);
        parameters[i] = trial_scratch(trial, bytes);
        pack(variant, arg, find_map_alignment(arg, bytes), parameters[i]);
    }
    variant->kernel.parameters = parameters;
}
