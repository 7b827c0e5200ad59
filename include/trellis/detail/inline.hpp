#pragma once

// Marks a function that is part of a sweep's step, and so belongs inside the flattened loop.
// Clang flattens one level only, and needs each marked. GCC flattens every level, but stops short
// beneath a function that is marked, which leaves the kernel's sums in memory.
#ifdef __clang__
#define TRELLIS_IN_STEP __attribute__((always_inline))
#else
#define TRELLIS_IN_STEP
#endif
