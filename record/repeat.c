#include "record/repeat.h"

#include "base/error.h"
#include "base/units.h"

gboolean repeat_check(const Repeat *repeat, gint64 *differing, GError **error)
{
    double value = repeat->value, first = repeat->first_value;
    /* Spreadsheets and files of version 1 keep only 15 digits. */
    if (value == first || value == round_to_15_digits(first) || round_to_15_digits(value) == first)
        return TRUE;
    if (repeat->is_later_copy) {
        ++*differing;
        return TRUE;
    }
    g_autofree char *value_text = double_format(value);
    g_autofree char *first_text = double_format(first);
    return fail(error, ERROR_INPUT,
                "%s of %s is %s here, but %s has %s for the same point, device and time; each "
                "measurement needs a time of its own",
                repeat->metric, repeat->benchmark, value_text, repeat->first_place, first_text);
}
