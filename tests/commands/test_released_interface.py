"""A program written against release 0.1.0 keeps working. released.json is only ever added to."""

import json
from pathlib import Path

import pytest

from tests.commands import surface

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def objects():
    return surface.results()


def accepts(now, then):
    """Every call that bound to the parameters `then` binds to `now`, with the same defaults."""
    if then is None or now is None:
        return then is now
    by_position = [each for each in then if not each.startswith("*")]

    def keeps(new, old):
        return old in (new, new.partition("=")[0])  # a required one may gain a default

    is_in_order = len(now) >= len(by_position) and all(map(keeps, now, by_position))
    has_all = all(any(keeps(new.lstrip("*"), old.lstrip("*")) for new in now) for old in then)
    required = {each.lstrip("*") for each in now if "=" not in each and not each.startswith("**")}
    return is_in_order and has_all and required <= {each.lstrip("*") for each in then}


@pytest.mark.parametrize(
    ("now", "holds"),
    [
        (["x", "k=1", "*rng=None", "*more=2"], True),
        (["x=None", "k=1", "rng=None"], True),
        (["x", "k=2", "*rng=None"], False),
        (["x", "*k=1", "*rng=None"], False),
        (["x", "first=0", "k=1", "*rng=None"], False),
        (["x", "k=1", "*rng=None", "*needed"], False),
        (["x", "k=1"], False),
        (None, False),
    ],
)
def test_a_break_is_told_from_an_addition(now, holds):
    assert accepts(now, ["x", "k=1", "*rng=None"]) is holds


def test_names_and_signatures(objects):
    now = surface.members(objects)
    assert sorted(RELEASED["members"].keys() - now.keys()) == []
    assert {name: now[name] for name, then in RELEASED["members"].items() if not accepts(now[name], then)} == {}


def test_commands_flags_and_defaults():
    now = surface.flags()
    assert {flag: now.get(flag) for flag in RELEASED["flags"]} == RELEASED["flags"]
    commands = tuple(f"{name} " for name in RELEASED["flags"] if not RELEASED["flags"][name] and name.count(" ") == 1)
    added = {flag: default for flag, default in now.items() if flag.startswith(commands)}.items()
    assert [flag for flag, default in added - RELEASED["flags"].items() if default == "required"] == []


def test_json_keys_and_csv_columns_keep_their_places_and_types(objects, r_session, tmp_path):
    now = surface.reports(tmp_path) | surface.keys(objects["audit()"].to_dict(), "audit")
    for path, then in RELEASED["reports"].items():
        assert list(now[path].items())[: len(then)] == list(then.items()), path
