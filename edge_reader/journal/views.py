"""Keeps the table of views, from which signs are matched and listed without reading their lines.

A view is one sighting of a sign: the lines of one sign in one photo, or one track of a camera.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter

from .matching import Match, find_signs
from .places import Place
from .schema import insert
from .wording import Wording, spelt, wording_of


def add_track_view(database: sqlite3.Connection, wording: Wording, place: Place, **seen: object) -> int:
    """Add the view of a camera's track. `seen` is its `source`, `time` and `utc_offset`."""
    # A track's text has settled over many frames, and a board that changes by one letter says something new.
    (match,) = find_signs(database, [wording], place, forgives_slips=False)
    return add_view(database, match or add_sign(database, place), wording, **seen)


def add_photo_views(
    database: sqlite3.Connection, wordings: Sequence[Wording], place: Place, photo: int, **seen: object
) -> list[int]:
    """Add a view for each sign of a photo, and return their ids. `seen` is as for a track."""
    matches = find_signs(database, wordings, place, forgives_slips=True)
    return [
        add_view(database, match or add_sign(database, place), wording, photo=photo, number=number, **seen)
        for number, (match, wording) in enumerate(zip(matches, wordings, strict=True), 1)
    ]


def add_sign(database: sqlite3.Connection, place: Place) -> Match:
    return Match(insert(database, "signs", point=json.dumps(place.point)), place)


def add_view(database: sqlite3.Connection, sign: Match, wording: Wording = (), **columns: object) -> int:
    return insert(database, "views", sign=sign.sign, place=sign.place.cell(), **_summary(wording), **columns)


def summarise(database: sqlite3.Connection, views: Sequence[int]) -> None:
    """Bring these views up to date with their lines.

    A view's worth never falls, so that deleting a false line does not bring up a view that still has it.
    """
    select = """
        SELECT view, source, time, utc_offset, coalesce(corrected_text, text) AS text,
            iif(corrected_text IS NULL, text_score, 1) AS score,
            coalesce(corrected_text, corrected_script, corrected_language) IS NOT NULL AS is_corrected
        FROM lines CROSS JOIN sightings USING (id)
        WHERE view IN (SELECT value FROM json_each(?)) ORDER BY view, id"""
    update = """
        UPDATE views SET wording = :wording, scores = :scores, worth = max(worth, :worth),
            is_corrected = :is_corrected, source = :source, time = :time, utc_offset = :utc_offset
        WHERE id = :view"""

    def columns(lines: list[sqlite3.Row]) -> dict[str, object]:
        wording = wording_of((line["text"], line["score"]) for line in lines)
        return {**lines[0], **_summary(wording), "is_corrected": any(line["is_corrected"] for line in lines)}

    rows = database.execute(select, (json.dumps(list(views)),))
    database.executemany(update, (columns(list(lines)) for _, lines in groupby(rows, itemgetter("view"))))


def after_rearranging(database: sqlite3.Connection, views: Sequence[int]) -> None:
    """Lines left or joined these views. Empty ones go, and the others' meanings are no longer true."""
    delete = "DELETE FROM views WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM lines WHERE view = ?1)"
    signs = {
        sign for view in views for (sign,) in database.execute("SELECT sign FROM views WHERE id = ?", (view,))
    }
    database.executemany(delete, zip(views))
    database.executemany("UPDATE views SET meaning = NULL WHERE id = ?", zip(views))
    drop_unseen(database, signs)
    summarise(database, views)


def drop_unseen(database: sqlite3.Connection, signs: Iterable[int]) -> None:
    """Delete those of these signs that have no view."""
    delete = "DELETE FROM signs WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM views WHERE sign = ?1)"
    database.executemany(delete, zip(signs))


def _summary(wording: Wording) -> dict[str, object]:
    return {
        "wording": spelt(wording),
        "scores": " ".join(str(round(line.score, 2)) for line in wording),
        "worth": sum(len(line.text) * line.score for line in wording),
    }
