# A blob that lies in a line.
cdef struct Member:
    int line, blob
    float along  # From -1 at the line's start to 1 at its end.
    float above, below  # The gaps to the top line and the base line, in heights of the line at that place.
    float width  # As a share of the line's length.
    bint is_tall  # It is a whole character and not a part.
