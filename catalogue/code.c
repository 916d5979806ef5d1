#include "catalogue/code.h"

#include "base/fields.h"
#include "base/wire.h"

char *code_id(const Pb__Code *code)
{
    Pb__Code without_log = *code;
    without_log.n_log = 0;
    g_autoptr(GBytes) packed = wire_pack(&without_log.base);
    return g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, packed);
}

const char *code_id_of(const Pb__Result *result)
{
    return field_string(fields_find(FIELDS_OF(result, facts), CODE_FACT));
}
