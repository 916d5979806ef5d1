#include "cli/local_cards.h"

#include "base/fields.h"

static const Pb__Nameplate *find_nameplate(const Executor *executor, const Pb__Device *device)
{
    static const Pb__Nameplate BLANK = PB__NAMEPLATE__INIT;
    const Pb__Inventory *inventory = executor_inventory(executor);
    for (gsize i = 0; i < inventory->n_nameplates; i++)
        if (g_str_equal(inventory->nameplates[i]->uuid, device->uuid))
            return inventory->nameplates[i];
    return &BLANK;
}

static KnownCard local_card(const Executor *executor, const Pb__Device *device)
{
    const Pb__Nameplate *plate = find_nameplate(executor, device);
    return (KnownCard){device->uuid,
                       executor_options(executor)->host,
                       field_string(fields_find(FIELDS_OF(device, properties), "pci")),
                       plate->serial,
                       plate->has_index ? (gint64)plate->index : -1,
                       G_MAXINT64};
}

gint64 local_card_index(const Executor *executor, const Pb__Device *device)
{
    return local_card(executor, device).index;
}

static gboolean list_cards(const char *name G_GNUC_UNUSED, GArray *cards, gpointer executor,
                           GError **error G_GNUC_UNUSED)
{
    const Pb__Inventory *inventory = executor_inventory(executor);
    for (gsize i = 0; i < inventory->n_devices; i++) {
        KnownCard card = local_card(executor, inventory->devices[i]);
        g_array_append_val(cards, card);
    }
    return TRUE;
}

gboolean local_cards_resolve(const Executor *executor, Selector *selector, GError **error)
{
    CardDirectory directory = {list_cards, (gpointer)executor, executor_options(executor)->host};
    return selector_resolve_names(selector, &directory, error);
}
