/* A declaration goes if it does what only a host can, or if nothing that stays uses its name. What
 * may be used without being named, such as an operator or a specialisation, stays. */
#include "kernels/compiler/host_code.h"

#include "base/wire.h"
#include "kernels/compiler/declarations.h"

#include <string.h>

static const char FOR_THE_DEVICE[] = "__(global|device|constant|shared|managed)__|\\w_DEVICE\\b";
static const char FOR_THE_HOST[] =
    "< < <|\\bstd :: (vector|string|cout|cerr|ostream|chrono|mt19937)\\b|\\bstderr\\b|"
    "\\bcuda(Malloc|Memcpy|Free|Event|GetError|DeviceSynchronize)";
/* Constants too, since a header in an include folder may use them. */
static const char USED_UNNAMED[] =
    "\\b(operator|enum|constexpr)\\b|^using namespace |^(static )?const \\w+ \\w+ = \\d";
/* C++'s, but for those that have a stand-in; the system's; and the Toolkit's libraries. */
static const char HOST_HEADER[] =
    "^\\s*#\\s*include\\s*(<(?!(c(assert|float|limits|math|std(def|int|io|lib))|array|limits|"
    "tuple|type_traits|utility)>)[a-z_]+>|[<\"]((sys|bits|thrust|nvtx3)/.*|(ctype|errno|fcntl|"
    "getopt|inttypes|omp|pthread|string|time|unistd|cublas\\w*|cudnn|cufft|curand|cusparse|"
    "cuda_profiler_api|nccl|nvml|nvToolsExt|helper_(cuda|functions|image|string|timer))\\.h)[>\"])";

static gboolean matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static gboolean is_hosts(const Declaration *declaration)
{
    const char *tokens = declaration->tokens->str;
    if (matches("^\\w+ main \\(", tokens))
        return TRUE;
    return !declaration->is_macro && !matches(FOR_THE_DEVICE, tokens) &&
           matches(FOR_THE_HOST, tokens);
}

static void add_words(GHashTable *words, const char *text)
{
    g_auto(GStrv) split = g_regex_split_simple("\\W+", text, G_REGEX_RAW, 0);
    for (GStrv word = split; *word; word++)
        g_hash_table_add(words, g_strdup(*word));
}

static gboolean is_used(const Declaration *declaration, GHashTable *words)
{
    for (guint i = 0; i < declaration->names->len; i++)
        if (g_hash_table_contains(words, declaration->names->pdata[i]))
            return TRUE;
    return FALSE;
}

static gboolean always_stays(const Declaration *declaration)
{
    const char *tokens = declaration->tokens->str;
    return declaration->names->len == 0 || matches(FOR_THE_DEVICE, tokens) ||
           matches(USED_UNNAMED, tokens);
}

/* Takes those that are used off `unused`, until no more are found. */
static void find_used(GPtrArray *unused, GHashTable *words)
{
    guint before;
    do {
        before = unused->len;
        for (guint i = unused->len; i-- > 0;) {
            const Declaration *declaration = unused->pdata[i];
            if (is_used(declaration, words)) {
                add_words(words, declaration->tokens->str);
                g_ptr_array_remove_index_fast(unused, i);
            }
        }
    } while (unused->len < before);
}

/* Directives stay, or an #if could lose its #endif. */
static void blank(const Declaration *declaration)
{
    gboolean starts_line = FALSE, in_directive = FALSE;
    for (char *c = declaration->start; !declaration->is_macro && c < declaration->end; c++) {
        if (*c == '\n') {
            starts_line = TRUE;
            in_directive &= c[-1] == '\\';
        } else if (!g_ascii_isspace(*c)) {
            in_directive |= starts_line && *c == '#';
            starts_line = FALSE;
            if (!in_directive)
                *c = ' ';
        }
    }
}

/* FALSE if none of them is the host's. */
static gboolean blank_declarations(const GPtrArray *declarations, const Pb__Compilation *job)
{
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) unused = g_ptr_array_new();
    gboolean has_host_code = FALSE;
    add_words(words, job->kernel->entry);
    for (gsize i = 0; i < job->n_macros; i++)
        add_words(words, job->macros[i]);
    for (guint i = 0; i < declarations->len; i++) {
        Declaration *declaration = declarations->pdata[i];
        if (is_hosts(declaration)) {
            blank(declaration);
            has_host_code = TRUE;
        } else if (always_stays(declaration)) {
            add_words(words, declaration->tokens->str);
        } else {
            g_ptr_array_add(unused, declaration);
        }
    }
    find_used(unused, words);
    for (guint i = 0; i < unused->len; i++)
        blank(unused->pdata[i]);
    return has_host_code;
}

static char *join_lines(Arena *arena, const Pb__Kernel__File *file)
{
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < file->n_lines; i++)
        g_string_append_printf(text, "%s\n", file->lines[i]);
    return arena_adopt(arena, g_string_free(text, FALSE));
}

/* TRUE if it had any of the host's headers. */
static gboolean split_lines_without_host_headers(char *text, Pb__Kernel__File *file)
{
    gboolean found = FALSE;
    for (gsize i = 0; i < file->n_lines; i++) {
        char *line = strsep(&text, "\n");
        gboolean is_host_header = strchr(line, '#') && matches(HOST_HEADER, line);
        file->lines[i] = is_host_header ? "" : line;
        found |= is_host_header;
    }
    return found;
}

const Pb__Compilation *host_code_remove(Arena *arena, const Pb__Compilation *job)
{
    Pb__Compilation *copy = wire_copy(arena, &job->base);
    const Pb__Kernel *kernel = copy->kernel;
    char **texts = arena_alloc(arena, kernel->n_files * sizeof *texts);
    g_autoptr(GPtrArray) declarations = declarations_new();
    for (gsize i = 0; i < kernel->n_files; i++) {
        texts[i] = join_lines(arena, kernel->files[i]);
        declarations_find(texts[i], declarations);
    }
    gboolean found = blank_declarations(declarations, copy);
    for (gsize i = 0; i < kernel->n_files; i++)
        found |= split_lines_without_host_headers(texts[i], kernel->files[i]);
    return found ? copy : NULL;
}
