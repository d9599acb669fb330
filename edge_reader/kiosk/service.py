"""The kiosk without its HTTP: a detector, perhaps a camera, and the places where sightings and events go."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import asdict
from typing import Any

from ..detector import Detector
from ..images import load_picture
from ..images.files import digest_of
from ..journal import Journal, Photo
from ..live import Live, LiveFrame
from ..live.capture.sources import find_source
from ..sightings import Event, Sighting
from .camera import LiveView
from .metrics import Metrics
from .mqtt import Publisher
from .previews import Extras, illustrated_record
from .settings import Settings
from .stream import RecentEvents
from .uploads import decoding_limit


class Kiosk:
    """Opens what the settings name, or raises an EdgeReaderError with nothing left open."""

    def __init__(self, settings: Settings, detector: Detector | None = None) -> None:
        self.settings = settings
        self.detector = detector or Detector(**asdict(settings.detector))
        self.metrics = Metrics()
        self.metrics.watch("healthy", "1 while /healthz answers 200", lambda: not self.problems())
        self.events = RecentEvents()
        self.journal: Journal | None = None
        self.publisher: Publisher | None = None
        self.camera: LiveView | None = None
        # The camera closes first, so that the lines still in its view are saved and sent.
        with ExitStack() as parts:
            if settings.journal.path is not None:
                self.journal = parts.enter_context(self._open_journal())
            if settings.mqtt.host is not None:
                self.publisher = parts.enter_context(closing(self._open_publisher()))
            if settings.camera.source is not None:
                self.camera = parts.enter_context(closing(self._open_camera(settings.camera.source)))
            self.close = parts.pop_all().close

    def start_camera(self, on_news: Callable[[], object]) -> None:
        def on_frame(frame: LiveFrame) -> None:
            if not frame.still:
                self.metrics.observe("camera", frame.result, self.settings.detector.budget_ms)
            on_news()

        if self.camera:
            self.camera.start(on_frame)

    def problems(self) -> list[str]:
        """Empty while the kiosk is healthy."""
        found = (
            self.camera and self.camera.problem,
            self.camera and self.camera.live.reading_fault,
            self.journal and self.journal.error,
            self.publisher and self.publisher.error,
        )
        return [problem for problem in found if problem]

    def detect(self, file: bytes, name: str, extras: Extras, *, keep: bool) -> dict[str, Any]:
        """The JSON object for one uploaded file. With `keep`, each of its lines is a sighting."""
        # Beside a camera the budget is the camera's, and a large upload would make it shrink its frames.
        budgeted = self.camera is None
        picture = load_picture(
            file, most_bytes=decoding_limit(file), **self.detector.loading(budgeted=budgeted)
        )
        result = self.detector.detect(picture, budgeted=budgeted)
        self.metrics.observe("upload", result, None if self.camera else self.settings.detector.budget_ms)
        if keep and (self.journal or self.publisher):
            self._report(Photo.of(picture, result, name, digest_of(file)))
        return illustrated_record(result, picture, name, extras)

    def _report(self, seen: Sighting | Photo) -> None:
        if self.journal:
            self.journal.add(seen)
        for sighting in seen.sightings if isinstance(seen, Photo) else (seen,):
            self.metrics.sightings.inc()
            if self.publisher:
                self.publisher.add(sighting)

    def _report_event(self, event: Event) -> None:
        for place in (self.journal, self.publisher, self.events):
            if place:
                place.add(event)

    def _open_journal(self) -> Journal:
        # A write migrates an old journal. After a start that fails, the release before must still open it.
        journal = Journal(**asdict(self.settings.journal), defer_retention=True)
        self.metrics.watch("journal_saved_total", "Sightings on the disk", lambda: journal.saved)
        self.metrics.watch("journal_lost_total", "Sightings that could not be saved", lambda: journal.lost)
        self.metrics.watch("journal_events_lost_total", "Events not saved", lambda: journal.lost_events)
        return journal

    def _open_publisher(self) -> Publisher:
        publisher = Publisher(self.settings.mqtt)
        self.metrics.watch("mqtt_connected", "1 while the broker is there", lambda: publisher.connected)
        self.metrics.watch("mqtt_pending", "Messages that wait for the broker", lambda: publisher.pending)
        self.metrics.watch("mqtt_lost_total", "Messages that found no room to wait", lambda: publisher.lost)
        return publisher

    def _open_camera(self, source: str | int) -> LiveView:
        # A camera may be plugged in later. A file that is not there is a mistake.
        loop, wait = self.settings.camera.loop, not find_source(source).is_file
        live = Live(
            source,
            self.detector,
            realtime=True,
            loop=loop,
            wait=wait,
            setup=self.settings.camera.setup,
            on_sighting=self._report,
            on_event=self._report_event,
        )
        camera, watch = LiveView(live), self.metrics.watch
        watch("frames_total", "Frames with a result", lambda: live.counters.frames)
        watch("frames_dropped_total", "Frames passed over for a newer one", lambda: live.counters.drops)
        watch("camera_restarts_total", "Times the camera was reopened", lambda: live.counters.camera_restarts)
        watch("sightings_lost_total", "Sightings that came too fast", lambda: live.counters.lost_sightings)
        watch("events_total", "Events of a board", lambda: live.counters.events)
        watch("events_lost_total", "Events that came too fast", lambda: live.counters.lost_events)
        watch("frame_age_seconds", "Time since the last frame", lambda: camera.silence_s)
        return camera
