import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eisa._util.documents import Limits, as_document, read_document
from eisa.isa.errors import Code, InputError
from eisa.isa.safety import KinematicLimits

ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
ALIAS_TOWER = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200))
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")

    def read(content, name="file.yaml", **limits):
        (file := folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_document(file, Limits(**limits))

    return read


@pytest.mark.parametrize("head", ["", "%YAML 1.1\n---\n"])
def test_scalars_follow_yaml_1_2(read, head):
    data = read(head + "on: no\ntolerance: 1e-3\nday: 2026-01-02\nratio: 1:30\nflag: true\nnothing: ~\n").data
    assert data == {"on": "no", "tolerance": 0.001, "day": "2026-01-02", "ratio": "1:30", "flag": True, "nothing": None}


def test_anchors_and_merges_work(read):
    assert read("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\n").data["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize("name", ["file.yaml", "file.json"])
def test_a_byte_order_mark_and_crlf_change_neither_data_nor_lines(read, name):
    document = read('\ufeff{\r\n"a": 1,\r\n"b": "é"\r\n}\r\n', name)
    assert (document.data, document.error(("b",), "wrong").line) == ({"a": 1, "b": "é"}, 3)


@pytest.mark.parametrize(
    ("content", "name", "line", "cause"),
    [
        ("a: 1\nb: 2\na: 3\n", "file.yaml", 3, "duplicate key 'a', first given on line 1"),
        ('{"a": 1,\n"a": 2}', "file.json", 2, "duplicate key 'a'"),
        ("a: 1\nb: .nan\n", "file.yaml", 2, "not a finite number"),
        ("a: 1e999\n", "file.yaml", 1, "not a finite number"),
        ('{"a": 1,\n"b": NaN}', "file.json", 2, "not a finite number"),
        ('{"a": 1,\n"b": }', "file.json", 2, "not JSON"),
        ("a:\n\tb: 1\n", "file.yaml", 2, "not tabs"),
        ("a: !!python/name:os.getcwd ''\n", "file.yaml", 1, "plain data"),
        ("a: &a [*a]\n", "file.yaml", 1, "no anchor"),
        ("1: a\n", "file.yaml", 1, "must be text"),
        ("a: 1\n---\nb: 2\n", "file.yaml", 3, "second document"),
        (b"a: 1\nb: caf\xe9\n", "file.yaml", 2, "UTF-8"),
        ('a: "\\UFFFFFFFF"', "file.yaml", 1, "not YAML"),
        ('a: 1\n"\\ud800": 2', "file.yaml", 2, "surrogate"),
        ('{"\\ud800": 2}', "file.json", 1, "not text"),
        ("a: 0x" + "f" * 300, "file.yaml", 1, "too large"),
        ("# nothing\n", "file.yaml", None, "empty"),
    ],
)
def test_a_fault_has_its_line_and_cause(read, content, name, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(content, name)
    assert (caught.value.file.name, caught.value.line) == (name, line)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (ALIAS_BOMB, "file.yaml"),
        (ALIAS_TOWER, "file.yaml"),
        ("[" * 300, "file.yaml"),
        ("[" * 100_000, "file.json"),
        (json.dumps([0] * 100_000), "file.json"),
        (" " * (4 * 1024 * 1024 + 1), "file.yaml"),
    ],
    ids=["alias bomb", "alias tower", "deep yaml", "deep json", "many values", "large"],
)
def test_what_is_past_the_limits_is_refused(read, content, name):
    with pytest.raises(InputError) as caught:
        read(content, name)
    assert caught.value.code == Code.TOO_LARGE


def test_python_data_that_contains_itself_is_refused():
    loop = {}
    loop["again"] = loop
    with pytest.raises(InputError, match="deeper"):
        as_document(loop)


def test_a_missing_file_or_a_folder_is_bad_input(tmp_path):
    for path in (tmp_path / "absent.yaml", tmp_path):
        with pytest.raises(InputError) as caught:
            read_document(path)
        assert caught.value.code == Code.FILE


def test_a_wrong_unit_has_its_own_code_and_line(read):
    with pytest.raises(InputError, match="use m/s, cm/s, mm/s") as caught:
        read("max_jerk: {value: 1, unit: m/s3}\nmax_speed: {value: 1, unit: kg}\n").parse(KinematicLimits)
    assert (caught.value.code, caught.value.line, caught.value.path) == (Code.UNIT, 2, "$.max_speed")


words = st.text("abno 1:#-'\"", max_size=6)
plain = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(1 - 2**53, 2**53 - 1)
    | st.floats(allow_nan=False, allow_infinity=False)
    | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=8,
)


@seeded
@given(plain)
def test_json_reads_the_same_as_yaml(read, data):
    assert read(json.dumps(data)).data == read(json.dumps(data), "file.json").data == data


@seeded
@given(
    st.lists(st.sampled_from([*"[]{}:,-?&*!|>%\"'\\\n\t a1._", "<<", "0x", "0o", "---", "\\U", "FFFFFFFF"])).map(
        "".join
    )
)
def test_any_text_is_plain_data_or_bad_input(read, text):
    try:
        data = read(text).data
    except InputError as error:
        assert error.file and error.cause
    else:
        assert json.loads(json.dumps(data, allow_nan=False)) == data
