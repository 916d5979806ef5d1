#include "kernels/user/variant.h"

enum { AXES = 3, FIRST_CLUSTER_ARCH = 90 };

/* Along y and z, on every card. */
static const guint LARGEST_BLOCK[] = {1024, 64}, LARGEST_GRID[] = {G_MAXUINT16, G_MAXUINT16};

Variant variant_of_point(Trial *trial, const Pb__Kernel *definition)
{
    Variant variant = {trial, definition, names_new()};
    for (gsize i = 0; i < definition->n_params; i++) {
        const char *name = definition->params[i]->name, *value = trial_param_text(trial, name);
        if (value)
            names_set(variant.names, name, value);
    }
    return variant;
}

void variant_clear(Variant *variant)
{
    if (variant->module)
        driver.cuModuleUnload(variant->module);
    g_clear_pointer(&variant->names, g_hash_table_unref);
}

double variant_evaluate(const Variant *variant, const char *what, const char *formula)
{
    g_autoptr(GError) error = NULL;
    double value = 0;
    if (!formula_evaluate(formula, variant->names, &value, &error))
        trial_fail(variant->trial, "%s: %s", what, error->message);
    else if (!isfinite(value))
        trial_fail(variant->trial, "%s: '%s' is not finite", what, formula);
    return trial_ok(variant->trial) ? value : 0;
}

gint64 variant_evaluate_whole(const Variant *variant, const char *what, const char *formula,
                              double least, double most)
{
    double value = variant_evaluate(variant, what, formula);
    if (value != round(value))
        trial_fail(variant->trial, "%s: '%s' comes to %.15g; round it with ceil() or floor()", what,
                   formula, value);
    if (value < least || value > most)
        trial_fail(variant->trial, "%s: '%s' comes to %.15g, outside of %.0f to %.0f", what,
                   formula, value, least, most);
    return (gint64)(trial_ok(variant->trial) ? value : least);
}

/* Returns their product, which later formulas can use by the name `what`. */
static guint evaluate_sides(const Variant *variant, const char *what, char **formulas, gsize count,
                            const guint *largest, guint *sides)
{
    double product = 1;
    for (gsize i = 0; i < AXES; i++) {
        gint64 side =
            i < count ? variant_evaluate_whole(variant, what, formulas[i], 1, LARGEST_EXACT) : 1;
        if (i > 0 && side > largest[i - 1])
            trial_unsupported(variant->trial, "a %s's %c may be %u at most, not %" G_GINT64_FORMAT,
                              what, "xyz"[i], largest[i - 1], side);
        sides[i] = MIN(side, G_MAXINT);
        product *= (double)side;
    }
    if (product > G_MAXINT)
        trial_unsupported(variant->trial, "a %s of %.0f is too large", what, product);
    names_offer(variant->names, what, product);
    return (guint)MIN(product, G_MAXINT);
}

static void shape_block(Variant *variant, const char *symbol)
{
    const Pb__Kernel *definition = variant->definition;
    guint sides[AXES];
    GpuShape shape = {.threads = evaluate_sides(variant, "block", definition->block,
                                                definition->n_block, LARGEST_BLOCK, sides),
                      .cooperative = definition->cooperative};
    memcpy(shape.block_yz, sides + 1, sizeof shape.block_yz);
    if (definition->n_cluster > 0)
        evaluate_sides(variant, "cluster", definition->cluster, definition->n_cluster, LARGEST_GRID,
                       shape.cluster);
    if (definition->shared)
        shape.shared_bytes =
            variant_evaluate_whole(variant, "shared", definition->shared, 0, G_MAXINT);
    variant->kernel = launch_prepare(variant->trial, variant->module, symbol, shape);
    gpu_require_resident(variant->trial, &variant->kernel, 1);
    names_offer(variant->names, "resident", variant->kernel.max_resident_blocks);
}

/* A kernel with __cluster_dims__ gets those, whether or not the spec repeats them. */
static void settle_cluster(Variant *variant, guint *sides)
{
    guint required[AXES] = {0};
    if (gpu_info()->card_arch < FIRST_CLUSTER_ARCH) {
        if (sides[0] * sides[1] * sides[2] > 1)
            trial_unsupported(variant->trial, "a cluster needs sm_%d or newer", FIRST_CLUSTER_ARCH);
        memset(sides, 0, sizeof required);
        return;
    }
    if (trial_ok(variant->trial))
        launch_required_cluster(&variant->kernel, required);
    if (!sides[0])
        memcpy(sides, required, sizeof required);
    else if (required[0] && memcmp(sides, required, sizeof required) != 0)
        trial_unsupported(variant->trial, "the kernel has __cluster_dims__(%u, %u, %u)",
                          required[0], required[1], required[2]);
}

/* Returns how many blocks the card holds at once. */
static guint shape_cluster(Variant *variant)
{
    guint *sides = variant->kernel.shape.cluster;
    settle_cluster(variant, sides);
    guint blocks = MAX(sides[0] * sides[1] * sides[2], 1);
    guint clusters = sides[0] ? launch_resident_clusters(variant->trial, &variant->kernel)
                              : variant->kernel.max_resident_blocks * gpu_info()->sm_count;
    if (clusters == 0)
        trial_unsupported(variant->trial, "the card cannot hold a cluster of %u such blocks",
                          blocks);
    if (variant->definition->n_cluster > 0)
        names_offer(variant->names, "clusters", clusters);
    return clusters * blocks;
}

static void shape_grid(Variant *variant, guint blocks_at_once)
{
    const Pb__Kernel *definition = variant->definition;
    GpuShape *shape = &variant->kernel.shape;
    guint sides[AXES];
    shape->blocks =
        evaluate_sides(variant, "grid", definition->grid, definition->n_grid, LARGEST_GRID, sides);
    memcpy(shape->grid_yz, sides + 1, sizeof shape->grid_yz);
    for (gsize i = 0; i < AXES; i++)
        if (shape->cluster[i] && sides[i] % shape->cluster[i])
            trial_unsupported(variant->trial,
                              "the grid's %c of %u is no multiple of the cluster's %u", "xyz"[i],
                              sides[i], shape -> cluster[i]);
    if (shape->cooperative && shape->blocks > blocks_at_once)
        trial_unsupported(variant->trial,
                          "a cooperative launch needs all its %u blocks on the card at once, and "
                          "there is room for %u",
                          shape->blocks, blocks_at_once);
}

void variant_shape(Variant *variant, const Pb__Compiled *code)
{
    Trial *trial = variant->trial;
    if (code->status == PB__COMPILED__STATUS__UNSUPPORTED)
        trial_unsupported(trial, "%s", code->reason);
    else if (!code->has_cubin || !code->symbol)
        trial_fail(trial, "%s", code->reason);
    if (!CUDA_IN(trial, cuModuleLoadData, &variant->module, code->cubin.data))
        return;
    names_offer(variant->names, "sms", gpu_info()->sm_count);
    names_offer(variant->names, "l2", (double)gpu_info()->l2_bytes);
    shape_block(variant, code->symbol);
    shape_grid(variant, shape_cluster(variant));
}

void variant_run_once(const Variant *variant)
{
    launch_if_it_fits(variant->trial, &variant->kernel);
    driver_check_trial(variant->trial, driver.cuStreamSynchronize(NULL), "the kernel");
}
