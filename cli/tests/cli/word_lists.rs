//! `--known-words`.

use segue_formats::symbols::Tokenizer;
use segue_formats::word_list::{WordList, WordListFormat};

use crate::{Sandbox, read_sample};

/// Each word as its symbols and, if that is not 1, its count.
fn render_list(list: &WordList) -> String {
    let words = list.words.iter().map(|word| {
        let names = Vec::from_iter(word.symbols.iter().map(|&index| &*list.names[index as usize])).join(" ");
        if word.count == 1 { names } else { format!("{names} x{}", word.count) }
    });
    Vec::from_iter(words).join("|")
}

fn parse_list(text: &str, is_unspaced: bool) -> Result<String, String> {
    let list = WordList::parse(text, None, &Tokenizer::new(is_unspaced));
    list.map(|list| render_list(&list)).map_err(|error| error.to_string())
}

#[test]
fn each_format_is_detected() {
    for (text, expected) in [
        ("d ao g\n\nhh ih r\n", "d ao g|hh ih r"),
        ("ʃ a\nt i\n", "ʃ a|t i"),
        ("1 12 3\n7 1\n", "1 12 3|7 1"),
        ("daog\t3\td ao g\nah\t1\tah\n", "d ao g x3|ah"),
        ("word\tcount\nd ao g\t3\nah\t1\n", "d ao g x3|ah"),
        ("d ao g 3\nk ae t 2\n", "d ao g x3|k ae t x2"),
        ("      3 d ao g\n      1 ah\n", "d ao g x3|ah"),
        ("d ao g,3\nah,1\n", "d ao g x3|ah"),
        ("Title\n\nword;count;note\n\"d ao g\";3;pet\n;;\nah;1;\nTotal;4;\n", "d ao g x3|ah"),
        ("1,d ao g,3,\n2,ah,1,\n", "d ao g x3|ah"),
        ("a\tAH0\na\tEY1\n", "AH0|EY1"),
        ("dog d ao g\n", "d ao g"),
        ("to t uw\nbe b iy\n", "t uw|b iy"),
        ("!SIL SIL\n<unk> SPN\na AH0_S\ndog\tD_B AO1_I G_E\n", "SIL|SPN|AH0|D AO1 G"),
        ("dog 1.0 d ao g\ncat\t0.5\tk ae t\n", "d ao g|k ae t"),
        (";;; comment\nA  AH0\nA(2)  EY1\nAALBORG  AO1 L B AO0 R G # place, danish\n", "AH0|EY1|AO1 L B AO0 R G"),
        ("chien ʃ j ɛ̃\nchat ʃ a\n", "ʃ j ɛ̃|ʃ a"),
        ("dog 4 17 9\ncat 5 2 30\n", "4 17 9|5 2 30"),
        ("1_12 1 12\n", "1 12"),
    ] {
        assert_eq!(parse_list(text, false).as_deref(), Ok(expected), "{text}");
    }
    for (text, expected) in [
        ("dOg\nD6 k&t\n", "d O g|D 6|k & t"),
        ("dOg 12\n6 3\n", "d O g x12|6 x3"),
        ("dog d O g\n", "d O g"),
        ("lexeme,gloss\nkuka,game meat\n", "k u k a"),
    ] {
        assert_eq!(parse_list(text, true).as_deref(), Ok(expected), "{text}");
    }
}

#[test]
fn an_ambiguous_or_malformed_list_names_the_option_or_the_line() {
    for (text, is_unspaced) in [("m a 1\nn i 3\n", false), ("ng a\nka k a t\n", false), ("dog dOg\ncat k&t\n", true)] {
        assert!(parse_list(text, is_unspaced).unwrap_err().contains("--known-words-format"), "{text}");
    }
    assert!(parse_list("kuka,game meat\nkapi,water\n", true).unwrap_err().contains("pronunciations or glosses"));
    let list = WordList::parse("m a 1\nn i 3\n", Some(WordListFormat::Symbols), &Tokenizer::new(false));
    assert_eq!(render_list(&list.unwrap()), "m a 1|n i 3");
    assert!(
        parse_list("dog d ao g\ncat k ae t\nbird\n", false).unwrap_err().starts_with("line 3: expected a headword")
    );
    let sandbox = Sandbox::with(&[("words", "daog\nkaet\n")]);
    sandbox.run_failing("segment --known-words words", "d ao g\n", "words: line 1: \"daog\" has no spaces");
}

#[test]
fn huge_counts_are_scaled() {
    assert_eq!(parse_list("a b\t3000000001\nb\t1000000001\na\t2\n", false).unwrap(), "a b x75000|b x25000|a");
}

#[test]
fn a_dictionary_matches_input_with_other_letter_case_or_stress() {
    let sandbox = Sandbox::with(&[("cmu", "HERE  HH IH1 R\nLOOK  L UH1 K\n"), ("bare", "here hh ih r\nlook l uh k\n")]);
    for (list, input, expected) in [
        ("cmu", "sil\nhh ih r l uh k\n", "\nhhihr luhk\n"),
        ("cmu", "HH IH R L UH K\n", "HHIHR LUHK\n"),
        ("cmu", "hh ih1 r l uh1 k\n", "hhih1r luh1k\n"),
        ("bare", "HH IH1 R L UH0 K\n", "HHIH1R LUH0K\n"),
    ] {
        for options in ["--learner dpm", "--learner dpm --frozen", "--learner dpm --inventory arpabet --final"] {
            let command = format!("segment --known-words {list} --known-count 5 {options}");
            assert_eq!(sandbox.run_ok(&command, input), expected, "{command}");
        }
    }
}

#[test]
fn the_lexicon_is_read_back_as_it_was_written() {
    let sandbox = Sandbox::with(&[]);
    sandbox.run_ok("segment --learner dpm --save first", read_sample(200));
    let table = sandbox.run_ok("lexicon first", "");
    sandbox.write("table", &table);
    sandbox.run_ok("segment --learner dpm --known-words table --save second", "");
    let sort_lines = |text: &str| std::collections::BTreeSet::from_iter(text.lines().map(str::to_owned));
    assert_eq!(sort_lines(&sandbox.run_ok("lexicon second", "")), sort_lines(&table));
    let dictionary = sandbox.run_ok("lexicon first --format dict", "");
    sandbox.write("dictionary", &dictionary);
    sandbox.run_ok("segment --learner dpm --known-words dictionary --save third", "");
    assert_eq!(sort_lines(&sandbox.run_ok("lexicon third --format dict", "")), sort_lines(&dictionary));
}
