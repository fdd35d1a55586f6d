"""Text and files give the same symbols as in the command."""

import pytest

import segue
from segue import ConfigError, InputError, Segmenter

TEXT = ["น้ำดี\u200bดีน้ำ", "t͡ʃaːbo\u0303", "plain", "", "ดี12t͡ʃaː"] * 3


def test_a_str_is_split_as_by_the_command(command):
    expected = command("segment", "--chars", lines=TEXT)
    pushed, batched, fed = Segmenter(), Segmenter(), Segmenter()
    assert [str(pushed.push(line)) for line in TEXT] == expected
    assert [str(answer) for answer in batched.push_all(TEXT)] == expected
    assert [str(fed.feed(line) or fed.end_utterance()) for line in TEXT] == expected
    assert batched.segment_all(TEXT) == [pushed.segment(line) for line in TEXT]
    assert pushed.segment(TEXT[1]).symbols == ("t͡ʃ", "aː", "b", "õ")
    assert pushed.segment("əb").symbols == "əb"


def test_language_flags_are_reported():
    with pytest.warns(UserWarning, match=r"\(en\)"):
        assert Segmenter().push("a(en)b").words == ["a", "b"]


def test_inventory(command, tmp_path):
    inventory, lines = tmp_path / "inventory", ["ngarritjangka", "ngarri", "tjangka"]
    inventory.write_text("ng rr tj k\r\na i vowel\r\n", "utf-16")
    answers = Segmenter(inventory=inventory).push_all(lines)
    assert answers[1].symbols == ("ng", "a", "rr", "i")
    assert [str(answer) for answer in answers] == command("segment", "--chars", lines=lines, inventory=inventory)
    assert Segmenter(inventory="arpabet").options == {"notation": "arpabet"}
    inventory.write_text("a vowel\na consonant\n")
    with pytest.raises(ConfigError, match="inventory: line 2"):
        Segmenter(inventory=inventory)


def test_word_lists_and_gold(command, corpus, root, tmp_path):
    dictionary, gold = tmp_path / "cmudict", tmp_path / "gold"
    dictionary.write_text(";;; comment\nDOG  D AO1 G\nMOMMY  M AA1 M IY0\nMOMMY(2)  M AH1 M IY0\n")
    gold.write_text("".join((root / "examples/sample/tagged.txt").read_text().splitlines(keepends=True)[:50]))
    segmenter = Segmenter()
    with pytest.raises(InputError, match="like"):
        segmenter.add_word_list(dictionary)
    segmenter.add_word_list(dictionary, like=corpus[2], count=3)
    for utterance in segue.read_transcript(gold, gold=True):
        segmenter.teach(utterance.words)
    expected = command("segment", lines=corpus, known_words=dictionary, known_count=3, teach=gold)
    assert [str(answer) for answer in segmenter.push_all(corpus)] == expected


def test_transcripts(tmp_path):
    table, times = tmp_path / "table.csv", tmp_path / "phones.ctm"
    table.write_text('speaker;text\r\nA;"ab c"\r\n', "utf-8-sig")
    (utterance,) = segue.read_transcript(table, column="text", chars=True)
    assert utterance.words == [("a", "b"), ("c",)]
    with pytest.raises(InputError, match=r"table\.csv.*speaker"):
        segue.read_transcript(table, chars=True)
    times.write_text("rec 1 0.5 0.25 k\nrec 1 0.75 0.25 a\n")
    assert segue.read_transcript(times) == [("rec", ("k", "a"), [], [(0.5, 0.75), (0.75, 1)])]
