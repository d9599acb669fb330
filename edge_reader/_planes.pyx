"""A pyramid's planes as C pointers, so that one kernel call can serve every level."""

cdef unsigned char NO_COLOUR = 128


cdef class Planes:
    """Level 0 borrows the colour planes of level 1, which are half its size."""

    def __init__(self, levels):
        cdef const unsigned char[:, ::1] view
        self.levels = levels  # Keeps the pointers alive.
        self.count = min(len(levels), MOST_LEVELS)
        for level in range(self.count):
            for plane in range(3):
                owner = 1 if plane and not level else level
                if owner < self.count:
                    view = levels[owner][plane]
                    self.at[level][plane] = Plane(&view[0, 0], view.shape[1], view.shape[0])
                else:
                    self.at[level][plane] = Plane(&NO_COLOUR, 1, 1)
