/* What people call a card, and the way from such a name to its UUID. */
#pragma once

#include "base/arguments.h"
#include "base/fields.h"

/* "gpu101 GPU 3". Where the host is NULL or the index negative, the UUID stands in. */
char *card_name(const char *host, gint64 index, const char *device);
/* "gpu101:0000:18:00.0", or NULL if either is. */
char *slot_name(const char *host, const char *pci);

/* "0000:18:00.0", or NULL if it has no address. */
const char *device_pci(const Pb__Device *device);

/* A device, where it was last seen. */
typedef struct {
    const char *device;
    const char *host, *pci, *serial; /* NULL if unknown */
    gint64 index;                    /* negative if unknown */
    gint64 seen_us;                  /* G_MAXINT64 for one that is there now */
} KnownCard;

/* Appends KnownCards: all that the name may mean, and any others. */
typedef struct {
    gboolean (*list)(const char *name, GArray *cards, gpointer data, GError **error);
    gpointer data;
    const char *own_host; /* where an index alone names a card; may be NULL */
} CardDirectory;

/* Takes the values of the filter `device` or `slot`. It gives UUIDs in the place of serials, starts
 * of UUIDs and names such as gpu101:3, and slots as slot_name() writes them. A pattern, or a name
 * that no card has, stays as it is. It fails for one that could mean several cards. */
GStrv card_names_resolve(const CardDirectory *directory, const char *filter,
                         const char *const *names, GError **error);
/* The same for each argument that names devices or slots, in place. */
gboolean card_names_resolve_arguments(const CardDirectory *directory, Arguments *arguments,
                                      GError **error);
