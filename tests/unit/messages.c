/* Messages on the wire and as JSON. */
#include "base/message_json.h"
#include "kernels/built_in.h"
#include "proto/agent.pb-c.h"
#include "tests/unit/expect.h"

#include <math.h>

static char *random_text(GRand *random, Arena *arena)
{
    static const char *const PIECES[] = {"", "a", "é", "\"", "\\", "\n", "\033", "😀", " ", "%s"};
    const char *first = PIECES[g_rand_int(random) % G_N_ELEMENTS(PIECES)];
    const char *second = PIECES[g_rand_int(random) % G_N_ELEMENTS(PIECES)];
    return arena_adopt(arena, g_strconcat(first, second, NULL));
}

static double random_figure(GRand *random)
{
    double scale = pow(10, g_rand_int_range(random, -30, 30));
    return figure_round(g_rand_double_range(random, -1, 1) * scale);
}

static Pb__Field *random_field(GRand *random, Arena *arena, gsize place)
{
    const char *name =
        arena_adopt(arena, g_strdup_printf("%zu%s", place, random_text(random, arena)));
    if (g_rand_boolean(random))
        return field_new_integer(arena, name, (gint64)(g_rand_int(random) * 0x100000001ULL));
    return g_rand_boolean(random) ? field_new_real(arena, name, random_figure(random))
                                  : field_new_text(arena, name, random_text(random, arena));
}

static Pb__Result *random_result(GRand *random, Arena *arena)
{
    Pb__Result *result = wire_new(arena, &pb__result__descriptor);
    result->benchmark = random_text(random, arena);
    result->version = random_text(random, arena);
    result->reason = g_rand_boolean(random) ? random_text(random, arena) : NULL;
    result->time_us = (gint64)g_rand_int(random) << 20;
    result->status = g_rand_int_range(random, 1, 4);
    for (gsize i = 0; g_rand_boolean(random); i++)
        ARENA_APPEND(arena, result, params, random_field(random, arena, i));
    if (g_rand_boolean(random)) {
        result->telemetry = wire_new(arena, &pb__telemetry__descriptor);
        result->telemetry->has_power_w = g_rand_boolean(random);
    }
    while (g_rand_boolean(random)) {
        Pb__Figure *figure = wire_new(arena, &pb__figure__descriptor);
        figure->metric = figure->unit = random_text(random, arena);
        figure->better = g_rand_int_range(random, 1, 4);
        figure->value = random_figure(random);
        figure->has_low = g_rand_boolean(random);
        while (g_rand_boolean(random))
            ARENA_APPEND(arena, figure, flags, g_rand_int_range(random, 1, 3));
        while (g_rand_int_range(random, 0, 8))
            ARENA_APPEND(arena, figure, samples, random_figure(random));
        ARENA_APPEND(arena, result, figures, figure);
    }
    return result;
}

static void test_a_result_survives_json_text(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 3000; round++) {
        g_autoptr(Arena) arena = arena_new();
        const Pb__Result *result = random_result(random, arena);
        g_autoptr(json_t) json = message_to_json(&result->base);
        g_autofree char *text = json_to_text(json);
        g_autoptr(json_t) parsed = json_from_text(text, strlen(text), NULL);
        const Pb__Result *again = message_from_json(arena, &pb__result__descriptor, parsed, NULL);
        g_assert_nonnull(again);
        g_autoptr(GBytes) before = wire_pack(&result->base);
        g_autoptr(GBytes) after = wire_pack(&again->base);
        g_assert_true(g_bytes_equal(before, after));
    }
}

static void test_damaged_bytes_are_refused_or_fit_for_json(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 10000; round++) {
        g_autoptr(Arena) arena = arena_new();
        gsize size;
        g_autofree guint8 *bytes =
            g_bytes_unref_to_data(wire_pack(&random_result(random, arena)->base), &size);
        bytes[g_rand_int(random) % size] = g_rand_int(random);
        g_autoptr(GError) error = NULL;
        const Pb__Result *result = wire_unpack(arena, &pb__result__descriptor, bytes, size, &error);
        g_autoptr(json_t) json = result ? message_to_json(&result->base) : NULL;
        g_assert_true(error || message_from_json(arena, &pb__result__descriptor, json, NULL));
    }
}

static void test_what_protobuf_lets_through_is_checked(void)
{
    g_autofree char *overlong = g_strnfill(WIRE_MAX_TEXT_BYTES + 1, '\xff');
    const struct {
        char *metric;
        double sample;
        int better;
        const char *words;
    } cases[] = {
        {"\xff", 1, 1, "metric: not valid UTF-8"},
        {overlong, 1, 1, "metric: longer than"},
        {"a", NAN, 1, "samples: not a finite number"},
        {"a", -INFINITY, 1, "samples: not a finite number"},
        {"a", 1, 99, "better: unknown value 99"},
    };
    g_autoptr(Arena) arena = arena_new();
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        Pb__Figure *figure = wire_new(arena, &pb__figure__descriptor);
        figure->metric = cases[i].metric;
        figure->better = cases[i].better;
        ARENA_APPEND(arena, figure, samples, cases[i].sample);
        GError *error = NULL;
        g_assert_false(wire_check(&figure->base, &error));
        expect_error(&error, cases[i].words);
    }
    g_assert_true(wire_check(&field_new_text(arena, "a", wire_text(arena, overlong))->base, NULL));
}

static void test_decoding_has_a_memory_budget(void)
{
    g_autoptr(GString) unknown_fields = g_string_new(NULL);
    while (unknown_fields->len < MiB)
        g_string_append(unknown_fields, "\x78\x01");
    g_autoptr(Arena) arena = arena_new();
    g_assert_nonnull(wire_decode(arena, &pb__poll__descriptor, unknown_fields->str, 100, NULL));
    g_assert_null(wire_decode(arena, &pb__poll__descriptor, unknown_fields->str, MiB, NULL));
}

static gboolean decodes_when_nested(guint depth)
{
    g_autoptr(Arena) arena = arena_new();
    Pb__Kernel__Arg *args = arena_alloc(arena, depth * sizeof *args);
    for (guint i = 0; i < depth; i++) {
        pb__kernel__arg__init(&args[i]);
        args[i].name = args[i].type = args[i].value = "";
        if (i > 0)
            ARENA_APPEND(arena, &args[i - 1], members, &args[i]);
    }
    g_autoptr(GBytes) packed = wire_pack(&args->base);
    return wire_decode(arena, &pb__kernel__arg__descriptor, g_bytes_get_data(packed, NULL),
                       g_bytes_get_size(packed), NULL) != NULL;
}

static void test_decoding_has_a_limit_of_depth(void)
{
    g_assert_true(decodes_when_nested(20));
    g_assert_false(decodes_when_nested(300));
}

static void test_a_frame_starts_with_its_length(void)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GBytes) frame = wire_pack_frame(&field_new_integer(arena, "n", 1)->base);
    g_assert_cmpmem(g_bytes_get_data(frame, NULL), g_bytes_get_size(frame), "\5\0\0\0\n\1n\x10\2",
                    9);
    g_assert_cmpuint(wire_frame_length(g_bytes_get_data(frame, NULL)), ==, 5);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    catalogue_use(BUILT_IN_BENCHMARKS);
    ADD_TEST(test_a_result_survives_json_text);
    ADD_TEST(test_damaged_bytes_are_refused_or_fit_for_json);
    ADD_TEST(test_what_protobuf_lets_through_is_checked);
    ADD_TEST(test_decoding_has_a_memory_budget);
    ADD_TEST(test_decoding_has_a_limit_of_depth);
    ADD_TEST(test_a_frame_starts_with_its_length);
    return g_test_run();
}
