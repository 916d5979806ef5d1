#include "cli/output/machine_code.h"

#include "base/error.h"
#include "cli/output/terminal.h"

#include <sys/mman.h>
#include <unistd.h>

static char *find_disassembler(void)
{
    const char *home = g_getenv("CUDA_HOME");
    g_autofree char *in_toolkit =
        g_build_filename(home ? home : "/usr/local/cuda", "bin", "nvdisasm", NULL);
    char *in_path = g_find_program_in_path("nvdisasm");
    return in_path ? in_path : g_find_program_in_path(in_toolkit);
}

static char *disassemble(const Pb__Code *code, GError **error)
{
    g_autofree char *program = find_disassembler();
    if (!program) {
        fail(error, ERROR_NOT_FOUND,
             "there is no nvdisasm in PATH, or in the Toolkit that CUDA_HOME names");
        return NULL;
    }
    int file = memfd_create("cubin", MFD_CLOEXEC);
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
    g_autofree char *function = g_strdup_printf("%u", code->function), *listing = NULL,
                    *complaint = NULL;
    char *command[] = {
        program, "--print-code", "--print-line-info", "--cuda-function-index", function, path,
        NULL};
    int status = -1;
    gboolean ran = write(file, code->cubin.data, code->cubin.len) == (gssize)code->cubin.len
                       ? g_spawn_sync(NULL, command, NULL, G_SPAWN_DEFAULT, NULL, NULL, &listing,
                                      &complaint, &status, error)
                       : fail_errno(error, "cannot write the cubin");
    close(file);
    if (ran && status != 0)
        fail(error, ERROR_FAILED, "nvdisasm cannot read it: %s", g_strstrip(complaint));
    return ran && status == 0 ? g_steal_pointer(&listing) : NULL;
}

/* The instructions, their labels and their lines in the source; not the assembler's directives. */
static void print_listing(const char *listing)
{
    g_autoptr(GRegex) wanted =
        g_regex_new("^\\s*(/\\*[0-9a-f]+\\*/|\\.L_\\w+:|\\$\\S+:|//## )", G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    for (GStrv line = lines; *line; line++)
        if (g_regex_match(wanted, *line, 0, NULL))
            say(stdout, "  %s", g_strstrip(*line));
}

void print_machine_code(const Pb__Code *code)
{
    if (code->n_log > 0)
        puts("\nptxas");
    for (gsize i = 0; i < code->n_log; i++)
        say(stdout, "  %s", code->log[i]);
    puts("\nSASS");
    g_autoptr(GError) error = NULL;
    g_autofree char *listing = disassemble(code, &error);
    if (listing)
        print_listing(listing);
    else
        say(stdout, "  None: %s.", error->message);
}
