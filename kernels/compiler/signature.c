#include "kernels/compiler/signature.h"

#include "base/error.h"
#include "base/text.h"

/* Each parameter gets a number here, as each arg does in kind_of(): 0 for a pointer, and otherwise
 * its size, negated for a float or a double. The compiler prints the template's arguments when the
 * assertion fails. */
#define CHECK                                                                                      \
    "\ntemplate <class gpufarm_T> struct gpufarm_kind { enum { gpufarm = sizeof(gpufarm_T) }; };"  \
    "template <class gpufarm_T> struct gpufarm_kind<gpufarm_T *> { enum { gpufarm = 0 }; };"       \
    "template <> struct gpufarm_kind<float> { enum { gpufarm = -4 }; };"                           \
    "template <> struct gpufarm_kind<double> { enum { gpufarm = -8 }; };"                          \
    "template <int...> struct gpufarm_list {};"                                                    \
    "template <class, class> constexpr bool gpufarm_same = false;"                                 \
    "template <class gpufarm_T> constexpr bool gpufarm_same<gpufarm_T, gpufarm_T> = true;"         \
    "template <class gpufarm_F, class gpufarm_L> struct gpufarm_check {"                           \
    "static_assert(gpufarm_same<gpufarm_L, gpufarm_list<%s>> ||"                                   \
    "gpufarm_same<gpufarm_L, gpufarm_list<%s>>, \"\"); };"                                         \
    "template <class... gpufarm_P> gpufarm_check<void(gpufarm_P...),"                              \
    "gpufarm_list<gpufarm_kind<gpufarm_P>::gpufarm...>> gpufarm_kinds(void (*)(gpufarm_P...));"    \
    "static_assert(sizeof(decltype(gpufarm_kinds(%s))), \"\");\n"
#define PRINTED "gpufarm_F=void (\\(.*\\)), gpufarm_L=gpufarm_list<([-\\d, ]*)>"

enum { LONGEST_SIGNATURE_SHOWN = 500 };

static int kind_of(const Pb__Kernel__Arg *arg, MapAlignment maps)
{
    int bytes = (int)arg_bytes(arg, maps);
    if (arg_is_pointer(arg))
        return 0;
    gboolean is_float =
        arg->role == PB__KERNEL__ARG__ROLE__SCALAR && arg_format(arg).encoding == FLOATING;
    return is_float && bytes >= (int)sizeof(float) ? -bytes : bytes;
}

static char *list_kinds(const Pb__Kernel *kernel, MapAlignment maps)
{
    GString *kinds = g_string_new(NULL);
    for (gsize i = 0; i < kernel->n_args; i++)
        g_string_append_printf(kinds, "%s%d", i ? ", " : "", kind_of(kernel->args[i], maps));
    return g_string_free(kinds, FALSE);
}

char *signature_write_check(const Pb__Kernel *kernel)
{
    g_autofree char *older = list_kinds(kernel, MAP_ALIGN_CUDA_12);
    g_autofree char *newer = list_kinds(kernel, MAP_ALIGN_CUDA_13);
    return g_strdup_printf(CHECK, older, newer, kernel->entry);
}

static char *describe_kind(int kind)
{
    if (kind > 0)
        return g_strdup_printf("an integer or a struct of %d byte%s", kind, text_plural(kind));
    return g_strdup(kind == 0 ? "a pointer" : kind == -(int)sizeof(float) ? "a float" : "a double");
}

static void append_first_misfit(GString *text, const Pb__Kernel *kernel, const char *printed_kinds)
{
    g_auto(GStrv) kinds = g_strsplit(printed_kinds, ",", -1);
    guint count = g_strv_length(kinds);
    if (count != kernel->n_args) {
        g_string_append_printf(text, "\nit has %u parameter%s, and the spec gives %zu", count,
                               text_plural(count), kernel->n_args);
        return;
    }
    for (gsize i = 0; i < count; i++) {
        const Pb__Kernel__Arg *arg = kernel->args[i];
        int kind = (int)g_ascii_strtoll(kinds[i], NULL, 10);
        if (kind == kind_of(arg, MAP_ALIGN_CUDA_12) || kind == kind_of(arg, MAP_ALIGN_CUDA_13))
            continue;
        g_autofree char *wanted = describe_kind(kind);
        g_string_append_printf(text, "\nparameter %zu, %s, should be %s", i + 1, arg->name, wanted);
        return;
    }
}

gboolean signature_explain(const Pb__Kernel *kernel, const char *log, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s does not take the spec's args: (", kernel->entry);
    for (gsize i = 0; i < kernel->n_args; i++) {
        g_autofree char *type = arg_describe(kernel->args[i]);
        g_string_append_printf(text, "%s%s", i ? ", " : "", type);
    }
    g_string_append_c(text, ')');
    g_auto(GStrv) parts = g_regex_split_simple(PRINTED, log, G_REGEX_RAW, 0);
    if (g_strv_length(parts) > 2) {
        g_string_append_printf(text, "\nit takes %.*s", LONGEST_SIGNATURE_SHOWN, parts[1]);
        append_first_misfit(text, kernel, parts[2]);
    }
    return fail(error, ERROR_INPUT, "%s", text->str);
}
