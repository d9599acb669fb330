"""A *frame* is the four corners of a strip in the picture, clockwise from the strip's top-left. Points are x + iy."""

cimport cython
from libc.math cimport rint, sqrt

import numpy as np


cdef inline double norm(double complex step) noexcept:
    return sqrt(step.real * step.real + step.imag * step.imag)


cdef inline double cross(double complex a, double complex b) noexcept:
    return a.real * b.imag - a.imag * b.real


cdef inline tuple rounded(double complex point):
    return rint(10 * point.real) / 10, rint(10 * point.imag) / 10


@cython.final
cdef class Frame:
    cdef readonly double complex a, b, c, d, middle, along
    cdef readonly double length, height

    def __init__(self, double complex a, double complex b, double complex c, double complex d):
        self.a, self.b, self.c, self.d, self.middle, self.along = a, b, c, d, (a + b + c + d) / 4, (b - a + c - d) / 2
        self.length, self.height = max((norm(b - a) + norm(c - d)) / 2, 1), max((norm(c - b) + norm(d - a)) / 2, 1)

    @staticmethod
    @cython.boundscheck(True)
    def of(corners, int first=0):
        cdef double complex[4] points
        cdef double x, y
        cdef int k
        for k in range(4):
            x, y = corners[(first + k) & 3]
            points[k] = x + 1j * y
        return Frame(points[0], points[1], points[2], points[3])

    @staticmethod
    def of_line(line):
        return Frame.of(line.quad, line.vertical)

    @staticmethod
    def between(double complex start, double complex end, double complex down):
        return Frame(start - down / 2, end - down / 2, end + down / 2, start + down / 2)

    @property
    def size(self):
        return self.length, self.height

    @property
    def thickness(self):
        return min(self.length, self.height)

    @property
    def corners(self):
        return np.array((self.a, self.b, self.c, self.d)).view(float).reshape(4, 2)

    @property
    def quad(self):
        return rounded(self.a), rounded(self.b), rounded(self.c), rounded(self.d)

    @property
    def box(self):
        cdef double complex a = self.a, b = self.b, c = self.c, d = self.d
        return (
            min(a.real, b.real, c.real, d.real), min(a.imag, b.imag, c.imag, d.imag),
            max(a.real, b.real, c.real, d.real), max(a.imag, b.imag, c.imag, d.imag),
        )

    cpdef double complex at(self, double x, double y) noexcept:
        return (1 - y) * ((1 - x) * self.a + x * self.b) + y * ((1 - x) * self.d + x * self.c)

    def within(self, points):
        return Frame(*[self.at(x, y) for x, y in points])

    def with_margins(self, double side, double end):
        end *= self.height / self.length
        return Frame(self.at(-end, -side), self.at(1 + end, -side), self.at(1 + end, 1 + side), self.at(-end, 1 + side))

    def homography(self, double width, double height):
        """Heckbert's (1989) map from a square to a quad. Corners lie on pixels' edges, and OpenCV counts from centres."""
        cdef double complex skew = self.a - self.b + self.c - self.d, right = self.b - self.c, lower = self.d - self.c
        cdef double area = cross(right, lower) or 1, g = cross(skew, lower) / area, h = cross(right, skew) / area
        cdef double complex a = self.a - (0.5 + 0.5j), b = self.b - (0.5 + 0.5j), d = self.d - (0.5 + 0.5j)
        cdef double complex x = (b - a + g * b) / width, y = (d - a + h * d) / height, start = a + (x + y) / 2
        g, h = g / width, h / height
        return np.array((x.real, y.real, start.real, x.imag, y.imag, start.imag, g, h, 1 + (g + h) / 2)).reshape(3, 3)

    def moved(self, origin, scale):
        cdef double left = origin[0], top = origin[1], across = scale[0], down = scale[1]
        cdef double complex[4] points = [self.a, self.b, self.c, self.d]
        for k in range(4):
            points[k] = (points[k].real - left) * across + 1j * (points[k].imag - top) * down
        return Frame(points[0], points[1], points[2], points[3])


def stretch_of(line, double start, double end):
    cdef Frame frame = Frame.of_line(line)
    # Under perspective, the nearer end is the higher one, and its half of the text takes up more.
    cdef double near = norm(frame.d - frame.a) or 1, far = norm(frame.c - frame.b) or 1
    start, end = start * near / (start * near + (1 - start) * far), end * near / (end * near + (1 - end) * far)
    a, b = rounded(frame.at(start, 0)), rounded(frame.at(end, 0))
    c, d = rounded(frame.at(end, 1)), rounded(frame.at(start, 1))
    return (d, a, b, c) if line.vertical else (a, b, c, d)
