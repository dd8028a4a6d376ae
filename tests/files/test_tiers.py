import struct
from xml.etree import ElementTree

import pytest
from support.corpora import elan_text, make_file, praat_text

from seesay.errors import SeesayError
from seesay.files.tiers import read_tiers

ITEMS = [(0.5, 1.25, 'ŋɔ̀ː "x"'), (2, 3, "b")]


def tiers_of(path):
    return {tier.name: tier.intervals for tier in read_tiers(path).tiers}


@pytest.mark.parametrize("name", ["example.eaf", "sample_2.7.eaf"])
def test_real_elan_files_keep_every_label_and_aligned_time(data, name):
    path = data / "formats/eaf" / name
    root, tiers = ElementTree.parse(path).getroot(), tiers_of(path)
    times = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
    assert any(tiers.values())
    for tier in root.iter("TIER"):
        read = tiers[tier.get("TIER_ID")]
        assert sorted(item.label for item in read) == sorted(v.text for v in tier.iter("ANNOTATION_VALUE") if v.text)
        known = set(read)
        for item in tier.iter("ALIGNABLE_ANNOTATION"):
            start, end = times[item.get("TIME_SLOT_REF1")], times[item.get("TIME_SLOT_REF2")]
            assert not (start and end and item[0].text) or (int(start) / 1000, int(end) / 1000, item[0].text) in known


def test_real_elan_references_take_their_ancestors_times(data):
    annotations = read_tiers(data / "formats/eaf/example.eaf")
    assert annotations.media[0].names[0].endswith(".wav")
    assert tiers_of(data / "formats/eaf/example.eaf")["W-IPA"][0][:2] == (0.78, 4.09)
    tiers = tiers_of(data / "formats/eaf/sample_2.7.eaf")
    assert [item.label for item in tiers["words-symsub"][:5]] == tiers["text"][0].label.split()
    assert tiers["words-pos"][0] == (2.6, 3.2, "adj")


def test_real_textgrids(data):
    folder = data / "formats/textgrid"
    mary = tiers_of(folder / "mary.TextGrid")
    assert mary == tiers_of(folder / "mary_longfile.TextGrid")
    assert mary["phone"][1] == (0.38526757369599995, 0.4906833231456586, "ə")
    assert mary["pitch"][0] == (0.5978689404359245, 0.5978689404359245, "120")
    bobby = tiers_of(folder / "bobby_words_with_newlines_longfile_elan.TextGrid")
    assert bobby['"word"'][0] == (0.06469123242311078, 0.41156462585, '"""BOBBY"""\nNoun')


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("name", "build"), [("a.eaf", elan_text), ("a.TextGrid", praat_text)])
def test_windows_copies(tmp_path, name, build, encoding):
    path = make_file(tmp_path / name, build({"ipa": ITEMS}).strip().replace("\n", "\r\n"), encoding)
    assert list(tiers_of(path)["ipa"]) == ITEMS


def test_comments_and_exponents_in_a_textgrid(tmp_path):
    text = praat_text({"ipa": [(5e-05, 1, "ǃa! 1e-3\n\nb")]}).replace("<exists>", '<exists> ! one "tier\n! follows')
    assert tiers_of(make_file(tmp_path / "a.TextGrid", text))["ipa"] == ((5e-05, 1, "ǃa! 1e-3\n\nb"),)


def test_unaligned_slots_are_interpolated(tmp_path):
    text = (
        elan_text({"w": [(1, 9, "a"), (9, 3, "b")]})
        .replace(' TIME_VALUE="9000"', "")
        .replace('REF1="ts2"', 'REF1="ts1"')
    )
    assert tiers_of(make_file(tmp_path / "a.eaf", text))["w"] == ((1, 2, "a"), (2, 3, "b"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.TextGrid", praat_text({"ipa": ITEMS})[:-8], "not a whole TextGrid"),
        ("a.TextGrid", "hello", "not a whole TextGrid"),
        ("a.eaf", elan_text({"ipa": ITEMS})[:-30], r"line \d+: not valid XML"),
        ("a.eaf", elan_text({"ipa": ITEMS}).replace('REF1="ts0"', 'REF1="ts99"'), "ts99"),
        ("a.eaf", "<html/>", "not an ELAN file"),
        ("a.eaf", "<ANNOTATION_DOCUMENT>" + "<a>" * 100, "nested more than 64"),
        ("a.eaf", '<!DOCTYPE a [<!ENTITY b "c">]><ANNOTATION_DOCUMENT/>', "entities"),
    ],
)
def test_damaged_files_are_refused(tmp_path, name, text, message):
    with pytest.raises(SeesayError, match=message):
        read_tiers(make_file(tmp_path / name, text))


def long_form(start, items):
    head = f'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = {start}\nxmax = 9\ntiers? <exists>\nsize = 1'
    tier = f'item []:\n item [1]:\n class = "IntervalTier"\n name = "a"\n xmin = {start}\n xmax = 9'
    rows = [f'intervals [{n}]:\n xmin = {a}\n xmax = {b}\n text = "{text}"' for n, (a, b, text) in enumerate(items, 1)]
    return "\n".join([head, tier, f"intervals: size = {len(items)}", *rows])


def test_negative_times_and_labels_that_look_like_the_format(tmp_path):
    items = [(-0.4, -0.1, "item [3]"), (-0.1, 1, 'two intervals [x] ""hi""'), (1, 2, '""'), (2, 9, "xmin = 7 ! no")]
    read = read_tiers(make_file(tmp_path / "a.TextGrid", long_form(-0.4, items)))
    assert list(read.tiers[0].intervals) == [(a, b, text.replace('""', '"')) for a, b, text in items]
    assert read.start == -0.4


def test_chronological_and_binary_textgrids(tmp_path):
    text = '"Praat chronological TextGrid text file"\n0 3 ! Time domain.\n2\n"IntervalTier" "a" 0 3\n"TextTier" "b" 0 3'
    make_file(tmp_path / "a.TextGrid", text + '\n! a:\n1 0 3\n"ʃ𝼆"\n! b:\n2 0.5\n"x"', "utf-16")
    span = struct.pack(">dd", 0, 3)
    first = b"\x0cIntervalTier\0\1a" + span + b"\0\0\0\1" + span + b"\xff\xff\0\2" + "ʃ𝼆".encode("utf-16-be")
    second = b"\x08TextTier\0\1b" + span + b"\0\0\0\1" + struct.pack(">d", 0.5) + b"\0\1x"
    (tmp_path / "b.TextGrid").write_bytes(b"ooBinaryFile\x08TextGrid" + span + b"\1\0\0\0\2" + first + second)
    for name in ("a.TextGrid", "b.TextGrid"):
        assert tiers_of(tmp_path / name) == {"a": ((0, 3, "ʃ𝼆"),), "b": ((0.5, 0.5, "x"),)}


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (r"\dh\sw \shi\:fp \ct\~^ 5\% ", "ðə ʃiːp ɔ̃ 5%"),
        (r"r\ a r\a j\ ?\ i", r"r\ a r\a j\ ?\ i"),
        (r"photos\sheep.jpg", r"photos\sheep.jpg"),
    ],
)
def test_trigraphs_become_letters_but_xsampa_and_paths_stay(tmp_path, typed, shown):
    assert tiers_of(make_file(tmp_path / "a.TextGrid", praat_text({"a": [(0, 1, typed)]})))["a"][0].label == shown


def test_another_praat_object_is_named(tmp_path):
    path = make_file(tmp_path / "a.TextGrid", 'File type = "ooTextFile"\nObject class = "Collection"\nsize = 2')
    with pytest.raises(SeesayError, match="holds a 'Collection'"):
        read_tiers(path)


def test_a_tier_can_name_the_recording(tmp_path):
    text = praat_text({"recording": [(0, 9, r"..\shots\day.flac")], "a": ITEMS})
    read = read_tiers(make_file(tmp_path / "a.TextGrid", text))
    assert [tier.name for tier in read.tiers] == ["a"] and read.media[0].names == (r"..\shots\day.flac",)
