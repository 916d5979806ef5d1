/* PTX: what it is for, and from there to a cubin with nvJitLink. */
#pragma once

#include "base/arena.h"
#include "proto/compiler.pb-c.h"

typedef struct {
    guint arch;
    enum { REACHES_ALL_LATER, REACHES_FAMILY, REACHES_ITSELF } reach; /* sm_100, sm_100f, sm_100a */
} Target;

/* A file's contents as a string. */
char *ptx_text(Arena *arena, ProtobufCBinaryData contents);
gboolean ptx_read_target(const char *ptx, Target *target, GError **error);
/* As Compiled.wide_arithmetic. */
gboolean ptx_has_wide_arithmetic(const char *ptx);

/* The nvJitLink that goes with the NVRTC that is open. Without it, ptx_assemble() says so. */
void ptx_open_assembler(void);
/* Fills in the cubin and the log. ERROR_INPUT holds what ptxas said. */
gboolean ptx_assemble(Arena *arena, const Pb__Compilation *job, const char *name, const char *ptx,
                      Pb__Compiled *compiled, GError **error);
