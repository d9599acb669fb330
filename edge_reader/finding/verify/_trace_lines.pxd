# What the verifier has made of one line. A stored model lists these names in this order.
cdef struct Measures:
    float text, weakest  # The mean and the least probability of its columns.
    float logit, aspect
    float open_start, open_end  # 1 if the line reaches that end of its strip, and so may go on.
    float rescale, offset, turn  # How far it lies from the band that was asked about.
    float roughness  # of its edges
    float beyond  # How much like text the columns past its ends are.
    float pose  # The probability of its pose. This and the rest are filled in by `take_poses` and `inherit`.
    float looks  # How often the verifier has seen it.
    float earlier_logit, rank
