#include "analysis/compare/missing.h"

#include "base/text_set.h"

/* A card that had stopped this long before the others of its host was taken out earlier. */
static const gint64 TAKEN_OUT_US = G_TIME_SPAN_DAY;

GHashTable *missing_find_lost_cards(ObservationSource *source, const Selection *selection,
                                    GError **error)
{
    g_autoptr(GArray) fleet = g_array_new(FALSE, FALSE, sizeof(FleetCard));
    if (selection->grouping.traits & OF_WHOLE_HOSTS &&
        selection->filter->period.until_us == NO_END &&
        !source->methods->read_fleet(source, selection->filter, fleet, error))
        return NULL;
    GHashTable *lost = text_set_new();
    for (guint i = 0; i < fleet->len; i++) {
        FleetCard card = g_array_index(fleet, FleetCard, i);
        gboolean is_lost =
            g_strcmp0(card.obstacle, "missing") == 0 || g_strcmp0(card.obstacle, "offline") == 0;
        if (is_lost || g_strcmp0(card.obstacle, "replaced") == 0)
            g_hash_table_insert(lost, (gpointer)card.device, GINT_TO_POINTER(is_lost));
    }
    return lost;
}

static const Observation *newest_of(const DeviceSeries *device)
{
    return device->runs > 0 ? device->figures[0] : device->gap;
}

static void add_card(GHashTable *cards, const Observation *observation)
{
    g_hash_table_insert(cards, (gpointer)observation->run->device, (gpointer)observation->run);
}

/* For each host that the group has too, the time of its last figure in the baseline. */
static GHashTable *find_shared_hosts(const DeviceList *baseline, const DeviceList *devices)
{
    GHashTable *hosts = g_hash_table_new(NULL, NULL);
    for (gsize i = 0; i < devices->len; i++)
        if (newest_of(device_at(devices, i))->run->host)
            g_hash_table_insert(hosts, (gpointer)newest_of(device_at(devices, i))->run->host, NULL);
    for (gsize i = 0; i < baseline->len; i++) {
        const Observation *newest = newest_of(device_at(baseline, i));
        gpointer last_us;
        if (g_hash_table_lookup_extended(hosts, newest->run->host, NULL, &last_us) &&
            newest->time_us > (gint64)GPOINTER_TO_SIZE(last_us))
            g_hash_table_insert(hosts, (gpointer)newest->run->host,
                                GSIZE_TO_POINTER(newest->time_us));
    }
    return hosts;
}

/* A rollout may not be over, but a host that has had it should have kept all its cards. */
static void add_vanished(GHashTable *missing, GHashTable *lost_cards, const DeviceList *absent,
                         const DeviceList *baseline, const DeviceList *devices)
{
    g_autoptr(GHashTable) hosts = find_shared_hosts(baseline, devices);
    for (gsize i = 0; i < absent->len; i++) {
        const Observation *newest = newest_of(device_at(absent, i));
        gint64 last_us = (gint64)GPOINTER_TO_SIZE(g_hash_table_lookup(hosts, newest->run->host));
        gpointer is_lost;
        if (!g_hash_table_lookup_extended(lost_cards, newest->run->device, NULL, &is_lost))
            is_lost = GINT_TO_POINTER(last_us && newest->time_us >= last_us - TAKEN_OUT_US);
        if (is_lost)
            add_card(missing, newest);
    }
}

GHashTable *missing_find(const Grouping *grouping, GHashTable *lost_cards,
                         const DeviceList *baseline, const DeviceList *devices)
{
    GHashTable *missing = text_set_new();
    g_autoptr(DeviceList) absent = g_ptr_array_new();
    gsize count = devices ? devices->len : 0;
    for (gsize i = 0; i < count; i++)
        if (device_is_missing(device_at(devices, i)))
            add_card(missing, device_at(devices, i)->gap);
    for (gsize i = 0, j = 0; i < baseline->len; i++) {
        const char *uuid = device_at(baseline, i)->device;
        while (j < count && g_strcmp0(device_at(devices, j)->device, uuid) < 0)
            j++;
        if (j == count || device_at(devices, j)->device != uuid)
            g_ptr_array_add(absent, baseline->pdata[i]);
        else if (device_at(devices, j)->runs == 0 && !(grouping->traits & OWN_BENCHMARKS))
            add_card(missing, device_at(devices, j)->gap); /* it could do this before */
    }

    /* A job or file with none of the baseline's cards is about other cards. */
    if (grouping->traits & COMPLETE && (!grouping->dimension || absent->len < baseline->len))
        for (gsize i = 0; i < absent->len; i++)
            add_card(missing, newest_of(device_at(absent, i)));
    else if (grouping->traits & OF_WHOLE_HOSTS && devices && absent->len > 0)
        add_vanished(missing, lost_cards, absent, baseline, devices);
    return missing;
}
