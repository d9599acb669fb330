"""Weighs the texts of one line against all of its views, and gives the features of the best one's score."""

cimport cython
from libc.math cimport INFINITY, exp, log, tanh

from ..text import key_of
from ._vote import form_costs
from .strips import Kind

cdef double LEAST_CHANCE = 1e-4
cdef int OTHER_SCRIPT = Kind.OTHER_SCRIPT, NOT_TEXT = Kind.NOT_TEXT, KINDS = len(Kind)


@cython.final
cdef class Pool:
    cdef tuple views, languages
    cdef readonly list candidates
    cdef readonly str text
    cdef readonly double unknown, other_script
    cdef readonly bint is_no_text
    cdef readonly dict line_features, features

    def __init__(self, tuple views, tuple languages, double finders_score, bint is_at_edge):
        self.views, self.languages = views, languages
        self.candidates, self.text, self.line_features, self.features = [], "", {}, {}
        if views:
            priors = {text: prior for view in views for text, prior in view.priors.items()}
            self.rank(priors)
            self.describe_line(finders_score, is_at_edge)
            if key := key_of(self.candidates[0][0]):
                self.describe_text(key, priors[self.candidates[0][0]])

    cpdef double log_likelihood(self, str text) except? 1:
        cdef double total = 0
        for view in self.views:
            total += <double>view.likelihood(text)
        return total / len(self.views)

    cpdef double form_cost(self, str text) except? -1:
        cdef double least = INFINITY, own, others
        for own, others in zip(form_costs(text), self.languages):
            least = min(least, own + others)
        return least

    cdef rank(self, dict priors):
        texts = list(priors)
        totals = [self.log_likelihood(text) + <double>priors[text] - self.form_cost(text) for text in texts]
        cdef double highest = max(totals), whole = 0, total
        for total in totals:
            whole += exp(total - highest)
        for k in sorted(range(len(texts)), key=totals.__getitem__, reverse=True):
            self.candidates.append((texts[k], exp(<double>totals[k] - highest) / whole))

    cdef describe_line(self, double finders_score, bint is_at_edge):
        """The features that hold whichever text is given."""
        cdef double count = len(self.views), runs_on = 0, whole = 0, top = 0, nothing = 0, chance
        for view in self.views:
            runs_on, self.unknown = runs_on + view.runs_on / count, self.unknown + view.unknown / count
        for kind in range(KINDS):
            chance = 0
            for view in self.views:
                chance += <double>view.kinds[kind] / count
            chance = exp(chance)
            if kind == OTHER_SCRIPT:
                self.other_script = chance
            elif kind == NOT_TEXT:
                nothing = chance
            whole, top = whole + chance, max(top, chance)
        self.other_script, self.is_no_text = self.other_script / whole, nothing == top
        self.line_features = {
            "not_text": log(self.other_script + nothing / whole + LEAST_CHANCE),
            "other_script": self.other_script * self.other_script,
            "faint": 1 - finders_score,
            "runs_on": runs_on,
            "at_edge": is_at_edge,
        }

    cdef describe_text(self, str key, double prior):
        cdef double own_share, other_share, share = 0, agreeing = 0
        self.text, own_share = self.candidates[0]
        for other, other_share in self.candidates:
            share += other_share * (other is self.text or key_of(other) == key)
        for view in self.views:
            agreeing += view.texts[0] == self.text or key_of(view.texts[0]) == key
        # The chance that the network gave to the text, had its case, spaces and mere marks been beyond doubt.
        cdef double fit = min(self.log_likelihood(self.text) - log(own_share / share), 0)
        self.features = {
            **self.line_features,
            "constant": 1,
            "share": log(share),
            "rivals": log(1 - min(share, 1) + LEAST_CHANCE),
            "misfit": log(0.01 - fit),
            "agreement": agreeing / len(self.views),
            "one_view": len(self.views) == 1,
            "unknown": self.unknown,
            "prior": max(prior / len(self.text), -3),
            "length": log(len(key)),
            "one_letter": len(key) == 1,
            "is_ascii": self.text.isascii(),
        }


def probability(dict features, dict weights):
    cdef double odds = 0, value
    for name, value in features.items():
        odds += <double>weights.get(name, 0) * value
    return 0.5 + 0.5 * tanh(odds / 2)
