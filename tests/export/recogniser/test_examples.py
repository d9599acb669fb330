# ruff: noqa: E402
from itertools import groupby, product
from random import Random

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from edge_reader.reading.recogniser import UNKNOWN, Recogniser
from edge_reader.reading.strips import STRIDE, Kind, normalise
from edge_reader_export.recogniser import batches, losses, network
from edge_reader_export.recogniser.alphabet import EVERYDAY, as_read, language_of
from edge_reader_export.recogniser.texts import Texts, Words
from edge_reader_export.synth.strips import Example


def test_drawn_lines_are_labelled_as_the_bundled_recogniser_sees_them(examples):
    recogniser, rng = Recogniser(), Random(1)
    drawn = [examples.coloured(rng) for _ in range(250)]
    views = recogniser.views_of(
        [normalise(each.strip, recogniser.channels) for each in drawn], [0] * len(drawn)
    )
    pairs = list(zip(drawn, views, strict=True))
    assert {each.kind for each in drawn} == set(Kind)
    assert np.mean([each.kind == view.kind for each, view in pairs]) > 0.8
    edges = [abs(each.edges[:, [0, -1]] - view.ink).mean() for each, view in pairs if each.edges is not None]
    assert np.median(edges) < 0.05
    counted = [
        (each, np.array(view.centres))
        for each, view in pairs
        if each.text and len(each.text) == len(view.centres)
    ]
    assert len(counted) > 80
    assert (
        np.median([abs(each.centres - centres * each.strip.shape[1]).mean() for each, centres in counted]) < 2
    )


def test_some_lines_have_a_character_outside_the_alphabet_and_it_is_labelled_unknown(examples):
    rng = Random(0)
    text = "".join(examples.coloured(rng).text for _ in range(300))
    assert UNKNOWN in text
    assert set(text) <= set(EVERYDAY)


def test_a_strip_in_a_training_row_comes_out_as_it_does_alone(examples):
    torch.manual_seed(0)
    columns = network.Columns(network.Size(1, 1, 32, 16)).eval()
    for module in columns.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            torch.nn.init.normal_(module.bias)
    batch = batches.Batches(examples, 1, 0)[0]
    together, _ = columns(batch.pixels, batch.kinds != batches.NO_KIND)
    for start, width in zip(batch.starts.tolist(), batch.widths, strict=True):
        alone, _ = columns(batch.pixels[:, :, STRIDE * start : STRIDE * (start + width)])
        assert torch.allclose(alone, together[start : start + width], atol=1e-4)


@pytest.mark.parametrize("is_photo", [False, True])
@pytest.mark.parametrize("compared", [[], [0, 2, 2]])
@pytest.mark.parametrize("last_bias", [0, -50])
def test_ctc_is_the_sum_over_paths_and_a_photo_need_not_list_its_marks(is_photo, compared, last_bias):
    """The alphabet's last letter is not in the batch, so it counts only at the columns that are compared."""
    torch.manual_seed(0)
    alphabet = batches.MARKS + "abz"
    example = Example(np.zeros((32, 12, 2)), Kind.ROW, "ab", None if is_photo else np.zeros(2))
    batch = batches.batch_of([(example, 0)], 1, {character: k for k, character in enumerate(alphabet)})
    table, bias, vectors = (
        torch.randn(len(alphabet), 5),
        torch.randn(len(alphabet)),
        torch.randn(len(batch.kinds), 5),
    )
    present, compared = (
        torch.randn(len(vectors), requires_grad=True),
        torch.tensor(compared, dtype=torch.long),
    )
    bias[-1] = last_bias
    scores = vectors.requires_grad_() @ table.T + bias
    loss = losses.ctc(vectors, present, table, bias, batch, compared, scores[compared].logsumexp(1))

    scores = scores.clone()
    scores[[column for column in range(3) if column not in compared], -1] = -torch.inf
    chances = torch.cat([scores.softmax(1) * present.sigmoid()[:, None], (-present).sigmoid()[:, None]], 1)
    total, symbols = 0, [*alphabet, ""]
    for path in product(range(len(symbols)), repeat=3):
        text = "".join(symbols[step] for step, _ in groupby(path))
        if ("".join(filter(str.isalnum, text)) if is_photo else text) == "ab":
            total = total + chances[range(3), path].prod()
    wanted = -total.log() / 2
    assert loss.item() == pytest.approx(wanted.item(), rel=1e-4)
    slopes = (torch.autograd.grad(each, (present, vectors), retain_graph=True) for each in (loss, wanted))
    assert all(torch.allclose(*pair, atol=1e-4) for pair in zip(*slopes, strict=True))


def test_a_chinese_list_teaches_both_forms_and_its_rare_characters():
    texts = Texts([Words.of("dishes", "zh-Hans", [("鲟鱼", 1)])], "abc")
    assert {words.language: words.urn.items for words in texts.lists} == {
        "zh-Hans": ["鲟鱼"],
        "zh-Hant": ["鱘魚"],
    }
    assert set(texts.alphabet) == set("abc鲟鱼鱘魚")


def test_folding_keeps_circled_numbers():
    assert as_read("ＥＸＩＴ　① ｶﾞｽ・") == "EXIT ① ガス·"


@pytest.mark.parametrize(
    ("text", "language"),
    [("Exit 2", "en"), ("2번 출구", "ko"), ("車站", "zh-Hant"), ("车站", "zh-Hans"), ("東京の駅", "ja")],
)
def test_a_transcript_has_the_language_of_its_characters(text, language):
    assert language_of(text) == language
