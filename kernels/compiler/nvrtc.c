#include "kernels/compiler/nvrtc.h"

#include "base/error.h"
#include "kernels/cuda/toolkit.h"

#include <dlfcn.h>
#include <stdlib.h>

Nvrtc nvrtc;

static gboolean find_function(void *library, const char *name, void **slot, GError **error)
{
    *slot = dlsym(library, name);
    return *slot || fail(error, ERROR_FAILED, "NVRTC lacks %s", name);
}

/* Beside lib/ in NVIDIA's Toolkit and in conda's; one level further up in Debian's. */
static char *find_headers(const char *library_dir, GError **error)
{
    for (const char *const *up = (const char *[]){"..", "../..", NULL}; *up; up++) {
        g_autofree char *header =
            g_build_filename(library_dir, *up, "include", "cooperative_groups.h", NULL);
        if (g_file_test(header, G_FILE_TEST_EXISTS))
            return g_path_get_dirname(header);
    }
    fail(error, ERROR_FAILED, "the NVRTC in %s has no CUDA headers beside it", library_dir);
    return NULL;
}

/* NVRTC would open its second library only when it compiles, by which time it may not. */
static gboolean complete(void *library, GError **error)
{
#define FIND(name, parameters) find_function(library, #name, (void **)&nvrtc.name, error) &&
    if (!(NVRTC_FUNCTIONS(FIND) TRUE))
        return FALSE;
    int minor = 0;
    nvrtc.nvrtcVersion(&nvrtc.major, &minor);
    nvrtc.version = g_strdup_printf("%d.%d", nvrtc.major, minor);

    Dl_info loaded;
    dladdr(dlsym(library, "nvrtcVersion"), &loaded);
    nvrtc.path = realpath(loaded.dli_fname, NULL);
    g_autofree char *dir = g_path_get_dirname(nvrtc.path);
    g_autofree char *builtins = g_strdup_printf("%s/libnvrtc-builtins.so.%s", dir, nvrtc.version);
    if (!dlopen(builtins, RTLD_NOW))
        return fail(error, ERROR_FAILED, "NVRTC is not whole: %s", dlerror());
    nvrtc.include_dir = find_headers(dir, error);
    return nvrtc.include_dir != NULL;
}

gboolean nvrtc_open(guint cuda_major, GError **error)
{
    void *library = toolkit_open("nvrtc", cuda_major);
    if (library)
        return complete(library, error);
    return fail(error, ERROR_NOT_FOUND,
                "there is no NVRTC for CUDA %u or older; install a CUDA Toolkit, or name its "
                "folder in CUDA_HOME",
                cuda_major);
}

gboolean nvrtc_knows_arch(guint arch)
{
    int count = 0;
    nvrtc.nvrtcGetNumSupportedArchs(&count);
    g_autofree int *archs = g_new0(int, count);
    nvrtc.nvrtcGetSupportedArchs(archs);
    while (count > 0 && archs[count - 1] != (int)arch)
        count--;
    return count > 0;
}
