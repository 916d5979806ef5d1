/* What one compilation may take. Its seconds are the processor's, since others run beside it. */
#pragma once

enum { COMPILER_SECONDS = 180, COMPILER_MEMORY_GIB = 4, COMPILER_OUTPUT_MIB = 16 };
