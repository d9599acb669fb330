import random
from dataclasses import replace

import pytest

from edge_reader.journal import query, read_entries, read_photos, read_signs
from edge_reader.journal.places import place_of
from edge_reader.result import Direction


def sightings(path, **conditions):
    return [sign.sightings for sign in read_signs(path, **conditions)]


@pytest.mark.parametrize(
    ("first", "second", "score", "expected"),
    [
        ("명동/Myeongdong", "명 동/MYEONGDONG.", 0.95, [2]),
        ("명동/Myeongdong/明洞", "Myeongdong/명동", 0.95, [2]),
        ("Seoul Station/서울역", "Seoul/Station/서울역", 0.95, [2]),
        ("명동/Myeongdong", "명둥/Myeongdonq", 0.6, [2]),
        ("City Hall/Exit 2", "City Hall/Exit 3", 0.6, [1, 1]),
        ("Exit 1", "Exit 12", 0.6, [1, 1]),
        ("Platform A", "Platform B", 0.95, [1, 1]),
        ("Seoul Metro Station/East", "Seoul Metro Station/West", 0.95, [1, 1]),
        ("Coffee", "Coffee/Bakery and sandwiches", 0.95, [1, 1]),
        ("", "", 0.95, [1, 1]),
        ("Parking $1.50", "Parking $150", 0.6, [1, 1]),
        ("Level -1", "Level 1", 0.6, [1, 1]),
        ("Block 1-12", "Block 11-2", 0.6, [1, 1]),
        ("노래연습장/럭셔리", "노래연습장/스카이", 0.4, [1, 1]),
        ("지하철 승강장/상행", "지하철 승강장/하행", 0.8, [1, 1]),
    ],
)
def test_a_sign_is_known_again_by_its_text(path, save, photo, first, second, score, expected):
    save(photo(first), photo(second, north=10, score=score))
    assert sightings(path) == expected


@pytest.mark.parametrize(
    ("shots", "expected"),
    [
        ([{"north": 0}, {"north": 29, "time": 1.7e9}, {"north": -31}], [2, 1]),
        ([{"north": 0}, {"north": 25}, {"north": 50}, {"north": 75}], [2, 2]),
        ([{"north": None, "time": time} for time in (0, 100, 1000)], [2, 1]),
        ([{"north": None, "utc_offset": None}] * 2, [1, 1]),
    ],
)
def test_a_sign_is_known_again_only_in_its_place(path, save, photo, shots, expected):
    save(*(photo("No parking", **shot) for shot in shots))
    assert sightings(path) == expected


def test_a_near_point_is_always_in_a_cell_that_is_searched():
    rng = random.Random(0)
    for _ in range(500):
        latitude, longitude = rng.uniform(-89.9, 89.9), rng.choice([179.9999, rng.uniform(-180, 180)])
        near = (
            latitude + rng.uniform(-1.8e-4, 1.8e-4),
            (longitude + rng.uniform(-1.8e-4, 1.8e-4) + 180) % 360 - 180,
        )
        assert place_of(near).cell() in place_of((latitude, longitude)).cells_near()


def test_like_signs_in_one_photo_stay_two(path, save, photo):
    save(photo("Exit", "Exit"), photo("Exit", "Exit"))
    assert sightings(path) == [2, 2]


def test_any_number_of_like_signs_is_known_again(path, save, photo):
    save(*(photo(*["Locker"] * 200) for _ in range(3)), photo(*["Lockor"] * 200, score=0.6))
    assert sightings(path) == [4] * 200


def test_a_slip_takes_no_sign_from_the_view_that_spells_it_rightly(path, save, photo):
    save(photo("Platform B", score=0.6), photo("Platform A", "Platform B", score=0.6))
    assert [entry.sign_id for entry in read_entries(path)] == [1, 2, 1]


def test_a_photo_of_only_a_shared_line_does_not_join_two_shops(path, save, photo):
    save(photo("노래연습장/럭셔리"), photo("노래연습장"), photo("노래연습장/스카이"))
    assert sightings(path) == [2, 1]


def test_rubbish_is_no_sign_of_a_script(path, save, photo, sighting):
    save(photo("뷁쉛", score=0.2), photo("약국"), sighting("", script="hangul"), sighting(None, script="han"))
    assert [sign.scripts for sign in read_signs(path)] == [(), ("hangul",), (), ("han",)]


def test_a_sign_keeps_its_rows_directions_and_meaning(path, save, photo):
    shot = photo("Exit", "Busan/10:30/Mokpo")
    first, *others = shot.sightings
    pointed = replace(first, line=replace(first.line, direction=Direction.UP_LEFT))
    meanings = {"ko": "출구"}, None
    save(replace(shot, sightings=(pointed, *others), rows=((0,), (2, 1), (3,)), meanings=meanings))
    way_out, board = read_signs(path)
    assert (way_out.meaning, board.meaning) == meanings
    assert way_out.entries[0].line.direction is Direction.UP_LEFT
    assert [[(each.row, each.line.text) for each in row] for row in board.rows] == [
        [(1, "10:30"), (1, "Busan")],
        [(2, "Mokpo")],
    ]


def test_a_camera_knows_a_sign_by_its_exact_text(path, save, sighting):
    seen = [("Busan", "a"), ("Busan", "b"), ("Pusan", "a"), ("BUSAN", "a")]
    save(*(sighting(text, source=source, text_score=0.6) for text, source in seen))
    assert sightings(path) == [2, 1, 1]


def test_signs_agree_with_their_lines_whatever_the_pages(path, save, sighting, monkeypatch):
    monkeypatch.setattr(query, "PAGE_IDS", 3)
    monkeypatch.setattr(query, "PAGE_SIGNS", 2)
    rng = random.Random(0)
    save(
        *(sighting(rng.choice("aaabcde"), time=rng.randrange(99), text_score=rng.random()) for _ in range(60))
    )
    entries, signs = list(read_entries(path)), list(read_signs(path))
    assert len(signs) == 5
    for sign in signs:
        own = [entry for entry in entries if entry.sign_id == sign.id]
        assert (sign.sightings, sign.entries) == (
            len(own),
            (max(own, key=lambda entry: entry.line.text_score),),
        )
        assert (sign.first_seen, sign.last_seen) == tuple(
            end(entry.local_time for entry in own) for end in (min, max)
        )
    assert list(read_signs(path, after=1, last=9)) == signs[1:]
    assert list(read_signs(path, last=2)) == signs[-2:]
    assert list(read_signs(path, last=1, text=signs[0].entries[0].line.text)) == signs[:1]
    assert list(read_signs(path, last=0)) == []


def test_a_photo_that_was_saved_unread_gets_its_text_from_a_later_run(path, save, photo):
    read = photo("Exit")
    unread = replace(
        read, sightings=tuple(replace(each, line=replace(each.line, text=None)) for each in read.sightings)
    )
    save(unread, read, unread, photo("Exlt", digest=read.digest))
    assert [entry.line.text for entry in read_entries(path)] == ["Exit"]
    assert len(list(read_photos(path))) == 1


def test_a_photo_that_came_from_no_file_is_known_again_by_its_source_time_and_page(path, save, photo):
    first = replace(photo("Exit"), digest=None, page=1)
    save(first, first, replace(first, page=2), replace(first, time=1.9e9), replace(first, source="other"))
    assert [(each.page, each.digest) for each in read_photos(path)] == [(n, None) for n in (1, 2, 1, 1)]
