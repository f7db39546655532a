"""What Cairn refuses, and what only a card does."""

import dataclasses
import re
import subprocess
import sys

import numpy as np
import pytest

import acl
from acl import media
from support.pixels import FORMATS, Layout
from support.pyacl import ok, refused
from support.toolkit import REPOSITORY

USUAL = Layout.of("nv12", 64, 48)
WHOLE = (0, 0, 64, 48)
CHIPS = {"Ascend310", "Ascend310P3", "Ascend310B1", "Ascend910B3"}


def changed(**fields):
    return dataclasses.replace(USUAL, **fields)


def paste(dvpp, source=USUAL, target=USUAL, crop=WHOLE, place=WHOLE, interpolation=1, room=20_000):
    pictures = [dvpp.describe(each, np.zeros(room, np.uint8)) for each in (source, target)]
    configs = dvpp.area(*crop), dvpp.area(*place), dvpp.resizing(interpolation)
    return dvpp.run(media.dvpp_vpc_crop_resize_paste_async, *pictures, *configs)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"source": changed(width=0)}, "the input is 0x48"),
        ({"source": changed(width_stride=48)}, "width stride of 48 bytes, but 64 pixels"),
        ({"target": changed(height_stride=40)}, "the output has a height stride of 40"),
        ({"target": changed(format=FORMATS["rgb"])}, "64 pixels of RGB888 take 192"),
        ({"source": changed(width_stride=2**32 - 16)}, "neither may pass"),
        ({"source": Layout.of("nv12", 8208, 48)}, "takes at most 8192x8192"),
        ({"target": Layout.of("nv12", 4112, 48)}, "takes at most 4096x8192"),
        ({"target": changed(format=dataclasses.replace(USUAL.format, number=31))}, "31"),
        ({"room": 4607}, "4607 bytes, but NV12 with strides of 64x48 takes 4608"),
        ({"crop": (2, 0, 64, 48)}, r"crop area \(left 2, right 65.* does not lie inside"),
        ({"place": (16, 10, 0, 8)}, "paste area.* is empty"),
    ],
)
def test_an_impossible_request_is_named(dvpp, change, reason):
    assert refused(paste(dvpp, **change), reason)
    ok(paste(dvpp))


@pytest.mark.parametrize(
    ("change", "reason", "chips"),
    [
        ({}, "", set()),
        ({"source": changed(width_stride=72)}, "stride of 72", CHIPS - {"Ascend310B1"}),
        ({"target": changed(width_stride=72)}, "stride of 72", CHIPS),
        ({"source": changed(height_stride=49)}, "stride of 49", CHIPS),
        ({"source": Layout.of("nv12", 65, 48)}, "even width", CHIPS - {"Ascend310"}),
        ({"source": Layout.of("nv12", 64, 49)}, "even height", CHIPS - {"Ascend310"}),
        ({"target": Layout.of("nv12", 64, 49)}, "even height", CHIPS),
        ({"target": Layout.of("rgb", 64, 48)}, "NV12 or NV21", {"Ascend310"}),
        ({"crop": (1, 0, 32, 32)}, "even left", {"Ascend310"}),
        ({"crop": (0, 0, 8, 32)}, "at least 10x6", CHIPS),
        ({"place": (8, 0, 32, 32)}, "multiple of 16", {"Ascend310", "Ascend310P3"}),
        ({"interpolation": 3}, "no interpolation 3", {"Ascend310P3"}),
    ],
)
@pytest.mark.parametrize("chip", sorted(CHIPS))
def test_check_mode_keeps_each_chips_rules(dvpp, monkeypatch, change, reason, chips, chip):
    monkeypatch.setenv("CAIRN_SOC", chip)
    ok(paste(dvpp, **change))
    monkeypatch.setenv("CAIRN_CHECK", "1")
    if chip in chips:
        assert refused(paste(dvpp, **change), f"an {chip} refuses this: .*{reason}")
    else:
        ok(paste(dvpp, **change))


def test_a_broken_rule_warns_once(toolkit_env):
    source = """if True:
        from support.pictures import Dvpp, Layout, media, ok
        with Dvpp() as dvpp:
            for width in (50, 50, 52):
                pictures = [dvpp.picture(Layout.of("nv12", width, 48, (1, 1))) for _ in range(2)]
                ok(dvpp.run(media.dvpp_vpc_convert_color_async, *pictures))
    """
    env = toolkit_env | {"PYTHONPATH": f"{REPOSITORY}/python:{REPOSITORY}/tests"}
    done = subprocess.run([sys.executable, "-c", source], env=env, capture_output=True, check=True)
    assert len(re.findall(b"refuses this: the input has a width stride of 50", done.stderr)) == 1
    assert done.stderr.count(b"\n") == 1


def test_memory_is_aligned_and_must_be_alive(dvpp):
    picture = dvpp.picture(USUAL)
    addresses = [ok(media.dvpp_malloc(size)) for size in (1, 100, 513, 700, 4608, 100_001)]
    for address in addresses:
        assert address % 128 == 0
        ok(media.dvpp_free(address))
    assert refused(media.dvpp_malloc(0), "size is 0")
    ok(media.dvpp_set_pic_desc_data(picture.desc, addresses[-1]))
    assert refused(dvpp.run(media.dvpp_vpc_convert_color_async, picture, picture), "freed")


def test_handles_must_be_alive_and_of_their_kind(dvpp):
    picture, unopened = dvpp.picture(USUAL), media.dvpp_create_channel_desc()
    convert = media.dvpp_vpc_convert_color_async
    assert refused(convert(unopened, picture.desc, picture.desc, 0), "acldvppCreateChannel first")
    ok(media.dvpp_destroy_channel_desc(unopened))
    assert refused(convert(unopened, picture.desc, picture.desc, 0), "destroyed")
    assert refused(dvpp.run(convert, picture, dvpp.area(*WHOLE)), "picture description")
    assert refused(dvpp.run(convert, picture, 0), "null")


def test_queued_work_needs_no_description(dvpp):
    opener, gate = ok(acl.rt.create_stream()), ok(acl.rt.create_event())
    planes = USUAL.noise(np.random.default_rng(0))
    source, output = dvpp.picture(USUAL, planes, media.dvpp_create_pic_desc()), dvpp.picture(USUAL)
    ok(acl.rt.stream_wait_event(dvpp.stream, gate))
    ok(media.dvpp_vpc_convert_color_async(dvpp.channel, source.desc, output.desc, dvpp.stream))
    ok(media.dvpp_destroy_pic_desc(source.desc))
    np.testing.assert_array_equal(output.buffer(), USUAL.pack())
    dvpp.finish(acl.rt.record_event(gate, opener))
    np.testing.assert_array_equal(output.buffer(), USUAL.pack(planes))
    ok(acl.rt.destroy_event(gate))
    ok(acl.rt.destroy_stream(opener))
