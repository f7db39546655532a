import ml_dtypes
import numpy as np
import pytest

from support.kernels import KernelError, Kernels

kernels = Kernels("copy")
SIZE = 2048


def random_bytes(rng):
    return rng.integers(1, 256, SIZE, dtype=np.uint8)


def strided(source, count, length, source_pitch, target_pitch):
    target = np.zeros(SIZE, np.uint8)
    for i in range(count):
        target[i * target_pitch :][:length] = source[i * source_pitch :][:length]
    return target


@pytest.mark.parametrize("kernel", ["blocks_in", "blocks_out", "blocks_within"])
def test_bursts_of_blocks(kernel):
    rng = np.random.default_rng(0)
    for _ in range(20):
        source, target = random_bytes(rng), np.zeros(SIZE, np.uint8)
        count, length, source_gap, target_gap = map(int, rng.integers(0, 6, 4))
        kernels.run(kernel, source, target, count, length, source_gap, target_gap)
        pitches = 32 * (length + source_gap), 32 * (length + target_gap)
        np.testing.assert_array_equal(target, strided(source, count, 32 * length, *pitches))


def test_padded_bursts_going_in():
    rng = np.random.default_rng(1)
    for _ in range(30):
        source, target = random_bytes(rng).view(np.int16), np.zeros(SIZE // 2, np.int16)
        count, length, gap, blocks, left, right = map(int, rng.integers(1, [5, 50, 9, 3, 17, 17]))
        kernels.run("padded_in", source, target, count, 2 * length, 2 * gap, blocks, left, right)
        expected = np.zeros_like(target)
        whole = -(-(left + length + right) // 16) * 16
        for i in range(count):
            row = source[i * (length + gap) :][:length]
            padded = np.pad(row, (left, whole - left - length), constant_values=-7)
            expected[i * (whole + 16 * blocks) :][:whole] = padded
        np.testing.assert_array_equal(target, expected)


def test_a_burst_with_no_padding_repeats_its_first_element():
    source, target = -np.arange(1, SIZE // 2 + 1, dtype=np.int16), np.zeros(SIZE // 2, np.int16)
    kernels.run("padded_in", source, target, 2, 2 * 3, 0, 0, 0, 0)
    assert target[:32].tolist() == [-1, -2, -3, *[-1] * 13, -4, -5, -6, *[-4] * 13]


def test_a_repeated_first_element_counts_as_initialised():
    source, target = np.array([-1, -2, -3], np.int16), np.zeros(16, np.int16)
    kernels.run("padded_with_no_value", source, target, source.nbytes, 0, 0)
    assert target.tolist() == [-1, -2, -3, *[-1] * 13]


@pytest.mark.parametrize(("left", "right"), [(1, 0), (0, 1)])
def test_padding_with_no_value_is_uninitialised(left, right):
    source, target = np.array([-1, -2, -3], np.int16), np.zeros(16, np.int16)
    with pytest.raises(KernelError, match="DataCopyPad left them"):
        kernels.run("padded_with_no_value", source, target, source.nbytes, left, right)


def test_padded_bursts_going_out_write_only_their_bytes():
    rng = np.random.default_rng(2)
    for _ in range(30):
        source, target = random_bytes(rng), np.zeros(SIZE, np.uint8)
        count, length, blocks, gap = map(int, rng.integers([1, 1, 0, 0], [6, 100, 3, 20]))
        kernels.run("padded_out", source, target, count, length, blocks, gap)
        pitch = -(-length // 32) * 32 + 32 * blocks
        np.testing.assert_array_equal(target, strided(source, count, length, pitch, length + gap))


def test_a_310p_lacks_padded_copies():
    data = np.zeros(SIZE, np.uint8)
    with pytest.raises(KernelError, match="Ascend310P3 lacks DataCopyPad"):
        kernels.run("padded_out", data, data, 1, 5, 0, 0, chip="Ascend310P3", check=False)


def test_a_ragged_count_is_rounded_down_and_reported():
    source, target = np.ones(16, np.float32), np.zeros(16, np.float32)
    kernels.run("relay", source, target, 0, 0, 0, 13, check=False)
    assert target.tolist() == [1] * 8 + [0] * 8
    with pytest.raises(KernelError, match="the last 20 are not copied"):
        kernels.run("relay", source, target, 0, 0, 0, 13)


def test_a_last_block_may_be_rounded_up():
    source, target = np.arange(13, dtype=np.float32), np.zeros(13, np.float32)
    kernels.run("relay", source, target, 0, 0, 0, 16)
    np.testing.assert_array_equal(target, source)


def test_a_read_past_an_allocation_runs_as_on_a_card_and_is_reported():
    source, target = np.ones(8, np.float32), np.zeros(256, np.float32)
    kernels.run("relay", source, target, 0, 0, 0, 256, check=False)
    np.testing.assert_array_equal(target[:8], source)
    with pytest.raises(KernelError, match=r"src needs 1024 bytes at offset 0 .* holds 32"):
        kernels.run("relay", source, target, 0, 0, 0, 256)


@pytest.mark.parametrize(
    ("offsets", "count", "message"),
    [
        ((0, 0, 0), 256, r"copy_kernels.cpp:\d+: DataCopy: out of bounds: dst needs 1024 bytes"),
        ((0, 0, 1 << 40), 8, f"dst needs 32 bytes at offset {4 << 40} of a global"),
        ((1 << 40, 0, 0), 8, f"src needs 32 bytes at offset {4 << 40} of a global"),
        ((0, 1, 0), 8, "misaligned: dst starts at byte 4 of UB"),
        ((0, 49152, 0), 8, "offset 196608 of UB, which holds 196608 on Ascend910B3"),
        ((0, -8, 0), 8, "offset -32 of UB"),
    ],
)
def test_what_a_card_stops_at_ends_the_kernel_without_the_checker(offsets, count, message):
    source, target = np.ones(256, np.float32), np.zeros(8, np.float32)
    with pytest.raises(KernelError, match=message) as failure:
        kernels.run("relay", source, target, *offsets, count, check=False)
    assert failure.value.number == 507035
    assert not target.any()


def test_a_kernel_cannot_write_host_memory():
    with pytest.raises(KernelError, match="not device memory"):
        kernels.run("store_to_host", check=False)


@pytest.mark.parametrize(
    ("offsets", "message"),
    [((0, 512, 0), "32 bytes past its buffer"), ((0, 0, 8), "offset 32 of a global allocation")],
)
def test_the_checker_reports_an_overrun_of_one_block(offsets, message):
    source, target = np.ones(8, np.float32), np.zeros(8, np.float32)
    kernels.run("relay", source, target, *offsets, 8, check=False)
    with pytest.raises(KernelError, match=message):
        kernels.run("relay", source, target, *offsets, 8)


def test_init_global_memory():
    data = np.zeros(9, np.float16)
    kernels.run("fill_global", data, 7)
    assert data.tolist() == [1.5] * 7 + [0] * 2


@pytest.mark.parametrize("check", [False, True])
@pytest.mark.parametrize(
    "dtype", [np.float32, np.float16, ml_dtypes.bfloat16, np.int8, np.int16, np.int32]
)
def test_atomic_stores_from_many_blocks(dtype, check):
    values = np.random.default_rng(3).integers(-2, 3, (50, 2048))
    start = np.arange(2048) % 3
    for operation, reduce in enumerate([np.sum, np.max, np.min]):
        total = start.astype(dtype)
        kernel = f"atomic_{total.dtype.name}"
        kernels.run(kernel, values.astype(dtype), total, operation, 2048, blocks=50, check=check)
        np.testing.assert_array_equal(total.astype(int), reduce([*values, start], axis=0))


@pytest.mark.parametrize(
    ("chip", "dtype", "operation"),
    [("Ascend910A", "float16", 0), ("Ascend310P3", "int32", 0), ("Ascend310B1", "float32", 1)],
)
def test_chips_refuse_the_atomics_that_they_lack(chip, dtype, operation):
    data = np.zeros(32, dtype)
    with pytest.raises(KernelError, match=f"{chip} lacks atomic"):
        kernels.run(f"atomic_{dtype}", data, data, operation, 32, chip=chip, check=False)


@pytest.mark.parametrize("offset", [0, 1, 4])
def test_a_long_store_into_a_large_output(offset):
    source, target = np.arange(2048, dtype=np.float32), np.zeros(7 << 20, np.float32)
    kernels.run("relay_long", source, target, offset, check=False)
    np.testing.assert_array_equal(target[:2056], np.pad(source, (offset, 8 - offset)))
