/* The kernels that the harness itself launches. */
#include "kernels/cuda/device.cuh"

KERNEL fill_noise(uint4 *vectors, size_t count)
{
    for (size_t i = first_index(); i < count; i += grid_threads())
        vectors[i] = make_uint4(noise_word(4 * i), noise_word(4 * i + 1), noise_word(4 * i + 2),
                                noise_word(4 * i + 3));
}

KERNEL link_chain(char *base, uint32_t lines)
{
    for (size_t step = first_index(); step < lines; step += grid_threads())
        *(char **)(base + size_t(chain_line(step, lines)) * LINE_BYTES) =
            base + size_t(chain_line(step + 1, lines)) * LINE_BYTES;
}

KERNEL sum_words(const uint4 *vectors, size_t count, uint32_t *total)
{
    uint32_t sum = 0;
    for (size_t i = first_index(); i < count; i += grid_threads())
        sum += word_sum(vectors[i]);
    add_to_total(total, sum);
}

/* Keeps the card busy for a moment, and counts its clock meanwhile. */
KERNEL count_clock(Probe *probe)
{
    ClockCounter().finish(probe);
}

/* Marks the id of each SM: the ids need not be consecutive. A block stays long enough for the
 * others to be sent elsewhere. */
KERNEL roll_call(uint8_t *present)
{
    for (uint64_t start = read_ns(); read_ns() - start < 100000;) {
    }
    if (threadIdx.x == 0 && sm_id() < MAX_SM_IDS)
        present[sm_id()] = 1;
}
