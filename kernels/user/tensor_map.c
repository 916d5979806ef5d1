#include "kernels/user/tensor_map.h"

#include "kernels/user/buffers.h"

/* The driver answers any breach of these with the same "invalid value". */
enum { FIRST_TMA_ARCH = 90, LARGEST_BOX_SIDE = 256, UNIT_OF_BYTES = 16 };

/* In the order of the driver's enums. */
enum { SIZE_CHOICES = 4 };
static const gint64 SWIZZLES[SIZE_CHOICES] = {0, 32, 64, 128};
static const gint64 L2_PROMOTIONS[SIZE_CHOICES] = {0, 64, 128, 256};

typedef struct {
    cuuint64_t dims[TENSOR_MAP_MAX_DIMS];
    cuuint64_t strides[TENSOR_MAP_MAX_DIMS]; /* in bytes; the first is an element's */
    cuuint32_t box[TENSOR_MAP_MAX_DIMS];
    guint swizzle, l2_promotion; /* places in the lists above */
} Tiling;

static CUtensorMapDataType data_type(ElementFormat format)
{
    gboolean is_float = format.encoding == FLOATING, is_signed = format.encoding == SIGNED;
    switch (format.bytes) {
    case 1:
        return CU_TENSOR_MAP_DATA_TYPE_UINT8;
    case 2:
        return format.encoding == BRAIN_FLOATING ? CU_TENSOR_MAP_DATA_TYPE_BFLOAT16
               : is_float                        ? CU_TENSOR_MAP_DATA_TYPE_FLOAT16
                                                 : CU_TENSOR_MAP_DATA_TYPE_UINT16;
    case 4:
        return is_float    ? CU_TENSOR_MAP_DATA_TYPE_FLOAT32
               : is_signed ? CU_TENSOR_MAP_DATA_TYPE_INT32
                           : CU_TENSOR_MAP_DATA_TYPE_UINT32;
    default:
        return is_float    ? CU_TENSOR_MAP_DATA_TYPE_FLOAT64
               : is_signed ? CU_TENSOR_MAP_DATA_TYPE_INT64
                           : CU_TENSOR_MAP_DATA_TYPE_UINT64;
    }
}

static guint choose_size(const Variant *variant, const char *name, const char *key,
                         const char *formula, const gint64 *sizes)
{
    gint64 size = variant_evaluate_whole(variant, name, formula, 0, LARGEST_EXACT);
    for (guint i = 0; i < SIZE_CHOICES; i++)
        if (sizes[i] == size)
            return i;
    trial_unsupported(variant->trial, "%s: %s may be 0, %d, %d or %d, not %" G_GINT64_FORMAT, name,
                      key, (int)sizes[1], (int)sizes[2], (int)sizes[3], size);
    return 0;
}

static Tiling evaluate_tiling(const Variant *variant, const Pb__Kernel__Arg *arg,
                              guint element_bytes)
{
    const Pb__Kernel__TensorMap *map = arg->tensor_map;
    Tiling tiling = {.strides = {element_bytes}};
    for (gsize i = 0; i < map->n_dims; i++) {
        tiling.dims[i] = variant_evaluate_whole(variant, arg->name, map->dims[i], 1, 0x1p32);
        tiling.box[i] = variant_evaluate_whole(variant, arg->name, map->box[i], 1, G_MAXINT);
        if (i > 0)
            tiling.strides[i] = map->n_strides
                                    ? (cuuint64_t)variant_evaluate_whole(
                                          variant, arg->name, map->strides[i - 1], 0, 0x1p40 - 1)
                                    : tiling.strides[i - 1] * tiling.dims[i - 1];
    }
    tiling.swizzle = choose_size(variant, arg->name, "swizzle", map->swizzle, SWIZZLES);
    tiling.l2_promotion =
        choose_size(variant, arg->name, "l2_promotion", map->l2_promotion, L2_PROMOTIONS);
    return tiling;
}

static void check_reach(Trial *trial, const Pb__Kernel__Arg *arg, const Tiling *tiling,
                        const Buffer *buffer)
{
    double reach = buffer->format.bytes;
    for (gsize i = 0; i < arg->tensor_map->n_dims; i++)
        reach += (double)(tiling->dims[i] - 1) * (double)tiling->strides[i];
    if (reach > (double)buffer_bytes(buffer))
        trial_fail(trial, "%s: the tensor map spans %.0f bytes, and its buffer has %zu", arg->name,
                   reach, buffer_bytes(buffer));
}

static void check_limits(Trial *trial, const Pb__Kernel__Arg *arg, const Tiling *tiling)
{
    for (gsize i = 0; i < arg->tensor_map->n_dims; i++) {
        if (tiling->box[i] > LARGEST_BOX_SIDE)
            trial_unsupported(trial, "%s: a side of a box may be %d at most, not %u", arg->name,
                              LARGEST_BOX_SIDE, tiling->box[i]);
        if (i > 0 && tiling->strides[i] % UNIT_OF_BYTES)
            trial_unsupported(trial, "%s: a stride must be a multiple of %d bytes, not %zu",
                              arg->name, UNIT_OF_BYTES, (gsize)tiling->strides[i]);
    }
    gsize row_bytes = tiling->box[0] * tiling->strides[0], swizzle = SWIZZLES[tiling->swizzle];
    if (row_bytes % UNIT_OF_BYTES)
        trial_unsupported(trial, "%s: a row of a box must be a multiple of %d bytes, not %zu",
                          arg->name, UNIT_OF_BYTES, row_bytes);
    if (swizzle && row_bytes > swizzle)
        trial_unsupported(trial, "%s: a row of the box has %zu bytes, more than the swizzle of %zu",
                          arg->name, row_bytes, swizzle);
}

void tensor_map_encode(const Variant *variant, const Pb__Kernel__Arg *arg, const Buffer *buffer,
                       CUtensorMap *map)
{
    static const cuuint32_t EVERY_ELEMENT[TENSOR_MAP_MAX_DIMS] = {1, 1, 1, 1, 1};
    Trial *trial = variant->trial;
    if (gpu_info()->card_arch < FIRST_TMA_ARCH)
        trial_unsupported(trial, "a tensor map needs sm_%d or newer", FIRST_TMA_ARCH);
    Tiling tiling = evaluate_tiling(variant, arg, buffer->format.bytes);
    check_reach(trial, arg, &tiling, buffer);
    check_limits(trial, arg, &tiling);
    if (!trial_ok(trial))
        return;
    void *address = GSIZE_TO_POINTER(buffer->address); /* NOLINT(performance-no-int-to-ptr) */
    CUresult result = driver.cuTensorMapEncodeTiled(
        map, data_type(buffer->format), arg->tensor_map->n_dims, address, tiling.dims,
        tiling.strides + 1, tiling.box, EVERY_ELEMENT, CU_TENSOR_MAP_INTERLEAVE_NONE,
        tiling.swizzle, tiling.l2_promotion, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    if (result == CUDA_ERROR_INVALID_VALUE)
        trial_unsupported(trial, "%s: the driver refuses this tensor map; its box may be too large",
                          arg->name);
    else
        driver_check_trial(trial, result, "cuTensorMapEncodeTiled");
}
