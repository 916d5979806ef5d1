#include "kernels/compiler/instructions.h"

#include "base/wire.h"

/* Since Volta an instruction has 16 bytes, and its lowest nine bits say what it does. NVIDIA does
 * not publish them, so tests/system/test_kernel_code.py holds this table to nvdisasm. */
enum { INSTRUCTION_BYTES = 16, OPCODES = 512, NOP = 0x118, OLDEST_ARCH = 70, NEWEST_ARCH = 129 };

static const struct {
    const char *fact;
    guint16 opcodes[12]; /* ends with 0 */
} KINDS[] = {
    {"sass_global_loads", {0x181, 0x17e}},  /* LDG */
    {"sass_global_stores", {0x186, 0x17f}}, /* STG */
    {"sass_local_loads", {0x183}},          /* LDL */
    {"sass_local_stores", {0x187}},         /* STL */
    {"sass_shared_loads", {0x184, 0x03b}},  /* LDS, LDSM */
    {"sass_shared_stores", {0x188, 0x044}}, /* STS, STSM */
    {"sass_generic", {0x180, 0x185}},       /* LD, ST */
    /* ATOM, ATOMG, ATOMS, RED, REDG */
    {"sass_atomics", {0x18a, 0x18b, 0x18c, 0x18d, 0x18e, 0x1a2, 0x1a3, 0x1a6, 0x1a8, 0x1a9}},
    {"sass_cp_async", {0x1ae}}, /* LDGSTS */
    /* UTMALDG, UTMASTG, UTMAREDG, UTMAPF, UBLKCP, UBLKRED, UBLKPF */
    {"sass_tma", {0x1b4, 0x1b5, 0x1b6, 0x1b8, 0x1ba, 0x1bb, 0x1bc}},
};

void instructions_count(Arena *arena, const guint8 *text, gsize size, guint arch,
                        Pb__Compiled *compiled)
{
    if (arch < OLDEST_ARCH || arch > NEWEST_ARCH)
        return;
    gint64 counts[OPCODES] = {0}, all = (gint64)(size / INSTRUCTION_BYTES);
    for (gint64 i = 0; i < all; i++, text += INSTRUCTION_BYTES)
        counts[(text[0] | text[1] << 8) % OPCODES]++;
    ARENA_APPEND(arena, compiled, instructions,
                 field_new_integer(arena, "sass_instructions", all - counts[NOP]));
    for (gsize k = 0; k < G_N_ELEMENTS(KINDS); k++) {
        gint64 count = 0;
        for (const guint16 *opcode = KINDS[k].opcodes; *opcode; opcode++)
            count += counts[*opcode];
        ARENA_APPEND(arena, compiled, instructions, field_new_integer(arena, KINDS[k].fact, count));
    }
}
