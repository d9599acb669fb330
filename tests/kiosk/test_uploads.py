import base64
import io
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from PIL import Image

from edge_reader import Detector
from edge_reader.formats.records import to_record
from edge_reader.images import load_picture
from edge_reader.journal import read_entries


def begin_upload(kiosk, length, start=b""):
    link = kiosk.connect()
    link.request("POST", "/v1/detect", start, {"Content-Length": str(length)})
    return closing(link)


def test_the_api_gives_what_the_library_gives(serve, photo):
    detector = Detector()
    expected = to_record(detector.detect(photo))["lines"]
    reply = serve(detector).ask("/v1/detect?name=%EC%97%AD.jpg", photo).json
    assert expected
    assert (reply["source"], reply["lines"]) == ("역.jpg", expected)


def test_pictures_come_back_only_when_asked_for(serve, photo):
    kiosk = serve()
    plain, full = (kiosk.ask(f"/v1/detect{query}", photo).json for query in ("", "?picture=1&crops=1"))
    assert "picture" not in plain and "crop" not in plain["lines"][0]
    picture, crop = (load_picture(base64.b64decode(p)) for p in (full["picture"], full["lines"][0]["crop"]))
    assert (picture.width, picture.height) == (full["width"], full["height"])
    assert crop.width > 5 * crop.height


def test_a_bad_request_is_told_its_cause(serve, photo):
    kiosk = serve()
    for path, body, headers, status, cause in [
        ("/v1/detect", b"", {}, 422, "empty"),
        ("/v1/detect", photo[: len(photo) // 2], {}, 422, "ends"),
        ("/v1/detect", photo, {"Content_Type": "multipart/form-data; boundary=x"}, 415, "--data-binary"),
        ("/v1/detect?crop=1", photo, {}, 400, "unknown parameter 'crop'"),
        ("/v1/detect?crops=maybe", photo, {}, 400, "crops must be 1 or 0"),
        ("/v1/detect", None, {}, 405, "Method"),
        ("/v1/live", None, {}, 404, "--source"),
    ]:
        reply = kiosk.ask(path, body, **headers)
        assert reply.status == status and cause in reply.json["error"]
    assert kiosk.metric('uploads_total{status="422"}') == 2


def test_a_huge_body_is_refused_before_it_is_sent(serve):
    with begin_upload(serve(), 2**31) as link:
        assert link.getresponse().status == 413


def test_a_client_that_sends_it_all_the_same_still_hears_the_refusal(serve):
    reply = serve(server__max_upload_mb=1).ask("/v1/detect", bytes(20_000_000), Connection="close")
    assert (reply.status, reply.json["error"]) == (413, "the body is larger than the limit of 1 MB")


def test_a_body_of_unstated_length_meets_the_same_limit(serve):
    assert serve(server__max_upload_mb=1).ask("/v1/detect", iter([bytes(300_000)] * 4)).status == 413


def test_overload_is_refused_at_once_while_frames_go_on(serve, detector, live, photo, until, monkeypatch):
    monkeypatch.setattr("edge_reader.kiosk.uploads.MOST_WAITING", 3)
    monkeypatch.setattr("edge_reader.kiosk.uploads.LONGEST_WAIT_S", 600)
    monkeypatch.setattr("edge_reader.kiosk.camera.STALE_S", 600)
    kiosk = serve(camera__source=0)
    detector.may_finish.clear()
    with ThreadPoolExecutor(3) as pool, kiosk.watch("?picture=1") as take:
        admitted = [pool.submit(kiosk.ask, "/v1/detect", photo) for _ in range(3)]
        until(lambda: kiosk.metric("uploads_waiting") == 3)
        refused = kiosk.ask("/v1/detect", photo)
        live.show()
        assert take("result")["frame"] == 0
        detector.may_finish.set()
    assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
    assert [reply.result().status for reply in admitted] == [200] * 3


def test_an_upload_does_not_wait_for_ever(serve, detector, photo, until, monkeypatch):
    monkeypatch.setattr("edge_reader.kiosk.uploads.LONGEST_WAIT_S", 0.05)
    monkeypatch.setattr("edge_reader.kiosk.uploads.usable_cores", lambda: 1)
    kiosk = serve()
    detector.may_finish.clear()
    with begin_upload(kiosk, len(photo), photo):
        until(lambda: kiosk.metric("uploads_waiting") == 1)
        assert kiosk.ask("/v1/detect", photo).status == 503
        detector.may_finish.set()


@pytest.mark.parametrize(("free_bytes", "at_once"), [(8e9, 3), (1.5e9, 2), (3e8, 1)])
def test_uploads_overlap_as_far_as_cores_and_memory_allow(
    serve, detector, photo, monkeypatch, free_bytes, at_once
):
    monkeypatch.setattr("edge_reader.kiosk.uploads.usable_cores", lambda: 3)
    monkeypatch.setattr("edge_reader.kiosk.uploads.available_bytes", lambda: int(free_bytes))
    together, threads, detect = threading.Barrier(at_once, timeout=60), set(), detector.detect

    def meet(*given, **named):
        threads.add(threading.get_ident())
        together.wait()
        return detect(*given, **named)

    detector.detect, kiosk = meet, serve()
    with ThreadPoolExecutor(6) as pool:
        assert {reply.status for reply in pool.map(kiosk.ask, ["/v1/detect"] * 6, [photo] * 6)} == {200}
    assert len(threads) == at_once


def test_stalled_senders_keep_nobody_out(serve, photo):
    kiosk = serve()
    with ExitStack() as stalled:
        for _ in range(20):
            stalled.enter_context(begin_upload(kiosk, 50_000_000, b"x"))
        assert kiosk.ask("/v1/detect", photo).status == 200


def test_a_silent_sender_is_let_go(serve, monkeypatch):
    monkeypatch.setattr("edge_reader.kiosk.uploads.SILENCE_S", 0.05)
    with begin_upload(serve(), 1000, b"x") as link:
        assert link.getresponse().status == 408


def test_bodies_share_one_allowance_and_give_it_back(serve, photo, until):
    kiosk = serve(server__max_upload_mb=1)
    with ExitStack() as stalled:
        for _ in range(2):
            stalled.enter_context(begin_upload(kiosk, 1_000_000, bytes(999_000)))
        until(lambda: kiosk.server.site.uploads._held_bytes == 1_998_000)
        assert kiosk.ask("/v1/detect", photo).status == 503
    until(lambda: kiosk.ask("/v1/detect", photo).status == 200)


def test_a_stalled_sender_does_not_keep_the_server_from_stopping(serve, monkeypatch, until):
    monkeypatch.setattr("edge_reader.kiosk.server.GRACE_S", 0.1)
    monkeypatch.setattr("edge_reader.kiosk.uploads.SILENCE_S", 600)
    kiosk = serve()
    with begin_upload(kiosk, 1000, b"x") as link:
        until(lambda: kiosk.server.site.uploads._held_bytes)
        kiosk.stop()
        assert link.sock.recv(1, socket.MSG_DONTWAIT) == b""


@pytest.mark.parametrize(("query", "rows"), [("", 3), ("&keep=0", 0)])
def test_a_photos_lines_reach_the_journal_unless_told_not_to(serve, photo, tmp_path, query, rows):
    kiosk = serve(journal__path=tmp_path / "seen.db")
    kiosk.ask(f"/v1/detect?name=gate.jpg{query}", photo)
    kiosk.stop()
    assert [entry.source for entry in read_entries(tmp_path / "seen.db")] == ["gate.jpg"] * rows


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({"format": "WEBP", "lossless": True, "method": 0}, 422),
        ({"format": "JPEG", "progressive": True, "subsampling": 0}, 422),
        ({"format": "PNG"}, 200),
        ({"format": "JPEG"}, 200),
    ],
)
def test_a_file_is_limited_by_the_memory_that_its_format_needs(serve, monkeypatch, options, status):
    monkeypatch.setattr("edge_reader.kiosk.uploads.DECODING_BYTES", (10_000_000, 10_000_000))
    file = io.BytesIO()
    Image.new("RGB", (1200, 1000)).save(file, **options)
    reply = serve().ask("/v1/detect", file.getvalue())
    assert reply.status == status
    assert status == 200 or "10 MB can be spared" in reply.json["error"]
