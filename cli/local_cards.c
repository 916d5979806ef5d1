#include "cli/local_cards.h"

#include "cli/local_task.h"
#include "record/memory_source.h"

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
                       device_pci(device),
                       plate->serial,
                       plate->has_index ? (gint64)plate->index : -1,
                       G_MAXINT64};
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

CardDirectory local_cards_directory(const Executor *executor)
{
    return (CardDirectory){list_cards, (gpointer)executor, executor_options(executor)->host};
}

/* Of the tasks that have not ended, the first was running, and so were those beside it. */
static gboolean was_running(const GArray *tasks, const LocalTaskState *task)
{
    const LocalTaskState *first = &g_array_index(tasks, LocalTaskState, 0);
    while (first->has_ended)
        first++;
    return first == task || (!task->is_exclusive && g_str_equal(first->benchmark, task->benchmark));
}

/* A FleetCard's obstacle, from the first task on the card that came to nothing. */
static const char *find_obstacle(const GArray *tasks, const Pb__Device *card, char **reason)
{
    for (guint i = 0; i < tasks->len; i++) {
        const LocalTaskState *task = &g_array_index(tasks, LocalTaskState, i);
        if (task->device != card && task->device->kind != ON_HOST)
            continue;
        if (!task->has_ended) {
            gboolean hung = was_running(tasks, task);
            *reason = g_strdup_printf(hung ? "%s did not end within the time limit"
                                           : "the time ran out before %s",
                                      task->benchmark);
            return hung ? "hung" : "unfinished";
        }
        /* A task that failed has left a result which says so. */
        if (task->outcome == TASK_FINISHED || task->outcome == TASK_FAILED || task->device != card)
            continue;
        *reason = g_strdup(task->reason);
        if (task->outcome == TASK_OCCUPIED)
            return "busy";
        return task->outcome == TASK_DEVICE_FAULT ? "unusable" : "unfinished";
    }
    return "measured";
}

void local_cards_expect(const Executor *executor, const Selector *selector, const GArray *tasks,
                        ObservationSource *figures)
{
    const Pb__Inventory *inventory = executor_inventory(executor);
    for (gsize i = 0; i < inventory->n_devices; i++) {
        const Pb__Device *device = inventory->devices[i];
        KnownCard card = local_card(executor, device);
        if (device->kind != ON_GPU || !selector_matches(selector, device, card.host))
            continue;
        g_autofree char *reason = NULL;
        const char *obstacle = find_obstacle(tasks, device, &reason);
        memory_source_expect(figures, (FleetCard){card.device, device->model, card.host, card.pci,
                                                  obstacle, reason, card.serial, card.index});
    }
}
