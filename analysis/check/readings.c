/* The limits follow NVIDIA's, as DCGM and the catalogue of Xids give them. */
#include "analysis/check/readings.h"

#include <math.h>

typedef struct {
    const char *reading;
    double at_least;
    Reason reason;
    const char *meaning;
} Rule;

static const Rule STATES[] = {
    {"row_remap_failed",
     1,
     {CARD_FAIL, CAUSE_MEMORY, ACTION_RETURN},
     "a bad row of memory could not be replaced; return the card"},
    {"row_remap_pending",
     1,
     {CARD_FAIL, CAUSE_MEMORY, ACTION_RESET},
     "a bad row of memory is in use until the card is reset"},
    {"page_retirement_pending",
     1,
     {CARD_FAIL, CAUSE_MEMORY, ACTION_RESET},
     "a bad page of memory is in use until the card is reset"},
    {"ecc_uncorrected",
     1,
     {CARD_FAIL, CAUSE_MEMORY, ACTION_RESET},
     "ECC could not correct an error in memory; reset the card"},
    {"rows_remapped_uncorrected",
     8,
     {CARD_WARN, CAUSE_MEMORY, ACTION_WATCH},
     "a bank of memory may run out of spare rows"},
};

static const Rule RISES[] = {
    {"hardware_thermal_us", 1, {CARD_FAIL, CAUSE_HEAT, ACTION_COOLING}, "the card overheated"},
    {"power_brake_us",
     1,
     {CARD_FAIL, CAUSE_POWER, ACTION_POWER},
     "the power supply slowed the card"},
    {"software_thermal_us", 1, {CARD_WARN, CAUSE_HEAT, ACTION_COOLING}, "the card ran hot"},
    {"ecc_corrected", 1, {CARD_WARN, CAUSE_MEMORY, ACTION_WATCH}, "ECC corrected errors in memory"},
    {"pcie_replays", 32, {CARD_WARN, CAUSE_PCIE, ACTION_RESEAT}, "the PCIe link loses packets"},
    {"pcie_replay_rollovers",
     1,
     {CARD_WARN, CAUSE_PCIE, ACTION_RESEAT},
     "the PCIe link had to train again"},
    {"nvlink_replays", 1, {CARD_WARN, CAUSE_NVLINK, ACTION_WATCH}, "an NVLink loses packets"},
    {"nvlink_crc_errors", 1, {CARD_WARN, CAUSE_NVLINK, ACTION_WATCH}, "an NVLink loses packets"},
    {"nvlink_recoveries",
     1,
     {CARD_WARN, CAUSE_NVLINK, ACTION_WATCH},
     "an NVLink had to train again"},
};

enum { MOST_RETIRED_PAGES = 62 };

/* Any other Xid fails the card. */
static const struct {
    gint64 number;
    Reason reason;
    const char *meaning;
} XIDS[] = {
    /* A program's own faults, and the cleaning up after them. */
    {13, {CARD_PASS}},
    {31, {CARD_PASS}},
    {43, {CARD_PASS}},
    {45, {CARD_PASS}},
    {68, {CARD_PASS}},
    {63, {CARD_WARN, CAUSE_MEMORY, ACTION_RESET}, "a row of memory is to be replaced"},
    {92, {CARD_WARN, CAUSE_MEMORY, ACTION_WATCH}, "ECC corrected many errors in memory"},
    {109, {CARD_WARN, CAUSE_XID, ACTION_WATCH}, "a context did not yield in time"},
    {48, {CARD_FAIL, CAUSE_MEMORY, ACTION_RESET}, "a double-bit error in memory; reset the card"},
    {64,
     {CARD_FAIL, CAUSE_MEMORY, ACTION_RETURN},
     "a bad row of memory could not be replaced; return the card"},
    {74, {CARD_FAIL, CAUSE_NVLINK, ACTION_RESET}, "an NVLink error"},
    {79, {CARD_FAIL, CAUSE_PCIE, ACTION_REBOOT}, "the card fell off the bus; restart the host"},
    {94,
     {CARD_FAIL, CAUSE_MEMORY, ACTION_RESET},
     "an error in memory was contained; reset the card"},
    {95,
     {CARD_FAIL, CAUSE_MEMORY, ACTION_RESET},
     "an error in memory was not contained; reset the card"},
};

static const Pb__Field *last_reading(const Card *card, const char *name)
{
    const Pb__Field *at_end = fields_find(card->end, name);
    return at_end ? at_end : fields_find(card->start, name);
}

static double last_count(const Card *card, const char *name)
{
    return field_number(last_reading(card, name));
}

static void judge_links(const Card *card, const Run *run, Fields usual, GArray *reasons)
{
    double lanes = field_number(fields_find(run->properties, "pcie_lanes"));
    const Pb__Field *of_slot = fields_find(run->properties, "pcie_max_lanes");
    double most_lanes = field_number(of_slot ? of_slot : fields_find(usual, "pcie_lanes"));
    if (lanes < most_lanes)
        reasons_add(reasons, (Reason){CARD_FAIL, CAUSE_PCIE, ACTION_RESEAT},
                    "PCIe has %g of its %g lanes; reseat the card", lanes, most_lanes);
    double links = last_count(card, "nvlinks_active");
    double usual_links = field_number(fields_find(usual, "nvlinks_active"));
    if (links < usual_links)
        reasons_add(reasons, (Reason){CARD_FAIL, CAUSE_NVLINK, ACTION_RESET},
                    "%g of %g NVLinks are up", links, usual_links);
}

void judge_state(const Card *card, const Run *run, Fields usual, GArray *reasons)
{
    for (const Rule *rule = STATES; rule < STATES + G_N_ELEMENTS(STATES); rule++)
        if (last_count(card, rule->reading) >= rule->at_least)
            reasons_add(reasons, rule->reason, "%s is %.0f: %s", rule->reading,
                        last_count(card, rule->reading), rule->meaning);
    double retired = fmax(last_count(card, "pages_retired_corrected"), 0) +
                     fmax(last_count(card, "pages_retired_uncorrected"), 0);
    if (retired > MOST_RETIRED_PAGES)
        reasons_add(reasons, (Reason){CARD_FAIL, CAUSE_MEMORY, ACTION_RETURN},
                    "%.0f pages of memory are retired; return the card", retired);
    const char *action = field_string(last_reading(card, "recovery_action"));
    NextAction next = g_strcmp0(action, "reboot") == 0 ? ACTION_REBOOT : ACTION_RESET;
    if (action && !g_str_equal(action, "none"))
        reasons_add(reasons, (Reason){CARD_FAIL, CAUSE_RECOVERY, next},
                    "the driver asks for recovery: %s", action);
    judge_links(card, run, usual, reasons);
}

static void judge_xid(gint64 number, gboolean ran_users_code, GArray *reasons)
{
    /* The driver's watchdogs, which end a kernel that runs for too long. */
    if (ran_users_code && (number == 8 || number == 109))
        return;
    gsize i = 0;
    while (i < G_N_ELEMENTS(XIDS) && XIDS[i].number != number)
        i++;
    if (i == G_N_ELEMENTS(XIDS))
        reasons_add(reasons, (Reason){CARD_FAIL, CAUSE_XID, ACTION_RESET},
                    "Xid %" G_GINT64_FORMAT " during a run", number);
    else if (XIDS[i].reason.status != CARD_PASS)
        reasons_add(reasons, XIDS[i].reason, "Xid %" G_GINT64_FORMAT ": %s", number,
                    XIDS[i].meaning);
}

void judge_events(const Card *card, gboolean ran_users_code, GArray *reasons)
{
    for (const Rule *rule = RISES; rule < RISES + G_N_ELEMENTS(RISES); rule++) {
        double rise = field_number(fields_find(card->end, rule->reading)) -
                      field_number(fields_find(card->start, rule->reading));
        if (rise >= rule->at_least)
            reasons_add(reasons, rule->reason, "%s rose by %.0f during a run: %s", rule->reading,
                        rise, rule->meaning);
    }
    const Pb__Field *xids = fields_find(card->end, "xids");
    g_autofree char *text = xids ? field_format(xids) : g_strdup("");
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    gint64 number;
    for (GStrv word = words; *word; word++)
        if (g_ascii_string_to_signed(*word, 10, 1, G_MAXINT32, &number, NULL))
            judge_xid(number, ran_users_code, reasons);
}
