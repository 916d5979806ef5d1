#include "tests/stand_in/world.h"

const char *context_on;
int points_begun;

static GKeyFile *load(void)
{
    GKeyFile *world = g_key_file_new();
    g_autoptr(GError) error = NULL;
    if (!g_key_file_load_from_file(world, g_getenv("STAND_IN_WORLD"), G_KEY_FILE_NONE, &error))
        g_error("%s", error->message);
    return world;
}

const char *world_device(int index)
{
    g_autoptr(GKeyFile) world = load();
    gsize count;
    g_auto(GStrv) groups = g_key_file_get_groups(world, &count);
    /* The driver's group is the first. */
    return (gsize)index + 1 < count ? g_intern_string(groups[index + 1]) : NULL;
}

const char *world_text(const char *group, const char *key)
{
    g_autoptr(GKeyFile) world = load();
    g_autofree char *text = g_key_file_get_string(world, group, key, NULL);
    return g_intern_string(text);
}

int world_number(const char *group, const char *key)
{
    g_autoptr(GKeyFile) world = load();
    return g_key_file_get_integer(world, group, key, NULL);
}

gboolean world_lists(const char *group, const char *key, const char *item)
{
    const char *text = world_text(group, key);
    g_auto(GStrv) items = g_strsplit(text ? text : "", " ", -1);
    return g_strv_contains((const char *const *)items, item);
}

const char *world_slice(const char *card, int index)
{
    const char *device;
    for (int i = 0; (device = world_device(i)); i++)
        if (world_text(device, "card") == card && index-- == 0)
            break;
    return device;
}
