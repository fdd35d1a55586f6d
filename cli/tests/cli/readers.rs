use std::io::{self, Read};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use segue_cli::input::gold::{Tags, Unit};
use segue_cli::input::{Corpus, InputFormat, InputOptions, Records};
use segue_cli::text::{Reader, split_characters, to_nfc, to_nfd};
use unicode_segmentation::UnicodeSegmentation;

use crate::hostile::{check_text, prepare_gold, reader};

/// The lines up to the end or to an error, and the error.
fn read_lines(mut reader: Reader) -> (Vec<String>, Option<String>) {
    let mut lines = Vec::new();
    loop {
        match reader.next_line() {
            Ok(Some(line)) => lines.push(line.text.to_owned()),
            end => return (lines, end.err().map(|error| error.to_string())),
        }
    }
}

fn generate_text(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..30).prop_map(|pieces| pieces.concat())
}

const LETTERS: &[&str] = &[
    "a", "e", " ", " ", "\t", "\n", "é", "\u{301}", "ɔ̃", "t͡ʃ", "语", "\u{1112}", "\u{1161}", "🇫", "ำ", "\u{200D}", "👩",
];
const SYMBOLS: &[&str] = &["a", "b", "aaaa", "aaaaaaaa", " ", " ", " ", "\t", "\u{A0}", "\n", "ɔ̃", "语"];
const FIELDS: &[&str] = &[
    "a",
    "_B",
    " ",
    " ",
    "\n",
    "0.5",
    "-1",
    "1e400",
    ";;",
    "é",
    ";eword",
    ";esyll",
    "r 1 0.1 0.2 a\n",
    "s 1 0 0 b_S\n",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_way_of_saving_gives_the_same_lines(text in generate_text(LETTERS), end in "\n|\r\n|\r", nfd: bool, encoding in 0..4, step in 1..40u64) {
        let expected: Vec<_> = to_nfc(&text).lines().map(str::to_owned).collect();
        let saved = if nfd { to_nfd(text) } else { text }.replace('\n', &end);
        let marked = format!("\u{FEFF}{saved}");
        let bytes: Vec<u8> = match encoding {
            0 => saved.into(),
            1 => marked.into(),
            2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        };
        prop_assert_eq!(read_lines(reader(bytes, step)), (expected, None));
    }

    #[test]
    fn any_bytes_read_the_same_from_a_file_and_a_pipe(
        bytes in prop::collection::vec(prop::sample::select(&b"aaaa\n\n\r\0\xC3\xA9\xEF\xBB\xBF\xFF\xFE"[..]), 0..20),
        step in 1..5u64,
    ) {
        let (valid_lines, error) = read_lines(reader(bytes.clone(), step));
        let location = format!("test, line {}:", valid_lines.len() + 1);
        prop_assert!(error.as_ref().is_none_or(|error| error.starts_with(&location)));
        prop_assert_eq!((valid_lines, error), read_lines(reader(bytes, u64::MAX)));
    }

    #[test]
    fn characters_are_grapheme_clusters_except_at_a_tie_bar(text in generate_text(LETTERS)) {
        let text = text.replace('\u{361}', "");
        prop_assert!(text.split_whitespace().all(|word| split_characters(word).eq(word.graphemes(true))));
    }

    #[test]
    fn a_corpus_has_the_symbols_of_its_lines(text in generate_text(SYMBOLS), chars: bool) {
        // The second time through, every symbol is known, and so takes the fast path.
        let text = format!("{text}\n").repeat(2);
        let options = InputOptions { chars, no_input_check: true, ..Default::default() };
        let corpus = Corpus::from_text("test", text.clone(), &options).unwrap();
        prop_assert_eq!(corpus.len(), text.lines().count());
        for (entry, line) in corpus.iter().zip(text.lines()) {
            let (names, fields) = (entry.names(0..entry.symbols.len()), line.split_whitespace());
            prop_assert_eq!(entry.line(), entry.index as u64 + 1);
            if chars {
                prop_assert!(entry.stretches().map(|span| entry.names(span).collect::<String>()).eq(fields.clone()));
                prop_assert!(names.eq(fields.flat_map(split_characters)));
            } else {
                prop_assert!(names.eq(fields));
            }
        }
    }

    #[test]
    fn plain_gold_has_the_characters_of_its_input(text in generate_text(LETTERS)) {
        let options = InputOptions { chars: true, no_input_check: true, ..Default::default() };
        let (input, gold) = prepare_gold(&text, options, Tags::default()).unwrap();
        prop_assert_eq!(input.lines().count(), text.lines().count());
        prop_assert!(!input.contains([' ', '\t']));
        for (input, gold) in input.lines().zip(gold.lines()) {
            prop_assert!(gold.split(' ').flat_map(split_characters).eq(split_characters(input)));
        }
    }

    #[test]
    fn tagged_gold_has_the_generate_text_its_input(text in generate_text(FIELDS), syllables: bool) {
        let tags = Tags { unit: if syllables { Unit::Syllable } else { Unit::Phone }, ..Default::default() };
        if let Ok((input, gold)) = prepare_gold(&text, InputOptions::default(), tags) {
            prop_assert_eq!(gold.lines().count(), text.lines().count());
            prop_assert_eq!(segue::eval::adjusted_rand_index(&gold, &gold, &input), Ok(1.0));
        }
    }

    #[test]
    fn every_reader_gives_a_valid_result_or_an_error(
        choice: u8,
        parts in prop::collection::vec(prop_oneof![generate_text(LETTERS), generate_text(SYMBOLS), generate_text(FIELDS)], 1..3),
    ) {
        check_text(choice, parts.concat().as_bytes());
    }

    #[test]
    fn records_are_valid_or_refused_by_name(text in generate_text(FIELDS), format in 0..3usize) {
        let input_format = [InputFormat::Text, InputFormat::Kaldi, InputFormat::Ctm][format];
        let mut records = Records::new(reader(text, 7), &InputOptions { input_format, ..Default::default() }).unwrap();
        loop {
            match records.next_record() {
                Ok(Some(record)) if input_format == InputFormat::Ctm => {
                    prop_assert_eq!(record.times.len(), record.text.split_whitespace().count());
                    prop_assert!(record.times.is_sorted_by_key(|time| time.start));
                }
                Ok(Some(record)) => prop_assert!(record.times.is_empty()),
                Ok(None) => break,
                Err(error) => {
                    prop_assert!(error.to_string().starts_with("test"));
                    break;
                }
            }
        }
    }
}

#[test]
fn an_endless_line_is_refused() {
    let (valid_lines, error) = read_lines(Reader::new("test", b"a\n".chain(io::repeat(b'a'))));
    assert_eq!(valid_lines, ["a"]);
    assert!(error.unwrap().starts_with("test, line 2: the line is longer than 16 MiB"));
}
