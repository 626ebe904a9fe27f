import shutil
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
import soundfile

import voxweigh
from voxweigh import InputError
from voxweigh.workflows.gallery import enroll as enrolling
from voxweigh.workflows.gallery.contents import list_gallery, remove_speakers
from voxweigh.workflows.gallery.enroll import enroll
from voxweigh.workflows.gallery.search import search

KILLED_IN_THIRD_ENTRY = """
import os, signal, sys
from voxweigh.workflows.gallery import enroll as module

add, added = module._add, []

def dying(database, *entry):
    if len(added) == 2:
        database.execute("PRAGMA cache_size = 1")  # So that the file is half written by the commit.
        database.set_trace_callback(lambda sql: sql == "COMMIT" and os.kill(os.getpid(), 9))
    added.append(add(database, *entry))
    return added[-1]

module._add = dying
module.enroll(*sys.argv[1:], system="ivector", workers=1)
"""


def query(path, sql):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(sql).fetchall()


def voices(path):
    assert query(path, "PRAGMA integrity_check") == [("ok",)]
    return dict(query(path, "SELECT name, voice FROM speakers"))


def manifest(folder, *rows, columns="path,speaker,session"):
    path = folder / "manifest.csv"
    path.write_text("\n".join([columns, *(",".join(map(str, row)) for row in rows)]))
    return path


def test_repeating_examines_nothing_even_if_the_files_moved(
    gallery, suspects, tmp_path, monkeypatch
):
    before = gallery.read_bytes()
    monkeypatch.setattr(enrolling, "examine", None)
    done = enroll(gallery, shutil.copytree(suspects, tmp_path / "moved"))
    assert (done.added, done.already_enrolled, done.errors, done.speakers) == (0, 4, (), 4)
    assert gallery.read_bytes() == before


def test_a_killed_run_keeps_what_it_finished_and_goes_on(gallery, suspects, tmp_path):
    path = tmp_path / "killed.db"
    run = subprocess.run([sys.executable, "-c", KILLED_IN_THIRD_ENTRY, path, suspects], check=False)
    assert run.returncode == -9
    files = list(tmp_path.glob("killed.db*"))
    assert [stat.S_IMODE(file.stat().st_mode) for file in files] == [0o600, 0o600]
    assert len(list_gallery(path)) == 2
    assert enroll(path, suspects).added == 2
    assert voices(path) == voices(gallery)
    assert list(tmp_path.glob("killed.db*")) == [path]


def test_a_full_disk_keeps_what_was_finished(gallery, suspects, tmp_path, monkeypatch):
    path, prepare = tmp_path / "full.db", enrolling.prepare
    pages = query(gallery, "PRAGMA page_count")[0][0] * 2 // 3

    def cramped(database, *arguments):
        database.execute(f"PRAGMA max_page_count = {pages}")
        prepare(database, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(enrolling, "prepare", cramped)
        with pytest.raises(InputError, match="disk is full"):
            enroll(path, suspects, system="ivector", workers=1)
    assert len(list_gallery(path)) == 2
    enroll(path, suspects)
    assert voices(path) == voices(gallery)


def test_two_writers_add_each_entry_once(gallery, suspects, tmp_path):
    path = tmp_path / "shared.db"
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: enroll(path, suspects, system="ivector"), range(2)))
    assert sum(run.added for run in runs) == 4
    assert voices(path) == voices(gallery)


def test_voices_left_unpooled_are_still_searched(gallery, readers):
    recording = voxweigh.load(readers[0][1].item, ranges="0-6")
    expected = search(gallery, recording)
    query(gallery, "UPDATE speakers SET voice = NULL")
    assert search(gallery, recording) == expected


def test_voices_pooled_after_an_interruption_have_the_same_bytes(gallery, suspects):
    expected = voices(gallery)
    query(gallery, "UPDATE speakers SET voice = NULL")
    enroll(gallery, suspects)
    assert voices(gallery) == expected


def test_removing_leaves_no_trace_in_the_file(gallery):
    name, others = list_gallery(gallery)[1].speaker, voices(gallery)
    (blobs,) = query(
        gallery,
        f"SELECT voice, origin, speech FROM speakers JOIN recordings ON id = speaker "
        f"WHERE name = '{name}'",
    )
    pieces = [blob[start : start + 32] for blob in blobs for start in range(200, len(blob), 997)]
    traces = [name.encode(), *(piece for piece in pieces if len(set(piece)) > 20)]
    assert np.mean([trace in gallery.read_bytes() for trace in traces]) > 0.95
    with pytest.raises(InputError, match="nobody was removed"):
        remove_speakers(gallery, [name, "x' OR 1 --"])
    assert voices(gallery) == others
    remove_speakers(gallery, name)
    del others[name]
    assert voices(gallery) == others
    content = gallery.read_bytes()
    assert not any(trace in content for trace in traces)


def test_another_system_is_refused(gallery, suspects, known):
    with pytest.raises(InputError, match="made with the system ivector"):
        enroll(gallery, suspects, system="gmm")
    query(gallery, "UPDATE system SET digest = 'of an earlier training'")
    with pytest.raises(InputError, match="another version"):
        search(gallery, known)


def test_other_files_are_refused_and_left_alone(suspects, tmp_path):
    (tmp_path / "notes.csv").write_text("path,speaker,session\n" * 20)
    query(tmp_path / "other.db", "CREATE TABLE mine (x)")
    for path in tmp_path / "notes.csv", tmp_path / "other.db":
        before = path.read_bytes()
        with pytest.raises(InputError, match="not a gallery"):
            enroll(path, suspects)
        assert path.read_bytes() == before
    with pytest.raises(InputError, match="no such gallery"):
        list_gallery(tmp_path / "absent.db")
    assert not (tmp_path / "absent.db").exists()


def test_bad_rows_fail_alone(gallery, suspects, readers, tmp_path):
    taken, name = min(suspects.rglob("*.wav")), list_gallery(gallery)[1].speaker
    soundfile.write(tmp_path / "silence.wav", np.zeros(32_000), 16_000)
    new = readers[5][0].item.path
    rows = [
        (taken, "alias", 1, ""),
        (new, name.upper(), 1, "10-14"),
        ("silence.wav", "a", 1, ""),
        ("absent.wav", "b", 1, ""),
        (new, "O'Neil; --", 1, "0-5"),
    ]
    done = enroll(gallery, manifest(tmp_path, *rows, columns="path,speaker,session,ranges"))
    causes = "is enrolled as", "letter case", "unsuitable", "no such file"
    assert all(cause in error for cause, error in zip(causes, done.errors, strict=True))
    assert (done.added, done.speakers) == (1, 5)


def test_a_copy_adds_nothing_and_corrected_labels_replace(gallery, suspects, readers, tmp_path):
    taken, before = min(suspects.rglob("*.wav")), voices(gallery)
    name, columns = taken.parent.parent.name, "path,speaker,session,labels"
    soundfile.write(tmp_path / "copy.flac", voxweigh.load(taken, ranges="1-9").samples, 48_000)
    rows = [("copy.flac", name, 2, ""), (readers[5][0].item.path, "new", 1, "labels.txt")]
    for end in (9, 4):
        (tmp_path / "labels.txt").write_text(f"0\t{end}\tA\n")
        assert not enroll(gallery, manifest(tmp_path, *rows, columns=columns)).errors
    assert voices(gallery)[name] == before[name]
    new = list_gallery(gallery)[-1]
    assert len(new.paths) == 1
    assert 2 < new.pse_seconds < 4
