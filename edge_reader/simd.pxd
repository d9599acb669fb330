# A function that returns `vectorised` is compiled twice on x86-64 Linux, for AVX2 and for the baseline, and
# the loader picks one. NEON is part of the aarch64 baseline, so there one copy does.
# `counting_bits` does the same for POPCNT, which the x86-64 baseline lacks too.

cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
    #define EDGE_READER_CLONES(extension) __attribute__((target_clones(#extension, "default")))
    #else
    #define EDGE_READER_CLONES(extension)
    #endif
    """
    ctypedef void vectorised "EDGE_READER_CLONES(avx2) void"
    ctypedef void counting_bits "EDGE_READER_CLONES(popcnt) void"
