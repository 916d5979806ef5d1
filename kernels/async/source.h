/* The values of the parameter `source`, for the host and for kernels. */
#pragma once

enum { FROM_L2, FROM_DRAM, SAME_AGAIN };
