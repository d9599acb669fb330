"""What a surveyor's changes do to the signs: lines are corrected, moved, added and deleted."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Hashable, Sequence
from typing import Any

from .entry import NO_QUAD
from .matching import Match, find_signs, wording_in
from .merging import is_disputed
from .places import Place, place_of_stored_photo
from .query import entries_of_views
from .rows import delete_lines
from .schema import insert
from .views import add_sign, add_view, after_rearranging, drop_unseen, summarise
from .wording import SLIP_FREE_SCORE, say_the_same, surest_beyond

VIEWS = "SELECT views.*, point FROM views JOIN signs ON signs.id = sign"

Target = int | str
"""The id of a sign, or a name for a new one."""
NEW = "new"
"""A name that stands for another new sign in each photo."""


class Edits:
    """One set of changes, inside the caller's transaction. Signs are matched again at `finish`.

    A change that cannot be made raises a `ValueError` that says why.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._corrected: set[int] = set()
        self._reworded: set[int] = set()
        self._rearranged: set[int] = set()
        self._asked_for: set[int] = set()
        """The added lines that a call of `add` has made or found."""
        self._new_signs: dict[Hashable, Match] = {}

    def correct(self, line: int, **columns: str | None) -> None:
        """Set a line's `corrected_text`, `corrected_script` and `corrected_language`."""
        view = self._view_of(line)["id"]
        self._corrected.add(view)
        (before,) = self._one("SELECT corrected_text FROM lines WHERE id = ?", line)
        if columns["corrected_text"] != before:
            self._reworded.add(view)
        settings = ", ".join(f"{name} = :{name}" for name in columns)
        self._database.execute(f"UPDATE lines SET {settings} WHERE id = :id", columns | {"id": line})

    def move(self, line: int, target: Target) -> None:
        old = self._view_of(line)
        view = self._view_under(self._sign(target, _place_of(old), old["photo"] or -old["id"]), old)
        self._database.execute(
            "UPDATE lines SET view = ?, row = NULL, cell = NULL WHERE id = ?", (view, line)
        )
        self._rearranged |= {old["id"], view}

    def add(self, target: Target, photo: int | None, text: str, script: str, language: str | None) -> bool:
        """Add a line that the finder missed, to a photo or else to the best view of the sign.

        Return False if an earlier import added it. It has no quad and no crop, and its text is a correction.
        Add before any `move`, which may leave a view with no line.
        """
        if photo is None:
            assert isinstance(target, int)
            self._known_sign(target)
            seen = self._one(f"{VIEWS} WHERE sign = ? ORDER BY worth DESC, views.id", target)
            beside = self._one("SELECT * FROM lines JOIN sightings USING (id) WHERE view = ?", seen["id"])
            photo = seen["photo"]
        else:
            seen = beside = self._one("SELECT *, id AS photo FROM photos WHERE id = ?", photo)
        if self._was_added(text, target, photo):
            return False
        position = {"latitude": beside["latitude"], "longitude": beside["longitude"]}
        place = place_of_stored_photo(**position, time=seen["time"])
        view = self._view_under(self._sign(target, place, photo), seen)
        unread = {"script": str(script), "score": 1, "vertical": False, "quad": json.dumps(NO_QUAD)}
        line = insert(
            self._database, "sightings", time=seen["time"], source=seen["source"], **unread, **position
        )
        when = {"saved": beside["saved"], "utc_offset": seen["utc_offset"]}
        insert(
            self._database,
            "lines",
            id=line,
            view=view,
            corrected_text=text,
            corrected_language=language,
            **when,
        )
        self._database.execute("UPDATE photos SET last_line = ? WHERE id = ?", (line, photo))
        self._rearranged.add(view)
        self._asked_for.add(line)
        return True

    def is_pinned(self, line: int) -> bool:
        """Say whether a person chose the line's sign."""
        return bool(self._view_of(line)["is_pinned"])

    def finish(self, deleted: Sequence[int] = ()) -> None:
        """Delete these lines, and file each view whose text has changed under the sign that it now shows."""
        reworded = sorted(self._reworded.union(delete_lines(self._database, deleted)))
        after_rearranging(self._database, sorted(self._rearranged))
        # All get their new wording first, so that views which were corrected alike stay together.
        summarise(self._database, sorted(self._corrected))
        for view in reworded:
            if row := self._one(f"{VIEWS} WHERE views.id = ? AND NOT is_pinned", view):
                (self._refile_photo if row["photo"] else self._refile_track)(row)

    def _refile_track(self, view: sqlite3.Row) -> None:
        """A camera's sign is one exact text, so a track goes where its new text belongs."""
        differing = "SELECT 1 FROM views WHERE sign = ? AND wording != ? AND NOT is_pinned"
        if match := self._other_sign_like(view):
            self._refile(view, match)
        elif self._one(differing, view["sign"], view["wording"]):
            self._refile(view, add_sign(self._database, _place_of(view)))

    def _refile_photo(self, view: sqlite3.Row) -> None:
        """A correction holds for the whole sign, unless it names another sign or another view disputes it."""
        wording = wording_in(view)
        query = f"{VIEWS} WHERE sign = ? AND views.id != ?"
        others = self._database.execute(query, (view["sign"], view["id"])).fetchall()
        lines = entries_of_views(self._database, [each["id"] for each in (view, *others)])
        as_read = [other for other in others if not any(line.is_reworded for line in lines[other["id"]])]
        must_leave = any(is_disputed(lines[view["id"]], lines[other["id"]]) for other in others)
        if not must_leave and any(say_the_same(wording, wording_in(other)) for other in as_read):
            return
        if match := self._other_sign_like(view):
            self._refile(view, match)
            # If no view was sure of the old text, they were all misread.
            if all(surest_beyond(wording_in(other), wording) < SLIP_FREE_SCORE for other in as_read):
                for other in as_read:
                    if not other["is_pinned"] and match.sign not in self._signs_in(other["photo"]):
                        self._refile(other, match)
        elif must_leave:
            self._refile(view, add_sign(self._database, _place_of(view)))

    def _other_sign_like(self, view: sqlite3.Row) -> Match | None:
        (match,) = find_signs(
            self._database,
            [wording_in(view)],
            _place_of(view),
            forgives_slips=bool(view["photo"]),
            excluded=[view["sign"], *self._signs_in(view["photo"])],
        )
        return match

    def _refile(self, view: sqlite3.Row, to: Match) -> None:
        update = "UPDATE views SET sign = ?, place = ? WHERE id = ?"
        self._database.execute(update, (to.sign, to.place.cell(), view["id"]))
        drop_unseen(self._database, [view["sign"]])

    def _was_added(self, text: str, target: Target, photo: int | None) -> bool:
        """Each line of an earlier import answers for one row, so that two like rows are two lines."""
        query = """
            SELECT lines.id FROM views JOIN lines ON view = views.id JOIN sightings ON sightings.id = lines.id
            WHERE quad = ? AND corrected_text = ? AND {} = ?"""
        column, value = ("sign", target) if isinstance(target, int) else ("photo", photo)
        rows = self._database.execute(query.format(column), (json.dumps(NO_QUAD), text, value))
        if found := {line for (line,) in rows} - self._asked_for:
            self._asked_for.add(min(found))
        return bool(found)

    def _sign(self, target: Target, place: Place, picture: int | None) -> Match:
        if isinstance(target, int):
            return self._known_sign(target)
        key = (NEW, picture) if target == NEW else target
        if key not in self._new_signs:
            self._new_signs[key] = add_sign(self._database, place)
        return self._new_signs[key]

    def _known_sign(self, sign: int) -> Match:
        if not (view := self._one(f"{VIEWS} WHERE sign = ?", sign)):
            raise ValueError(f"there is no sign {sign}; write `{NEW}` in sign_id for a new sign")
        return Match(sign, _place_of(view))

    def _view_under(self, sign: Match, seen: sqlite3.Row) -> int:
        """Return the sign's view in the picture that `seen` is from, and pin it to the sign."""
        about = {name: seen[name] for name in ("photo", "source", "time", "utc_offset")}
        query = "SELECT id FROM views WHERE sign = ? AND photo IS ? AND source = ? AND time = ?"
        if view := self._one(query, sign.sign, seen["photo"], seen["source"], seen["time"]):
            self._database.execute("UPDATE views SET is_pinned = 1 WHERE id = ?", (view["id"],))
            return int(view["id"])
        (number,) = self._one("SELECT coalesce(max(number), 0) + 1 FROM views WHERE photo = ?", seen["photo"])
        return add_view(self._database, sign, number=seen["photo"] and number, is_pinned=True, **about)

    def _view_of(self, line: int) -> sqlite3.Row:
        return self._one(f"{VIEWS} WHERE views.id = (SELECT view FROM lines WHERE id = ?)", line)

    def _signs_in(self, photo: int | None) -> list[int]:
        return [
            sign for (sign,) in self._database.execute("SELECT sign FROM views WHERE photo = ?", (photo,))
        ]

    def _one(self, query: str, *values: object) -> Any:
        return self._database.execute(f"{query} LIMIT 1", values).fetchone()


def _place_of(view: sqlite3.Row) -> Place:
    return Place.in_cell(view["place"], json.loads(view["point"]))
