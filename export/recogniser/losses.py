"""What the recogniser is asked to get right on a batch."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import torch
from torch.nn import functional

from edge_reader.reading.recogniser import EDGES, KINDS, PRESENT
from edge_reader.reading.strips import STRIDE, Kind

from .batches import Batch
from .network import Recogniser

WEIGHTS = {"centres": 1.0, "ctc": 0.7, "present": 1.0, "kind": 0.6, "edges": 3.0}
RIVALS = 4
"""The likeliest classes at each character of a photo join the batch's, so that CTC has to tell them apart."""
MARKS = " .,-'():&!/·"
"""These are among every batch's classes."""
BLANK, BLANK_OR_MARK, ANY = range(3)
"""The first classes of CTC. Transcripts of photos often leave out spaces and punctuation, so there these
count as blank. In a column, the network need only say where the characters are."""


def losses(model: Recogniser, batch: Batch, index: Mapping[str, int]) -> dict[str, torch.Tensor]:
    vectors, figures = model.columns(torch.from_numpy(batch.pixels))
    table, present = model.table(), figures[:, PRESENT]
    kinds, edges = np.full(len(figures), -1), np.full((len(figures), 2), np.nan, np.float32)
    is_empty, is_photo = np.zeros(len(figures), bool), np.zeros(len(figures), bool)
    centres, classes = [], []
    for example, start in zip(batch.examples, batch.starts, strict=True):
        span = slice(start, start + example.strip.shape[1] // STRIDE)
        kinds[span] = example.kind
        if example.edges is not None and example.kind != Kind.NOT_TEXT:
            edges[span] = example.edges.T
        is_photo[span] = example.centres is None and example.kind == Kind.ROW
        if example.centres is not None and example.kind not in (Kind.ROW_OVERTURNED, Kind.OTHER_SCRIPT):
            at = start + example.centres / STRIDE - 0.5
            is_empty[span] = np.abs(np.arange(span.start, span.stop)[:, None] - at).min(axis=1, initial=9) > 1
            if example.kind == Kind.ROW:
                centres += at.clip(span.start, span.stop - 1.01).astype(int).tolist()
                classes += [index[character] for character in example.text]

    # Of the two columns round a character's centre, the network's choice must tell it from all others.
    columns = torch.tensor(centres)
    columns += present[columns + 1] > present[columns]
    scores = functional.linear(vectors[columns], table, model.table.bias)
    has_edges = torch.from_numpy(~np.isnan(edges[:, 0]))
    with torch.no_grad():
        seen = torch.from_numpy(is_photo) & (present > -1)
        rivals = functional.linear(vectors[seen][:200], table, model.table.bias).topk(RIVALS).indices
    return {
        "centres": functional.cross_entropy(scores.float(), torch.tensor(classes)),
        "ctc": ctc(model, table, vectors, present, batch, index, rivals.flatten().tolist()),
        "present": functional.softplus(present[torch.from_numpy(is_empty)]).mean(),
        "kind": functional.cross_entropy(figures[:, KINDS], torch.from_numpy(kinds), ignore_index=-1),
        "edges": functional.smooth_l1_loss(
            figures[has_edges][:, EDGES], torch.from_numpy(edges)[has_edges], beta=0.03
        ),
    }


def ctc(
    model: Recogniser,
    table: torch.Tensor,
    vectors: torch.Tensor,
    present: torch.Tensor,
    batch: Batch,
    index: Mapping[str, int],
    rivals: list[int],
) -> torch.Tensor:
    """For each character, over the batch's classes alone."""
    lines = []
    for example, start in zip(batch.examples, batch.starts, strict=True):
        if example.kind not in (Kind.ROW_OVERTURNED, Kind.OTHER_SCRIPT):
            is_photo = example.centres is None and example.kind == Kind.ROW
            text = [index[c] for c in example.text if c.isalnum() or not is_photo]
            lines.append((example.kind, is_photo, text, start, example.strip.shape[1] // STRIDE))
    _, _, texts, starts, widths = zip(*lines, strict=True)
    marks = [index[mark] for mark in MARKS]
    classes = list(dict.fromkeys([*marks, *(c for text in texts for c in text), *rivals]))
    place = {c: 3 + k for k, c in enumerate(classes)}
    chosen = torch.tensor(classes)
    here, blank = functional.logsigmoid(present)[:, None], functional.logsigmoid(-present)[:, None]
    letters = (
        functional.linear(vectors, table[chosen], model.table.bias[chosen]).float().log_softmax(1) + here
    )
    is_mark = torch.tensor([not model.alphabet[c].isalnum() for c in classes])
    either = torch.cat([blank, letters[:, is_mark]], 1).logsumexp(1, keepdim=True)
    chances = torch.cat([blank, either, here, letters], 1)

    # Each line gets a small table of its own: its blank, and then its characters.
    longest, most = max(widths), max(map(len, texts))
    own, targets = np.zeros((len(lines), most + 1), int), np.zeros((len(lines), most), int)
    for row, (kind, is_photo, text, _, _) in enumerate(lines):
        wanted = [place[c] if kind == Kind.ROW else ANY for c in text]
        distinct = [BLANK_OR_MARK if is_photo else BLANK, *dict.fromkeys(wanted)]
        own[row, : len(distinct)], targets[row, : len(text)] = distinct, [distinct.index(c) for c in wanted]
    steps = np.minimum(np.arange(longest)[:, None] + starts, len(chances) - 1)
    picked = chances.flatten().gather(
        0, torch.from_numpy(steps[..., None] * chances.shape[1] + own).flatten()
    )
    picked = picked.view(longest, len(lines), -1)
    # torch's gradient is right only for rows that sum to one, so the sums are taken out and put back.
    sums = picked.logsumexp(2, keepdim=True)
    lengths, counts = torch.tensor(widths), torch.tensor([len(text) for text in texts])
    loss = functional.ctc_loss(
        picked - sums, torch.from_numpy(targets), lengths, counts, reduction="none", zero_infinity=True
    )
    loss = loss - (sums[..., 0] * (torch.arange(longest)[:, None] < lengths)).sum(0)
    return loss.sum() / counts.sum()
