"""What the recogniser is asked to get right on a batch."""

from __future__ import annotations

import torch
from torch.nn import functional

from edge_reader.reading.recogniser import EDGES, KINDS, PRESENT

from .batches import NO_KIND, Batch
from .network import Recogniser

WEIGHTS = {"centres": 1.0, "ctc": 0.8, "present": 1.0, "kind": 0.6, "edges": 3.0}
PHOTO_COLUMNS = 1.5
"""For each character of a photo, so many of its columns are compared with the whole alphabet."""


def losses(model: Recogniser, batch: Batch) -> dict[str, torch.Tensor]:
    vectors, figures = model.columns(batch.pixels, batch.kinds != NO_KIND)
    table, bias, present = model.table(), model.table.bias, figures[:, PRESENT]

    # The whole alphabet is costly, so it is consulted only where characters are. For a drawn one, that is the
    # network's choice of the two columns round its centre.
    centres = batch.centres + (present[batch.centres + 1] > present[batch.centres])
    likely = present.masked_fill(~batch.is_photo, -torch.inf).topk(
        int(PHOTO_COLUMNS * batch.photo_characters)
    )
    compared = torch.cat([centres, likely.indices])
    scores = functional.linear(vectors[compared], table, bias).float()
    sums = scores.logsumexp(1)
    wanted = scores[: len(centres)].gather(1, batch.centre_classes[:, None])[:, 0]

    has_edges = ~batch.edges.isnan()
    errors = functional.smooth_l1_loss(
        figures[:, EDGES], batch.edges.nan_to_num(), reduction="none", beta=0.03
    )
    return {
        "centres": (sums[: len(centres)] - wanted).sum() / max(len(centres), 1),
        "ctc": ctc(vectors, present, table, bias, batch, compared, sums),
        "present": _mean(functional.softplus(present), batch.is_empty),
        "kind": functional.cross_entropy(figures[:, KINDS], batch.kinds, ignore_index=NO_KIND),
        "edges": _mean(errors, has_edges),
    }


def _mean(values: torch.Tensor, where: torch.Tensor) -> torch.Tensor:
    return (values * where).sum() / where.sum().clamp(min=1)


def ctc(
    vectors: torch.Tensor,
    present: torch.Tensor,
    table: torch.Tensor,
    bias: torch.Tensor,
    batch: Batch,
    compared: torch.Tensor,
    sums: torch.Tensor,
) -> torch.Tensor:
    """The loss for each character.

    The columns `compared` have the softmax's log `sums` over the whole alphabet. At the others it runs over
    the batch's classes alone.
    """
    scores = functional.linear(vectors, table[batch.classes], bias[batch.classes]).float()
    here, blank = functional.logsigmoid(present), functional.logsigmoid(-present)
    # Two narrow characters may share a column, which is then compared twice.
    times = torch.zeros_like(here).index_add(0, compared, torch.ones_like(sums))
    whole = torch.zeros_like(here).index_add(0, compared, sums) / times.clamp(min=1)
    offsets = here - torch.where(times > 0, whole, scores.logsumexp(1))
    # Transcripts of photos often leave out spaces and punctuation, so there these count as blank.
    or_mark = torch.logaddexp(blank, scores[:, : batch.marks].logsumexp(1) + offsets)
    blank = torch.where(batch.is_photo, or_mark, blank)

    # Each line gets a small table of its own: its blank, and then its characters.
    along = torch.arange(max(batch.widths), device=present.device)
    steps = (batch.starts[:, None] + along).clamp(max=len(present) - 1)
    with torch.autocast(present.device.type, enabled=False):
        letters = vectors.float()[steps] @ table[batch.own_classes].mT + bias[batch.own_classes][:, None]
    letters = torch.where(batch.is_row[:, None, None], letters + offsets[steps, None], here[steps, None])
    chances = torch.cat([blank[steps, None], letters], 2)
    # torch's gradient is right only for rows that sum to one, so the sums are taken out and put back.
    totals = chances.logsumexp(2, keepdim=True)
    widths, lengths = torch.tensor(batch.widths), torch.tensor(batch.lengths)
    loss = functional.ctc_loss(
        (chances - totals).transpose(0, 1),
        batch.targets,
        widths,
        lengths,
        reduction="none",
        zero_infinity=True,
    )
    is_inside = along < widths.to(present.device)[:, None]
    return (loss - (totals[..., 0] * is_inside).sum(1)).sum() / max(sum(batch.lengths), 1)
