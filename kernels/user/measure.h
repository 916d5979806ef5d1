/* The CUDA runner's way with a user's kernel. A runner measures one at most. */
#pragma once

#include "kernels/harness/backend.h"

/* Adds the offer to run them, or a note on why this machine cannot. */
void user_kernel_offer(Arena *arena, Pb__Inventory *inventory);

/* As Backend.adopt_kernel. */
const BenchmarkEntry *user_kernel_adopt(Arena *arena, const Pb__RunnerRequest *request,
                                        GError **error);

/* Puts the adopted kernel and its compiler into the run's provenance. */
void user_kernel_sign(Arena *arena, Pb__Run *run);
