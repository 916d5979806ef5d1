#include "kernels/compiler/defines.h"

#include "base/error.h"

#include <string.h>

/* Any plain name here could be one of the user's macros. */
static const char COMPARISON[] =
    "\n#define __gpufarm_quote(...) #__VA_ARGS__\n"
    "#define __gpufarm_text(...) __gpufarm_quote(__VA_ARGS__)\n"
    "constexpr bool __gpufarm_same(const char *__a, const char *__b)\n"
    "{ return *__a == *__b && (!*__a || __gpufarm_same(__a + 1, __b + 1)); }\n";
#define COMPLAINT "\"gpufarm_redefined %s\""

static char *name_of(const char *macro)
{
    return g_strndup(macro, strcspn(macro, "="));
}

static const char *value_of(const char *macro)
{
    return macro + strcspn(macro, "=") + (strchr(macro, '=') != NULL);
}

/* As options, the macros would also reach NVRTC's built-in header, which has a T of its own. */
GString *defines_write(const Pb__Compilation *job)
{
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < job->n_macros; i++) {
        g_autofree char *name = name_of(job->macros[i]);
        g_string_append_printf(text, "#define %s %s\n", name, value_of(job->macros[i]));
    }
    return g_string_append(text, "#line 1\n");
}

/* To the compiler that is worth only a warning, and every variant would then be the same code. */
char *defines_write_check(const Pb__Compilation *job)
{
    GString *text = g_string_new(job->n_macros > 0 ? COMPARISON : "");
    for (gsize i = 0; i < job->n_macros; i++) {
        g_autofree char *name = name_of(job->macros[i]);
        g_string_append_printf(text,
                               "#ifdef %s\n"
                               "static_assert(__gpufarm_same(__gpufarm_text(%s), "
                               "__gpufarm_text(%s)), " COMPLAINT ");\n"
                               "#endif\n",
                               name, name, value_of(job->macros[i]), name);
    }
    return g_string_free(text, FALSE);
}

gboolean defines_were_kept(const Pb__Compilation *job, const char *log, GError **error)
{
    for (gsize i = 0; i < job->n_macros; i++) {
        g_autofree char *name = name_of(job->macros[i]);
        g_autofree char *complaint = g_strdup_printf(COMPLAINT, name);
        if (strstr(log, complaint))
            return fail(error, ERROR_INPUT,
                        "the source's own #define %s overrides the spec's; put it under #ifndef %s",
                        name, name);
    }
    return TRUE;
}

char *defines_advise(const Pb__Compilation *job, const char *log)
{
    for (gsize i = 0; i < job->n_macros; i++) {
        g_autofree char *name = name_of(job->macros[i]);
        g_autofree char *declaration =
            g_strdup_printf("\\b(class|typename|int|unsigned|bool|size_t|auto) +%s\\b", name);
        if (g_regex_match_simple(declaration, log, G_REGEX_RAW, 0))
            return g_strdup_printf("\n%s is a define, and so a macro. Give the source's template "
                                   "parameter or variable another name.",
                                   name);
    }
    return NULL;
}
