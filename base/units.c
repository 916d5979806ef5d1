#include "base/units.h"

#include "base/error.h"

#include <math.h>
#include <string.h>
#include <time.h>

static const struct {
    const char *suffix;
    gint64 size;
} BYTE_UNITS[] = {{"TiB", 1024 * GiB}, {"GiB", GiB}, {"MiB", MiB}, {"KiB", KiB}, {"B", 1}};

static const double LARGEST_EXACT_INTEGER = 0x1p53;
static const double LONGEST_DURATION_S = 3650 * 86400.0;

static gboolean parse_byte_unit(const char *text, const char *suffix, gint64 *size, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(BYTE_UNITS); i++) {
        const char *known = BYTE_UNITS[i].suffix;
        if (g_ascii_strcasecmp(suffix, known) == 0) {
            *size = BYTE_UNITS[i].size;
            return TRUE;
        }
        gboolean short_form = !suffix[1] || g_ascii_strcasecmp(suffix + 1, "B") == 0;
        if (g_ascii_toupper(suffix[0]) == known[0] && short_form)
            return fail(error, ERROR_INPUT,
                        "'%.80s' could count in thousands or in 1024s; write the unit as %s", text,
                        known);
    }
    return fail(error, ERROR_INPUT, "'%.80s' has the wrong unit; sizes take B, KiB, MiB or GiB",
                text);
}

gboolean integer_parse(const char *text, gint64 min, gint64 max, gint64 *value, GError **error)
{
    if (g_ascii_string_to_signed(text, 10, min, max, value, NULL))
        return TRUE;
    return fail(error, ERROR_INPUT,
                "'%.80s' should be a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
                text, min, max);
}

gboolean quantity_parse(const char *text, Unit unit, gint64 *value, GError **error)
{
    const char *digits = text + (*text == '-');
    if (!g_ascii_isdigit(*digits))
        return fail(error, ERROR_INPUT, "'%.80s' is not a number", text);
    if (digits[0] == '0' && g_ascii_isdigit(digits[1]))
        return fail(error, ERROR_INPUT,
                    "'%.80s' starts with a zero; write numbers without padding, and without "
                    "commas between thousands",
                    text);
    char *suffix;
    double number = g_ascii_strtod(text, &suffix);
    suffix += strspn(suffix, " ");

    gint64 scale = 1;
    if (*suffix && unit == UNIT_COUNT)
        return fail(error, ERROR_INPUT, "'%.80s' should be a plain count, with no unit", text);
    if (*suffix && !parse_byte_unit(text, suffix, &scale, error))
        return FALSE;
    number *= (double)scale;
    if (fabs(number) > LARGEST_EXACT_INTEGER)
        return fail(error, ERROR_INPUT, "'%.80s' is too large", text);
    if (scale == 1 && number != round(number))
        return fail(error, ERROR_INPUT, "'%.80s' is not a whole number", text);
    *value = llround(number);
    return TRUE;
}

char *quantity_format(gint64 value, Unit unit)
{
    for (gsize i = 0; unit == UNIT_BYTES && i < G_N_ELEMENTS(BYTE_UNITS); i++) {
        gint64 size = BYTE_UNITS[i].size;
        gboolean whole_quarters = value % MAX(size / 4, 1) == 0;
        if (value >= size && whole_quarters)
            return g_strdup_printf("%.15g%s", (double)value / (double)size, BYTE_UNITS[i].suffix);
    }
    return g_strdup_printf("%" G_GINT64_FORMAT, value);
}

/* A number of six digits from 0.001 to 999999, as nearly every figure is: `units` over ten to the
 * power of `decimals`. Dividing by an exact power rounds as parsing does, and is many times faster.
 */
typedef struct {
    double units;
    int decimals;
} SixDigits;

static const double POWERS_OF_TEN[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};

/* FALSE outside that range, and where only exact arithmetic can tell which way to round. */
static gboolean round_quickly(double value, SixDigits *rounded)
{
    for (int decimals = 0; decimals < (int)G_N_ELEMENTS(POWERS_OF_TEN); decimals++) {
        double scaled = value * POWERS_OF_TEN[decimals];
        if (fabs(scaled) < 1e5)
            continue;
        *rounded = (SixDigits){rint(scaled), decimals};
        return fabs(scaled) < 1e6 && fabs(scaled - rounded->units) < 0.499;
    }
    return FALSE;
}

static double six_digits_value(SixDigits number)
{
    return number.units / POWERS_OF_TEN[number.decimals];
}

static char *six_digits_format(SixDigits number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE], *start = text + sizeof text;
    int units = (int)fabs(number.units), decimals = number.decimals;
    for (; decimals > 0 && units % 10 == 0; decimals--)
        units /= 10;
    *--start = '\0';
    for (int place = 0; units > 0 || place <= decimals; place++, units /= 10) {
        if (place == decimals && decimals > 0)
            *--start = '.';
        *--start = (char)('0' + units % 10);
    }
    if (number.units < 0)
        *--start = '-';
    return g_strdup(start);
}

char *double_format(double value)
{
    SixDigits rounded;
    if (round_quickly(value, &rounded) && six_digits_value(rounded) == value)
        return six_digits_format(rounded);
    static const char *const FORMATS[] = {"%.15g", "%.16g", "%.17g"};
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (gsize i = 0; i < G_N_ELEMENTS(FORMATS); i++)
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, FORMATS[i], value), NULL) == value)
            break;
    return g_strdup(text);
}

char *figure_format(double value)
{
    if (value != 0 && !(fabs(value) >= 1e-9 && fabs(value) < 1e15))
        return g_strdup_printf("%.4g", value);
    int whole_digits = value == 0 ? 4 : (int)floor(log10(fabs(value))) + 1;
    return g_strdup_printf("%.*f", MAX(4 - whole_digits, 0), value);
}

char *fixed_format(double value, int decimals)
{
    return fabs(value) < 1e15 ? g_strdup_printf("%.*f", decimals, value) : figure_format(value);
}

static double round_as_printed(double value, const char *format)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, value), NULL);
}

double figure_round(double value)
{
    SixDigits rounded;
    if (round_quickly(value, &rounded))
        return six_digits_value(rounded);
    return round_as_printed(value, "%.6g");
}

double round_to_15_digits(double value)
{
    return round_as_printed(value, "%.15g");
}

static const struct {
    const char *suffix;
    gint64 seconds;
} TIME_UNITS[] = {{"w", 604800}, {"d", 86400}, {"h", 3600}, {"m", 60}, {"min", 60}, {"s", 1}};

static gboolean parse_seconds(const char *text, double *seconds)
{
    char *suffix;
    double count = g_ascii_strtod(text, &suffix);
    suffix += strspn(suffix, " ");
    /* A capital M could be months. */
    for (gsize i = 0; i < G_N_ELEMENTS(TIME_UNITS) && !g_str_equal(suffix, "M"); i++) {
        *seconds = count * (double)TIME_UNITS[i].seconds;
        if (g_ascii_strcasecmp(suffix, TIME_UNITS[i].suffix) == 0)
            return g_ascii_isdigit(*text) && count <= 1e6;
    }
    return FALSE;
}

gboolean duration_parse(const char *text, gint64 *seconds, GError **error)
{
    double exact;
    if (!parse_seconds(text, &exact))
        return fail(error, ERROR_INPUT,
                    "'%.80s' is not a length of time; write it like 90s, 15m, 1.5h, 7d or 2w",
                    text);
    if (exact < 1 || exact > LONGEST_DURATION_S)
        return fail(error, ERROR_INPUT, "'%.80s' should be from 1s to 3650d", text);
    *seconds = llround(exact);
    return TRUE;
}

char *duration_format(gint64 seconds)
{
    gsize i = 0;
    while (seconds % TIME_UNITS[i].seconds != 0)
        i++;
    return g_strdup_printf("%" G_GINT64_FORMAT "%s", seconds / TIME_UNITS[i].seconds,
                           TIME_UNITS[i].suffix);
}

GDateTime *time_parse(const char *text, GDateTime *now, GError **error)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autofree char *midnight = g_strconcat(text, "T00:00:00", NULL);
    double age;
    GDateTime *time = parse_seconds(text, &age) ? g_date_time_add_seconds(now, -age) : NULL;
    if (!time)
        time = g_date_time_new_from_iso8601(strchr(text, ':') ? text : midnight, utc);
    if (!time)
        fail(error, ERROR_INPUT,
             "'%.80s' is not a time; write 2026-03-01, 2026-03-01T14:00:00Z or an age such as 7d",
             text);
    return time;
}

char *time_format(gint64 time_us)
{
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) time = g_date_time_add(epoch, time_us);
    return g_date_time_format(time, "%FT%T.%fZ");
}

double monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
