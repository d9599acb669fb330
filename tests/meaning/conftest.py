import pytest

from edge_reader.layout import make_signs
from edge_reader.meaning import Explainer
from edge_reader.result import Line, Script


@pytest.fixture
def explained():
    """Explains signs, each a list of lines from top to bottom. A line is a text, or a text and its score."""

    def explained(*signs, apart=500, **options):
        lines, groups = [], []
        for sign in signs:
            groups.append(range(len(lines), len(lines) + len(sign)))
            for text, score in (line if isinstance(line, tuple) else (line, 1) for line in sign):
                top = 50 * len(lines) + apart * len(groups)
                quad = (0, top), (200, top), (200, top + 40), (0, top + 40)
                lines.append(Line(quad, Script.HAN, 1, text=text, text_score=score))
        return Explainer(romanizes=True, **options).explain(lines, make_signs(lines, groups))

    return explained
