"""An event of a live run as JSON, the same on standard output, in the kiosk's stream and over MQTT."""

from __future__ import annotations

from typing import Any

from ..sightings import Event
from .records import VERSION, present


def event_record(event: Event) -> dict[str, Any]:
    """Plain lists, numbers and strings, ready for `json.dumps`. What does not apply is left out."""
    return present(
        version=VERSION,
        source=event.source,
        kind=str(event.kind),
        time=round(event.time, 3),
        video_time=event.video_time,
        row=list(event.row) or None,
        previous_row=list(event.previous_row) or None,
        text=event.text,
        language=event.language,
        meaning=event.meaning,
        glosses=list(event.glosses) or None,
    )
