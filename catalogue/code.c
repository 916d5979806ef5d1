#include "catalogue/code.h"

#include "base/fields.h"
#include "base/wire.h"

char *code_id(const Pb__Code *code)
{
    Pb__Code without_log = *code;
    without_log.n_log = 0;
    return wire_hash(&without_log.base);
}

const char *code_id_of(const Pb__Result *result)
{
    return field_string(fields_find(FIELDS_OF(result, facts), CODE_FACT));
}
