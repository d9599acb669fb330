"""A pyramid's planes as C pointers, so that one kernel call can serve every level."""

PLANES = LUMA, RED, BLUE
POLARITIES = DARK, LIGHT

cdef unsigned char NO_COLOUR = 128


cdef class Planes:
    """Level 0 borrows the colour planes of level 1, which are half its size."""

    def __init__(self, levels, const unsigned char[:, ::1] detail):
        cdef const unsigned char[:, ::1] view
        self.arrays = levels, detail  # Keeps the pointers alive.
        self.count = min(len(levels), MOST_LEVELS)
        for level in range(self.count):
            for plane in range(3):
                owner = 1 if plane and not level else level
                if owner < self.count:
                    view = levels[owner][plane]
                    self.at[level][plane] = Plane(&view[0, 0], view.shape[1], view.shape[0], 0.5**owner, 0.5**owner)
                else:
                    self.at[level][plane] = Plane(&NO_COLOUR, 1, 1, 0, 0)
        self.detail = Plane(
            &detail[0, 0], detail.shape[1], detail.shape[0],
            detail.shape[1] / <float>self.at[0][0].width, detail.shape[0] / <float>self.at[0][0].height,
        )
