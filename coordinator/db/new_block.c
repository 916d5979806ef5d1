#include "coordinator/db/new_block.h"

#include "base/message_json.h"
#include "coordinator/db/block.h"
#include "coordinator/db/packed_samples.h"

#include <math.h>

enum { BLOCK_COLUMNS = 17, SAMPLE_COLUMNS = 6 };

typedef struct {
    const NewFigure *const *figures;
    gsize figure_count;
    const Arrival *results[LAYOUT_SLOTS];
    gsize result_count;
    guint8 result_of[LAYOUT_SLOTS]; /* for each figure, from 1 */
    guint64 slots;
    gint64 first_id, last_id, last_us;
} NewBlock;

/* A spreadsheet has a row for each figure of a result. */
static guint8 find_result(NewBlock *block, const Arrival *arrival)
{
    for (gsize i = block->result_count; i > 0; i--)
        if (block->results[i - 1]->point_id == arrival->point_id &&
            block->results[i - 1]->time_us == arrival->time_us)
            return i;
    block->results[block->result_count++] = arrival;
    return block->result_count;
}

static void survey(NewBlock *block)
{
    for (gsize i = 0; i < block->figure_count; i++) {
        const NewFigure *figure = block->figures[i];
        block->result_of[i] = find_result(block, figure->arrival);
        block->slots |= slot_bit(figure->series->slot);
        block->first_id = MIN(block->first_id, figure->id);
        block->last_id = MAX(block->last_id, figure->id);
        block->last_us = MAX(block->last_us, figure->arrival->time_us);
    }
}

static void write_number(CopyData *copy, gboolean is_known, double value, gsize size)
{
    if (is_known)
        copy_real(copy, value, size);
    else
        copy_null(copy);
}

static void write_numbers(CopyData *copy, const NewBlock *block)
{
    copy_begin_array(copy, OID_FLOAT8, NUMBERS_A_FIGURE * block->figure_count);
    for (gsize i = 0; i < block->figure_count; i++) {
        const Pb__Figure *figure = block->figures[i]->figure;
        copy_real(copy, figure->value, sizeof(double));
        write_number(copy, figure->has_low, figure->low, sizeof(double));
        write_number(copy, figure->has_high, figure->high, sizeof(double));
    }
}

static void write_id_steps(CopyData *copy, const NewBlock *block)
{
    gboolean count_up = TRUE;
    for (gsize i = 0; i < block->figure_count; i++)
        count_up &= block->figures[i]->id == block->first_id + (gint64)i;
    if (count_up) {
        copy_null(copy);
        return;
    }
    copy_begin_array(copy, OID_INT2, block->figure_count);
    for (gsize i = 0; i < block->figure_count; i++)
        copy_integer(copy, block->last_id - block->figures[i]->id, sizeof(gint16));
}

/* SQL's NULL if all are NULL. */
static void write_texts(CopyData *copy, const char *const *texts, gsize count)
{
    gboolean any = FALSE;
    for (gsize i = 0; i < count; i++)
        any |= texts[i] != NULL;
    if (!any) {
        copy_null(copy);
        return;
    }
    copy_begin_array(copy, OID_TEXT, count);
    for (gsize i = 0; i < count; i++)
        copy_text(copy, texts[i]);
}

static char *flags_to_text(const Pb__Figure *figure)
{
    if (figure->n_flags == 0)
        return NULL;
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < figure->n_flags; i++) {
        const ProtobufCEnumValue *flag = protobuf_c_enum_descriptor_get_value(
            &pb__figure__flag__descriptor, (int)figure->flags[i]);
        g_string_append_printf(text, "%s%s", i ? " " : "", flag->name);
    }
    return g_string_free(g_string_ascii_down(text), FALSE);
}

static void write_flags(CopyData *copy, const NewBlock *block)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_full(block->figure_count, g_free);
    for (gsize i = 0; i < block->figure_count; i++)
        g_ptr_array_add(texts, flags_to_text(block->figures[i]->figure));
    write_texts(copy, (const char *const *)texts->pdata, texts->len);
}

static void write_times(CopyData *copy, const NewBlock *block)
{
    copy_begin_array(copy, OID_TIMESTAMPTZ, block->result_count);
    for (gsize i = 0; i < block->result_count; i++)
        copy_time(copy, block->results[i]->time_us);
}

/* Two columns: as reals, and as doubles too unless the reals hold every digit. NAN is unknown. */
static void write_reals(CopyData *copy, const double *values, gsize count)
{
    gboolean any = FALSE, any_longer = FALSE;
    for (gsize i = 0; i < count; i++) {
        any |= !isnan(values[i]);
        any_longer |= !isnan(values[i]) && figure_round(values[i]) != values[i];
    }
    const struct {
        gboolean is_needed;
        TypeId type;
        gsize size;
    } columns[] = {{any, OID_FLOAT4, sizeof(float)}, {any_longer, OID_FLOAT8, sizeof(double)}};
    for (gsize c = 0; c < G_N_ELEMENTS(columns); c++) {
        if (!columns[c].is_needed) {
            copy_null(copy);
            continue;
        }
        copy_begin_array(copy, columns[c].type, count);
        for (gsize i = 0; i < count; i++)
            write_number(copy, !isnan(values[i]), values[i], columns[c].size);
    }
}

static void write_telemetry(CopyData *copy, const NewBlock *block)
{
    static const Pb__Telemetry NO_TELEMETRY = PB__TELEMETRY__INIT;
    double readings[TELEMETRY_A_RESULT * LAYOUT_SLOTS] = {0}, *next = readings;
    const char *reasons[LAYOUT_SLOTS];
    gboolean same_reasons = TRUE;
    for (gsize i = 0; i < block->result_count; i++) {
        const Pb__Result *result = block->results[i]->result;
        const Pb__Telemetry *sensed = result->telemetry ? result->telemetry : &NO_TELEMETRY;
        *next++ = sensed->has_sm_clock_mhz ? sensed->sm_clock_mhz : NAN;
        *next++ = sensed->has_memory_clock_mhz ? sensed->memory_clock_mhz : NAN;
        *next++ = sensed->has_temperature_c ? sensed->temperature_c : NAN;
        *next++ = sensed->has_power_w ? sensed->power_w : NAN;
        reasons[i] = sensed->throttle_reasons;
        same_reasons &= g_strcmp0(reasons[i], reasons[0]) == 0;
    }
    write_reals(copy, readings, next - readings);
    write_texts(copy, reasons, same_reasons ? MIN(block->result_count, 1) : block->result_count);
}

static void write_warnings(CopyData *copy, const NewBlock *block)
{
    const char *warnings[LAYOUT_SLOTS];
    for (gsize i = 0; i < block->result_count; i++)
        warnings[i] = block->results[i]->result->reason;
    write_texts(copy, warnings, block->result_count);
}

/* The value that all the results have under a name, or else an array of each one's. */
static json_t *fact_of_each(const NewBlock *block, const Pb__Field *fact)
{
    const Pb__Field *each[LAYOUT_SLOTS];
    gboolean all_same = TRUE;
    for (gsize i = 0; i < block->result_count; i++) {
        each[i] = fields_find(FIELDS_OF(block->results[i]->result, facts), fact->name);
        all_same &= each[i] && each[i]->value_case == fact->value_case &&
                    field_compare_values(each[i], fact) == 0;
    }
    if (all_same)
        return field_to_json(fact);
    json_t *values = json_array();
    for (gsize i = 0; i < block->result_count; i++)
        json_array_append_new(values, each[i] ? field_to_json(each[i]) : json_null());
    return values;
}

static void write_facts(CopyData *copy, const NewBlock *block)
{
    g_autoptr(json_t) by_name = json_object();
    for (gsize i = 0; i < block->result_count; i++) {
        const Pb__Result *result = block->results[i]->result;
        for (gsize k = 0; k < result->n_facts; k++)
            if (!json_object_get(by_name, result->facts[k]->name))
                json_put(by_name, result->facts[k]->name, fact_of_each(block, result->facts[k]));
    }
    g_autofree char *text = json_object_size(by_name) ? json_to_text(by_name) : NULL;
    copy_text(copy, text);
}

static void write_block(CopyData *copy, const NewBlock *block)
{
    const NewFigure *any = block->figures[0];
    copy_begin_row(copy, BLOCK_COLUMNS);
    copy_integer(copy, block->last_id, sizeof(gint64));
    copy_time(copy, block->last_us);
    copy_integer(copy, any->arrival->run->id, sizeof(gint64));
    copy_integer(copy, (gint64)block->slots, sizeof(gint64));
    copy_integer(copy, any->arrival->run->device_id, sizeof(gint32));
    copy_integer(copy, any->series->layout_id, sizeof(gint32));
    copy_integer(copy, block->last_id - block->first_id, sizeof(gint32));
    write_numbers(copy, block);
    copy_bytes(copy, block->result_of, block->figure_count);
    write_id_steps(copy, block);
    write_flags(copy, block);
    write_times(copy, block);
    write_telemetry(copy, block);
    write_warnings(copy, block);
    write_facts(copy, block);
}

static void write_samples(CopyData *copy, const NewBlock *block)
{
    gint64 sampled = 0, samples = 0;
    for (gsize i = 0; i < block->figure_count; i++) {
        sampled += block->figures[i]->figure->n_samples > 0;
        samples += (gint64)block->figures[i]->figure->n_samples;
    }
    if (sampled == 0)
        return;
    copy_begin_row(copy, SAMPLE_COLUMNS);
    copy_integer(copy, block->last_id, sizeof(gint64));
    copy_time(copy, block->last_us);
    copy_integer(copy, block->figures[0]->arrival->run->device_id, sizeof(gint32));
    copy_integer(copy, sampled, sizeof(gint32));
    copy_integer(copy, samples, sizeof(gint32));
    copy_begin_array(copy, OID_BYTEA, block->figure_count);
    g_autoptr(GString) packed = g_string_new(NULL);
    for (gsize i = 0; i < block->figure_count; i++) {
        const Pb__Figure *figure = block->figures[i]->figure;
        if (figure->n_samples == 0) {
            copy_null(copy);
            continue;
        }
        samples_pack(figure->samples, figure->n_samples, packed);
        copy_bytes(copy, packed->str, packed->len);
    }
}

void new_block_write(const NewFigure *const *figures, gsize count, CopyData *blocks,
                     CopyData *samples)
{
    NewBlock block = {figures, count, .first_id = G_MAXINT64};
    survey(&block);
    write_block(blocks, &block);
    write_samples(samples, &block);
}
