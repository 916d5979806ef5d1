#include "tests/stand_in/user_kernels.h"

#include "kernels/user/buffer_job.h"
#include "tests/stand_in/world.h"

#include <stdio.h>

enum { SUCCESS = 0, MOST_BLOCKS_A_CLUSTER = 4 };

/* As in cuda.h. */
typedef struct {
    int id, padding;
    unsigned value[16];
} LaunchAttribute;

typedef struct {
    unsigned grid[3], block[3], shared_bytes;
    void *stream;
    const LaunchAttribute *attributes;
    unsigned n_attributes;
} LaunchConfig;

/* Frees the line. */
static void note(char *line)
{
    FILE *file = fopen(world_text(DRIVER, "launches"), "a");
    if (file) {
        fputs(line, file);
        fclose(file);
    }
    g_free(line);
}

static void run_helper(const char *kernel, BufferJob *job)
{
    const Buffer *buffer = &job->buffer;
    for (uint64_t i = 0; i < buffer->count; i++) {
        gboolean found = FALSE;
        if (g_str_equal(kernel, "fill"))
            buffer_store(buffer, i, buffer_filling(buffer, &job->formula, i));
        else if (g_str_equal(kernel, "find_changes"))
            found = buffer_load(buffer, i) != buffer_filling(buffer, &job->formula, i);
        else
            found = buffer_differs(buffer, &job->expected, job->tolerance, i);
        if (found && job->mismatches.count++ == 0)
            job->mismatches.first = ~i;
    }
}

static void run_kernel(const char *kernel, void **arguments, int noted_bytes)
{
    g_autoptr(GString) first = g_string_new(NULL);
    for (int i = 0; i < noted_bytes; i++)
        g_string_append_printf(first, "%02x", ((const guint8 *)arguments[0])[i]);
    note(g_strdup_printf("%s %s\n", kernel, first->str));
    float factor = strstr(kernel, "twice") ? 2.0F : strstr(kernel, "thrice") ? 3.0F : 0.0F;
    for (int i = 0; factor > 0 && i < *(int *)arguments[2]; i++)
        (*(float **)arguments[0])[i] = factor * (*(float **)arguments[1])[i];
}

gboolean play_user_kernel(const char *kernel, void **arguments)
{
    static const char *const HELPERS[] = {"fill", "find_changes", "find_differences", NULL};
    gboolean is_helper = g_strv_contains(HELPERS, kernel);
    if (!is_helper && !g_str_has_prefix(kernel, "_Z"))
        return FALSE;
    int plays = world_number(context_on, "plays");
    if (plays && is_helper)
        run_helper(kernel, *(BufferJob **)arguments[0]);
    else if (plays)
        run_kernel(kernel, arguments, plays);
    else if (g_str_equal(kernel, "find_changes"))
        (*(BufferJob **)arguments[0])->mismatches.count = world_number(context_on, "changes");
    return TRUE;
}

int cuLaunchKernelEx(const LaunchConfig *config, const char *kernel, void **arguments, void *extra)
{
    enum { COOPERATIVE = 2 };
    for (unsigned i = 0; i < config->n_attributes; i++) {
        const unsigned *value = config->attributes[i].value;
        if (config->attributes[i].id == COOPERATIVE)
            note(g_strdup_printf("cooperative %u\n", config->grid[0]));
        else
            note(g_strdup_printf("cluster %ux%ux%u of %u\n", value[0], value[1], value[2],
                                 config->grid[0]));
    }
    play_user_kernel(kernel, arguments);
    return SUCCESS;
}

int cuOccupancyMaxActiveClusters(int *clusters, const char *kernel, const LaunchConfig *config)
{
    const unsigned *sides = config->attributes->value;
    *clusters = (int)(MOST_BLOCKS_A_CLUSTER / (sides[0] * sides[1] * sides[2]));
    return SUCCESS;
}

/* The map is a text that says what was asked for. */
int cuTensorMapEncodeTiled(char *map, int type, unsigned rank, void *address, const guint64 *dims,
                           const guint64 *strides, const unsigned *box, const unsigned *steps,
                           int interleave, int swizzle, int l2_promotion, int fill)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "type %d swizzle %d l2 %d", type, swizzle, l2_promotion);
    for (unsigned i = 0; i < rank; i++)
        g_string_append_printf(text, "; %u of %zu by %zu", box[i], (gsize)dims[i],
                               i ? (gsize)strides[i - 1] : 0);
    g_strlcpy(map, text->str, 128);
    return SUCCESS;
}
