# The verifier's view of a band. strips.py describes it.

cdef enum:
    ROWS = 32
    ROWS_PER_HEIGHT = 18
    PIXELS_PER_HEIGHT = 16  # along the strip
    STRIDE = 4  # pixels a column
    UPRIGHT_LEVEL = 192  # the steepness of an upright band; that of a level one is 128
