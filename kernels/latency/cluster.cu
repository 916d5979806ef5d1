#include "kernels/latency/chase.cuh"

#if __CUDA_ARCH__ >= 900

SHORT_LOADER(LoadCluster, "shared::cluster")

DEVICE uint32_t address_in_block(const void *own, uint32_t rank)
{
    uint32_t address = __cvta_generic_to_shared(own);
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    return address;
}

DEVICE void sync_cluster()
{
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

KERNEL __cluster_dims__(8, 1, 1) chase(Probe *probe, uint32_t owner, uint32_t count, uint32_t hops)
{
    /* Each cell points to the next, and is signed by its block. */
    extern __shared__ uint2 cells[];
    for (uint32_t i = 0; i < count; i++)
        cells[i] = {address_in_block(&cells[(i + 1) % count], blockIdx.x), blockIdx.x * count + i};
    sync_cluster();
    if (blockIdx.x == 0) {
        uint32_t address = address_in_block(cells, owner);
        time_laps(probe, [&] { address = follow<LoadCluster>(address, hops); });
        probe->output = LoadCluster::next(address + 4);
    }
    /* A block's shared memory goes when the block does. */
    sync_cluster();
}

#endif
