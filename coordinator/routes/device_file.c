/* GET /api/v1/device: all that the farm knows of one card. */
#include "base/error.h"
#include "coordinator/routes/replies.h"

static const struct {
    const char *key, *query;
} LISTS[] = {
    {"stays", "list_card_stays"},
    {"slot_cards", "list_slot_history"},
    {"readings", "list_card_readings"},
    {"events", "list_card_events"},
};

static json_t *find_card(const Call *call, GError **error)
{
    const char *const *devices = argument_values(call->arguments, "device");
    if (!devices[0] || devices[1]) {
        fail(error, ERROR_INPUT, "name one device%s%s", devices[0] ? ", such as " : "",
             devices[0] ? devices[0] : "");
        return NULL;
    }
    json_t *card = db_row_as_json(call->db, "find_card", DB_ARGS(devices[0]), error);
    if (!json_is_null(card))
        return card;
    fail(error, ERROR_NOT_FOUND,
         "the farm knows no device '%.80s'; give HOST:INDEX, a serial, or a UUID or its start",
         devices[0]);
    return NULL;
}

json_t *handle_device_file(const Call *call, GError **error)
{
    g_autoptr(json_t) card = find_card(call, error);
    g_autoptr(json_t) health = card ? reply_question(call, answer_device_health, error) : NULL;
    if (!health)
        return NULL;
    g_autoptr(json_t) reply = json_pack("{s:O, s:O}", "card", card, "health", health);
    for (gsize i = 0; i < G_N_ELEMENTS(LISTS); i++) {
        json_t *rows =
            db_rows_as_json(call->db, LISTS[i].query, DB_ARGS(json_text_at(card, "device")), error);
        if (!rows)
            return NULL;
        json_put(reply, LISTS[i].key, rows);
    }
    return g_steal_pointer(&reply);
}
