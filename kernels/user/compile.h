/* The machine code of a kernel's variants. They are compiled on other cores, ahead of the point
 * that is being measured. */
#pragma once

#include "catalogue/formula.h"
#include "kernels/harness/backend.h"
#include "proto/compiler.pb-c.h"

/* The version of the compiler's Toolkit. Fails with the reason why this machine cannot compile. */
char *compile_check(Arena *arena, GError **error);

/* The same, for the runner of a kernel. It opens the kernel's files, and then hides the request's
 * paths from the process, so the driver must not have started its threads. */
char *compile_open(Arena *arena, const Pb__RunnerRequest *request, GError **error);

/* Of any kernel, with its defines among those names. Waits for it. There is always an answer. */
const Pb__Compiled *code_for(Trial *trial, const Pb__Kernel *kernel, Names *names);

/* The same for the trial's own variant, whose facts it records. If that does not compile while
 * another point's does, the trial is unsupported. */
const Pb__Compiled *code_of_point(Trial *trial);

/* As Backend.add_outputs: the code goes with the first result that has run it. */
void code_attach(const Trial *trial, Pb__RunnerEvent *event);
