/* NVRTC, opened at run time, since most hosts have the driver and no Toolkit. */
#pragma once

#include <glib.h>

typedef struct NvrtcProgram NvrtcProgram;

enum { NVRTC_SUCCESS = 0 };

#define NVRTC_FUNCTIONS(X)                                                                         \
    X(nvrtcVersion, (int *, int *))                                                                \
    X(nvrtcGetNumSupportedArchs, (int *))                                                          \
    X(nvrtcGetSupportedArchs, (int *))                                                             \
    X(nvrtcCreateProgram,                                                                          \
      (NvrtcProgram **, const char *, const char *, int, gpointer *, gpointer *))                  \
    X(nvrtcAddNameExpression, (NvrtcProgram *, const char *))                                      \
    X(nvrtcCompileProgram, (NvrtcProgram *, int, gpointer *))                                      \
    X(nvrtcGetLoweredName, (NvrtcProgram *, const char *, char **))                                \
    X(nvrtcGetProgramLogSize, (NvrtcProgram *, size_t *))                                          \
    X(nvrtcGetProgramLog, (NvrtcProgram *, char *))                                                \
    X(nvrtcGetPTXSize, (NvrtcProgram *, size_t *))                                                 \
    X(nvrtcGetPTX, (NvrtcProgram *, char *))                                                       \
    X(nvrtcGetCUBINSize, (NvrtcProgram *, size_t *))                                               \
    X(nvrtcGetCUBIN, (NvrtcProgram *, char *))

typedef struct {
#define DECLARE(name, parameters) int(*name) parameters; /* NOLINT(*-macro-parentheses) */
    NVRTC_FUNCTIONS(DECLARE)
#undef DECLARE
    int major;
    char *version;
    char *path;        /* of its library */
    char *include_dir; /* of the Toolkit that it came with */
} Nvrtc;

extern Nvrtc nvrtc;

/* The newest whose code a driver for `cuda_major` can run. Afterwards it needs no file but headers.
 */
gboolean nvrtc_open(guint cuda_major, GError **error);
gboolean nvrtc_knows_arch(guint arch);

/* The code is for this very card, so it may as well have all the card's instructions. */
static inline const char *nvrtc_arch_suffix(guint arch)
{
    enum { FIRST_SPECIFIC_ARCH = 90 };
    return arch >= FIRST_SPECIFIC_ARCH ? "a" : "";
}
