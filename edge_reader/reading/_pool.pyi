from ._columns import View

class Pool:
    candidates: list[tuple[str, float]]  # the texts of any view, the best first, each with its share
    text: str  # the best, unless that has no letter or digit
    unknown: float  # the probability of a character outside the alphabet
    other_script: float  # the probability of a script that we do not read
    is_no_text: bool
    line_features: dict[str, float]  # those of `score.DEFAULT_WEIGHTS` that hold for any text
    features: dict[str, float]  # the same, and those of `text`
    def __init__(
        self, views: tuple[View, ...], languages: tuple[float, ...], finders_score: float, is_at_edge: bool
    ) -> None: ...
    def log_likelihood(self, text: str) -> float: ...
    def form_cost(self, text: str) -> float:
        """The nats against a text's character forms, in the language that suits it and its sign best."""

def probability(features: dict[str, float], weights: dict[str, float]) -> float: ...
