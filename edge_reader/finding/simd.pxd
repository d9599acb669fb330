# A function that returns `vectorised` is compiled twice on x86-64 Linux, for AVX2 and for the baseline, and
# the loader picks one. NEON is part of the aarch64 baseline, so there one copy does.

cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
    #define EDGE_READER_CLONES __attribute__((target_clones("avx2", "default")))
    #else
    #define EDGE_READER_CLONES
    #endif
    """
    ctypedef void vectorised "EDGE_READER_CLONES void"
