import io
import json
import shutil

import numpy as np
import pytest
import soundfile

import voxweigh
from voxweigh.workflows.workbench.workspace import Workspace


@pytest.fixture(scope="module")
def speech(shared, tmp_path_factory):
    """Two real voices of five seconds, and a call with one on each channel."""
    folder = tmp_path_factory.mktemp("speech")
    voices = [
        soundfile.read(shared / f"data/lossless/{name}.flac")[0][:80_000]
        for name in ("ls1188", "ls1686")
    ]
    soundfile.write(folder / "one.wav", voices[0], 16_000)
    soundfile.write(folder / "other.wav", voices[1], 16_000)
    silence = np.zeros(80_000)
    soundfile.write(
        folder / "call.wav", np.c_[np.r_[voices[0], silence], np.r_[silence, voices[1]]], 16_000
    )
    return folder


def first(view):
    return view["recordings"][0]


def test_nothing_is_scored_before_a_channel_is_chosen_and_assessed(server, case, speech):
    call = server.add(case, speech / "call.wav")
    server.add(case, speech / "one.wav", "known")
    assert "Wait for the assessment" in server.api.post(f"cases/{case}/comparison").json()["detail"]
    assert first(server.settled(case))["assessment"] is None
    assert "Choose the channel" in server.api.post(f"cases/{case}/comparison").json()["detail"]
    server.api.patch(call, json={"channel": 2})
    server.settled(case)
    server.api.patch(call, json={"ranges": "0:05,5 - 7; 6.5-"})
    found = first(server.settled(case))
    assert found["exhibit"]["ranges"] == [[5.5, 10]]
    expected = voxweigh.assess(speech / "call.wav", channel=2, ranges="5.5-").summary()
    assert found["assessment"] == json.loads(json.dumps(expected | {"path": "call.wav"}))

    heard, _ = soundfile.read(
        io.BytesIO(server.api.get(f"{call}/audio.wav?part=selection").content)
    )
    assert np.array_equal(heard, soundfile.read(speech / "call.wav")[0][88_000:, 1])
    tile = f"{call}/tiles/{found['sound_key']}/quality/{found['assessment_key']}/9/0"
    weights = np.array(server.api.get(tile).json())
    assert not weights[: 88_000 >> 9].any()
    assert weights.sum() / 100 * 2**9 / 16_000 == pytest.approx(expected["pse_seconds"], rel=0.05)


def test_a_bad_selection_is_refused_and_the_saved_one_stays(server, case, speech):
    recording = server.add(case, speech / "one.wav")
    server.settled(case)
    server.api.patch(recording, json={"ranges": [[1, 2]]})
    for ranges in ("3-2", "one to two", "4-9", [[5, 5.1]], [[-1, 1]], [[1, 1.0001]]):
        assert server.api.patch(recording, json={"ranges": ranges}).status_code == 400
    for choice in ({"ranges": None}, {"role": None}, {"channel": 0}, {"sha256": "0"}):
        assert server.api.patch(recording, json=choice).status_code == 422
    assert first(server.settled(case))["exhibit"]["ranges"] == [[1, 2]]


def test_sound_comes_in_ranges_and_tiles_end_with_the_recording(server, case, speech):
    recording = server.add(case, speech / "one.wav")
    tiles = f"{recording}/tiles/{first(server.settled(case))['sound_key']}"
    piece = server.api.get(f"{recording}/audio.wav", headers={"Range": "bytes=101-200"})
    assert (piece.status_code, piece.content) == (206, (speech / "one.wav").read_bytes()[101:201])
    assert (
        server.api.get(f"{recording}/audio.wav", headers={"Range": "bytes=999999-"}).status_code
        == 416
    )
    assert len(server.api.get(f"{tiles}/waveform/7/1").json()["highs"]) == 80_000 // 128 - 512
    for tile in ("waveform/7/2", "spectrogram/12/1", "waveform/31/0", f"quality/{'0' * 16}/7/0"):
        assert server.api.get(f"{tiles}/{tile}").status_code == 404


def test_headerless_audio_is_read_once_its_encoding_is_given(server, case, speech, tmp_path):
    (tmp_path / "tap.pcm").write_bytes((speech / "one.wav").read_bytes()[44:])
    recording = server.add(case, tmp_path / "tap.pcm")
    error = first(server.settled(case))["work"]["error"]
    assert error.startswith("tap.pcm: is headerless")
    assert "--" not in error
    server.api.patch(recording, json={"raw": " s16le:16000"})
    assert first(server.settled(case))["assessment"]["seconds"] == 5


def test_speakers_come_from_labels_without_their_overlap(server, case, speech):
    recording = server.add(case, speech / "one.wav")
    server.settled(case)
    put = f"{recording}/speakers?name=turns.txt"
    found = first(server.api.put(put, content="0.0001\t3\tAnn\n2\t9\tBo\n0\t1\tCy\n").json())
    assert found["speakers"]["alone"] == {"Ann": [[1, 2]], "Bo": [[3, 5]], "Cy": []}
    assert server.api.put(put, content="no labels").json()["detail"].startswith("turns.txt: ")


def test_a_recording_is_not_replaced_by_its_namesake_and_leaves_nothing_when_removed(
    server, case, speech
):
    added = [server.add(case, speech / name, name="A.wav") for name in ("one.wav", "other.wav")]
    view = server.settled(case)
    assert [each["exhibit"]["name"] for each in view["recordings"]] == ["A.wav", "A (2).wav"]
    assert "Set the others aside" in view["obstacles"][0]
    server.api.patch(added[0], json={"ranges": "1-2"})
    for recording in added:
        server.api.delete(recording).raise_for_status()
    left = [path.name for path in (server.workspace / case).rglob("*") if path.is_file()]
    assert left == ["workbench.json"]


def test_a_changed_recording_is_not_compared_and_a_lost_cache_is_made_again(server, case, speech):
    server.add(case, speech / "one.wav")
    server.add(case, speech / "other.wav", "known")
    before, folder = server.settled(case), server.workspace / case
    shutil.rmtree(folder / ".cache")
    assert first(server.settled(case))["assessment"] == first(before)["assessment"]
    (folder / "recordings/one.wav").unlink()
    shutil.copyfile(speech / "call.wav", folder / "recordings/one.wav")
    server.api.post(f"cases/{case}/comparison").raise_for_status()
    view = server.settled(case)
    assert view["comparison"]["error"].startswith("one.wav: is missing or has changed")
    assert view["runs"] == 0


def test_a_case_from_the_command_line_opens_with_its_selections(server, speech):
    questioned = voxweigh.load(speech / "call.wav", channel=1, ranges="0.5-4.5")
    details = voxweigh.CaseDetails(examiner="Unit 4")
    kept = voxweigh.run_case(
        questioned, speech / "other.wav", out=server.workspace / "old", details=details
    )
    assert server.settled("old")["details"]["examiner"] == "Unit 4"
    call = server.add("old", speech / "call.wav")
    server.add("old", speech / "other.wav", "known")
    assert first(server.settled("old"))["exhibit"]["ranges"] == [[0.5, 4.5]]
    (run,) = server.api.get("cases/old/runs").json()
    assert (run["result"]["log10_lr"], run["changed_since"]) == (kept.comparison.log10_lr, [])
    server.api.patch(call, json={"ranges": "0.5-4.4"})
    server.api.put("cases/old/method", json={"system": "gmm"})
    (run,) = server.api.get("cases/old/runs").json()
    assert run["changed_since"] == ["the recordings or selections", "the system"]
    assert "cannot be replayed without it" in server.api.delete(call).json()["detail"]


def test_wrong_details_and_references_are_refused(server, case):
    for details in ({"verbal_scale": {"weak": 0.5}}, {"judge": "x"}, {"notes": 1}, []):
        assert server.api.put(f"cases/{case}/details", json=details).status_code in (400, 422)
    for reference in (case.upper(), " ", "..", "Populations"):
        assert server.api.post("cases", json={"reference": reference}).status_code == 400


def test_values_that_json_should_not_hold_are_refused_in_a_line(server, case, known):
    requests = [
        ("PATCH", server.add(case, known), '{"ranges": [[NaN, 1]]}'),
        ("PUT", f"cases/{case}/details", r'{"notes": "\ud800"}'),
        ("POST", "cases", r'{"reference": "half\ud800"}'),
        ("POST", "cases", "{"),
    ]
    for method, path, body in requests:
        headers = {"Content-Type": "application/json"}
        answer = server.api.request(method, path, content=body, headers=headers)
        assert answer.status_code in (400, 422)
        assert isinstance(answer.json()["detail"], str)
    assert not list(server.workspace.glob("half*"))


def test_every_operation_is_documented(server):
    paths = server.api.get(f"{server.address}openapi.json").json()["paths"]
    assert all(operation["description"] for path in paths.values() for operation in path.values())


def test_killing_the_server_loses_no_selection(start, known):
    killed = start()
    recording = killed.add(killed.create("a"), known)
    killed.until("a", lambda view: first(view)["sound"])
    killed.api.patch(recording, json={"ranges": [[1.25, 7], [9, 12.5]], "role": "known"})
    killed.process.kill()
    killed.process.wait()

    again = start()
    found = first(again.settled("a"))
    assert (found["assessment"]["ranges"], found["exhibit"]["role"]) == (
        [[1.25, 7], [9, 12.5]],
        "known",
    )
    assert killed.address.split("/")[3] != again.address.split("/")[3]


def test_a_second_workbench_is_refused_its_port_and_its_workspace(server, tmp_path):
    refused = server.run("serve", tmp_path, "--port", str(server.api.base_url.port))
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert "cannot be used" in refused.stderr
    with (
        pytest.raises(voxweigh.InputError, match="another workbench"),
        Workspace(server.workspace).held(),
    ):
        pass
