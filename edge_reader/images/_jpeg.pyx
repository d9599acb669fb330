"""The inner loop of a baseline JPEG: from its Huffman codes to BGR pixels, starting at any unit.

Any stream is safe to decode. Tables are indexed by masked bits, and no block begins past the stream's end.
"""

from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy, memset

from ..simd cimport vectorised

import numpy as np

cdef extern from *:
    """
    #ifdef __x86_64__
    #define LANES 8
    #else
    #define LANES 4
    #endif
    typedef float lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
    """
    enum: LANES
    ctypedef float lanes  # One vector register, so that a sum stays out of memory.
    # As `vectorised`, for a function that spells its vectors out and needs all the registers for itself.
    ctypedef void using_lanes "__attribute__((noinline)) EDGE_READER_CLONES(avx2) void"
    uint64_t __builtin_bswap64(uint64_t) nogil
    void __builtin_prefetch(const void*, int) nogil

cpdef enum:
    CODE_BITS = 16
    PAIR_BITS = 11  # These mostly hold two coefficients, and a table of them stays in the cache.
    SLACK = 512  # bytes after the stream, which are more than one block can take
    PATCH = 16  # pixels that are summed at once
    MOST_PIXELS = 256  # of a unit

cdef enum:
    PARTS = PATCH // 4  # the most registers that a patch takes
    LAST = 63  # place in the zigzag
    LONGEST_RUN = 16

cdef struct Code:
    int16_t length  # in bits, with the value that follows the code
    uint8_t size  # of that value, in bits
    uint8_t advance  # places in the zigzag

cdef struct Pair:
    int16_t length  # of both coefficients, or 0 if not even the first fits into PAIR_BITS
    uint8_t advance, next_advance
    int16_t value, next_value

cdef struct Block:
    int32_t plane, first_patch, patches

cdef struct Mark:
    int64_t bit  # at which a unit begins
    int32_t levels[3]  # the DC coefficient of each plane before it

cdef struct Terms:  # A block's coefficients.
    int count
    int places[LAST + 3]
    float values[LAST + 3]

cdef Code a_code
cdef Pair a_pair
cdef Block a_block
cdef Mark a_mark
CODE = np.asarray(<Code[:1]>&a_code).dtype
PAIR = np.asarray(<Pair[:1]>&a_pair).dtype
BLOCK = np.asarray(<Block[:1]>&a_block).dtype
MARK = np.asarray(<Mark[:1]>&a_mark).dtype


def unstuff(const uint8_t[::1] scan):
    """The coded bytes, less stuffed zeros and restart markers, up to any other marker. SLACK zeros follow."""
    stream = np.zeros(len(scan) + SLACK, np.uint8)
    cdef uint8_t[::1] out = stream
    cdef Py_ssize_t read = 0, written = 0, run
    cdef const uint8_t* found
    with nogil:
        while read < len(scan) - 1:
            found = <const uint8_t*>memchr(&scan[read], 0xFF, len(scan) - 1 - read)
            if not found:
                break
            run = found - &scan[read]
            memcpy(&out[written], &scan[read], run + (found[1] == 0))
            read, written = read + run + 2, written + run + (found[1] == 0)
            if found[1] and found[1] & 0xF8 != 0xD0:
                break
    return stream[: written + SLACK]


def paint(
    const uint8_t[::1] stream, const Code[:, :, ::1] codes, const Pair[:, :, ::1] pairs, Py_ssize_t interval,
    const Block[::1] blocks, const float[:, :, ::1] waves, const Py_ssize_t[::1] offsets,
    Mark[::1] marks, const Py_ssize_t[::1] firsts, uint8_t[:, :, :] corners,
):
    """Decode a row of units from each of `firsts`, and return the bit that follows the last.

    A unit starts from its own mark and sets the next one's. `corners` is the first pixel of each unit in the
    picture to fill, and `offsets` are the bytes from there to each of its pixels.
    """
    cdef Py_ssize_t row, column, unit, k
    cdef int64_t end = 8 * (len(stream) - SLACK)
    cdef Mark mark = marks[0]
    cdef float planes[3][MOST_PIXELS]
    with nogil:
        for row in range(len(firsts)):
            for column in range(corners.shape[1] if mark.bit <= end else 0):
                unit = firsts[row] + column
                mark = marks[unit]
                if interval and unit % interval == 0:
                    mark.bit, mark.levels = (mark.bit + 7) & ~7, [0, 0, 0]
                # In a turned picture, a unit's rows are far from the last one's. Every fifth pixel is in each.
                for k in range(0, len(offsets), 5):
                    __builtin_prefetch(&corners[row, column, 0] + offsets[k], 1)
                for k in range(3):
                    memset(planes[k], 0, sizeof(float) * max(len(offsets), PATCH))
                add_unit(
                    &stream[0], end, &mark, &codes[0, 0, 0], &pairs[0, 0, 0],
                    &blocks[0], len(blocks), <const lanes*>&waves[0, 0, 0], planes[0],
                )
                marks[unit + 1] = mark
                put_colours(planes[0], &corners[row, column, 0], &offsets[0], len(offsets))
    return mark.bit


cdef using_lanes add_unit(
    const uint8_t* stream, int64_t end, Mark* mark, const Code* codes, const Pair* pairs,
    const Block* blocks, int count, const lanes* waves, float* planes,
) noexcept nogil:
    """A patch is the sum of its block's waves, each times a coefficient. The first is summed as they come."""
    cdef Terms terms
    cdef lanes sums[PARTS]
    cdef lanes* out
    cdef int block, plane, patch, k
    for block in range(count):
        plane, mark.bit = blocks[block].plane, min(mark.bit, end + 1)
        out = <lanes*>(planes + plane * MOST_PIXELS + blocks[block].first_patch * PATCH)
        for patch in range(blocks[block].patches):
            for k in range(PATCH // LANES):
                sums[k] = out[k]
            if patch:
                for k in range(terms.count):
                    add_wave(sums, waves, terms.places[k], terms.values[k])
            else:
                mark.bit = add_block(
                    stream, mark.bit, &mark.levels[plane], codes + (2 * plane << CODE_BITS),
                    pairs + (2 * plane << PAIR_BITS), waves, sums, &terms if blocks[block].patches > 1 else NULL,
                )
            for k in range(PATCH // LANES):
                out[k] = sums[k]
            out, waves = out + PATCH // LANES, waves + (LAST + 1) * PATCH // LANES


cdef inline int64_t add_block(
    const uint8_t* stream, int64_t bit, int32_t* level, const Code* codes, const Pair* pairs,
    const lanes* waves, lanes* sums, Terms* terms,
) noexcept nogil:
    """Each look-up uses the bits that the last one left, so that it need not wait for the next to be loaded."""
    cdef uint64_t word = peek(stream, bit), ahead = word
    cdef Pair pair = look_up(codes, pairs, ahead, word, True)
    cdef size_t place = 0
    cdef int count = 0
    level[0] = <int16_t>(level[0] + pair.value)
    count = add_term(sums, waves, terms, count, place, level[0])
    codes, pairs = codes + (1 << CODE_BITS), pairs + (1 << PAIR_BITS)
    while place < LAST:
        ahead, bit = word << pair.length, bit + pair.length
        word = peek(stream, bit)
        # Near the end of the zigzag, the second coefficient could be the next block's.
        pair = look_up(codes, pairs, ahead, word, place + LONGEST_RUN < LAST)
        count = add_term(sums, waves, terms, count, place + pair.advance, pair.value)
        place += pair.advance + pair.next_advance
        count = add_term(sums, waves, terms, count, place, pair.next_value)
    if terms:
        terms.count = count
    return bit + pair.length


cdef inline uint64_t peek(const uint8_t* stream, int64_t bit) noexcept nogil:
    cdef uint64_t word
    memcpy(&word, stream + (bit >> 3), 8)
    return __builtin_bswap64(word) << (bit & 7)


cdef inline Pair look_up(
    const Code* codes, const Pair* pairs, uint64_t ahead, uint64_t word, bint takes_two
) noexcept nogil:
    """`ahead` is at least the first CODE_BITS of `word`."""
    cdef const Pair* pair = &pairs[ahead >> (64 - PAIR_BITS)]
    if pair.length and takes_two:
        return Pair(pair.length, pair.advance, pair.next_advance, pair.value, pair.next_value)
    cdef Code code = codes[ahead >> (64 - CODE_BITS)]
    cdef int mask = (1 << code.size) - 1, bits = (word >> (-code.length & 63)) & mask
    return Pair(code.length, code.advance, 0, bits - (mask & -(2 * bits < mask)), 0)


cdef inline int add_term(
    lanes* sums, const lanes* waves, Terms* terms, int count, size_t place, int value
) noexcept nogil:
    add_wave(sums, waves, place & LAST, value)
    if terms:
        terms.places[count], terms.values[count] = place & LAST, value
    return count + (value != 0)


cdef inline void add_wave(lanes* sums, const lanes* waves, size_t place, float value) noexcept nogil:
    cdef size_t k
    for k in range(PATCH // LANES):
        sums[k] += waves[place * (PATCH // LANES) + k] * value


cdef vectorised put_colours(const float* planes, uint8_t* corner, const Py_ssize_t* offsets, int count) noexcept nogil:
    """From YCbCr, as JFIF defines it."""
    cdef uint32_t colours[MOST_PIXELS]
    cdef float luma, blue, red
    cdef int k
    for k in range(count):
        luma, blue, red = planes[k] + <float>128.5, planes[MOST_PIXELS + k], planes[2 * MOST_PIXELS + k]
        colours[k] = (
            byte(luma + <float>1.772 * blue)
            | byte(luma - <float>0.344136 * blue - <float>0.714136 * red) << 8
            | byte(luma + <float>1.402 * red) << 16
        )
    for k in range(count):
        memcpy(corner + offsets[k], &colours[k], 3)


cdef inline int byte(float level) noexcept nogil:
    return min(max(<int>level, 0), 255)
