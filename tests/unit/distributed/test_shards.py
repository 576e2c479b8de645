import random
from dataclasses import replace

import pytest

from envgen import matrix, results
from envgen.distributed.shards import durations_in, over_budget, split
from envgen.errors import InputError
from support import envgen, write_files
from support.runs import result, run_of


@pytest.fixture(scope="module")
def environments(tmp_path_factory):
    """48, in 16 images."""
    text = """
        name: m
        matrix:
          opencv: [none, any]
          std: [14, 17, 20]
          blas: [openblas, blis]
          compiler: [gcc-11, gcc-12, clang-14, clang-16]
    """
    folder = write_files(tmp_path_factory.mktemp("shards"), {"envgen.yaml": text})
    return matrix.load(folder / "envgen.yaml").environments


def loads(shards):
    return [sum(shard.values()) for shard in shards]


@pytest.mark.parametrize("seed", range(60))
def test_a_split_has_no_overlap_or_gap_whatever_the_order(environments, seed):
    chance = random.Random(seed)
    some = chance.sample(environments, chance.randint(1, len(environments)))
    count = chance.randint(1, 12)
    durations = {e.name: chance.choice([0, chance.expovariate(0.01)]) for e in some[seed % 5 :]}
    shards = split(some, count, durations)
    assert sorted(name for shard in shards for name in shard) == sorted(e.name for e in some)
    assert (len(shards), sum(map(bool, shards))) == (count, min(count, len(some)))
    longest = max(seconds for shard in shards for seconds in shard.values())
    assert max(loads(shards)) <= 1.06 * (sum(loads(shards)) / count + longest)
    chance.shuffle(some)
    assert split(some, count, durations) == shards


@pytest.mark.parametrize("count", range(1, 14))
def test_without_durations_sizes_differ_by_one_at_most(environments, count):
    sizes = list(map(len, split(environments, count, {})))
    assert max(sizes) - min(sizes) <= 1


def test_environments_that_share_layers_stay_together(environments):
    by_name = {each.name: each for each in environments}
    for shard in split(environments, 4, {}):
        assert len({by_name[name].toolchain["compiler"] for name in shard}) == 1
    for shard in split(environments, 16, {}):
        assert len({repr(by_name[name].recipe) for name in shard}) == 1


def test_durations_balance_the_shards(environments):
    durations = {e.name: 90 if e.toolchain["compiler"] == "gcc-11" else 10 for e in environments}
    assert max(loads(split(environments, 4, durations))) < 1.1 * 360  # by count, it is 1080


def test_a_slow_environment_gets_a_shard_of_its_own(environments):
    durations = {each.name: 1 for each in environments} | {environments[20].name: 100}
    assert sorted(loads(split(environments, 2, durations))) == [47, 100]


def test_cached_results_and_errors_are_no_durations():
    cached = replace(result(compiler="b"), cached=True)
    run = run_of(result("failed", compiler="a"), cached, result("error", compiler="c"))
    assert durations_in(run) == {"demo-a": 4.0}


def test_the_budget_says_how_many_shards_would_fit(environments):
    hours = {each.name: 3600 for each in environments[1:]}  # the other is taken to be usual
    assert over_budget(environments, 8, hours, 6 * 3600) is None
    assert over_budget(environments, 2, hours, 6 * 3600) == (
        "shard 1/2 is expected to take 24h, over the budget of 6h. 8 shards would fit."
    )
    hours[environments[0].name] = 7 * 3600 + 90
    said = over_budget(environments, 2, hours, 6 * 3600)
    assert said.endswith(f"No split fits, since {environments[0].name} takes 7h1m30s.")
    assert "cannot be checked" in over_budget(environments, 2, {"other": 5}, 60)


def test_shards_on_different_gpus_merge():
    plain = run_of(result(compiler="a"), result(compiler="b"))
    on = [
        replace(each, toolchain={**each.toolchain, "gpu": model})
        for each, model in zip(plain.results, ("T4", "H100"), strict=True)
    ]
    shards = [
        replace(plain, expected={**plain.expected, each.name: each.toolchain}, results=(each,))
        for each in on
    ]
    assert results.merge(shards) == run_of(*on)
    with pytest.raises(InputError, match="gpu=T4"):
        results.merge([plain, shards[0]])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--shard", "0/4"], "Shards count from 1"),
        (["--shard", "5/4"], "is not I/N"),
        (["--shard", "2"], "is not I/N"),
        (["--budget", "soon"], "soon"),
        (["--durations", "envgen.yaml"], "is not a results file"),
        (["--cluster", ""], "it is empty"),
        (["--cluster", "envgen.yaml"], "or its scheduler file"),
        (["--cluster", "tcp://127.0.0.1:8786", "--parallel", "2"], "--nthreads"),
    ],
)
def test_bad_arguments_need_no_engine(tmp_path, arguments, message):
    write_files(tmp_path, {"envgen.yaml": "matrix: {compiler: gcc-12}"})
    assert message in envgen("test", *arguments, cwd=tmp_path, status=2).stderr
