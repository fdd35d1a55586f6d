//! What must hold for any bytes, in every reader of text. The property tests and the fuzz target share it.

use segue::eval::{self, Analyses};
use segue_cli::input::gold::{Gold, GoldOptions, Tags, Unit};
use segue_cli::input::{Corpus, InputFormat, InputOptions, Inventory};
use segue_cli::text::Reader;
use segue_formats::word_list::WordList;
use std::io::{Cursor, Read};

/// Returns at most the given number of bytes for each read, as a slow pipe does.
struct ChunkedReader(Cursor<Vec<u8>>, u64);

impl Read for ChunkedReader {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        (&mut self.0).take(self.1).read(buffer)
    }
}

pub fn reader(bytes: impl Into<Vec<u8>>, step: u64) -> Reader {
    Reader::new("test", ChunkedReader(Cursor::new(bytes.into()), step))
}

fn check_corpus(corpus: &Corpus) {
    for entry in corpus.iter() {
        let length = entry.symbols.len();
        assert!(entry.line() > 0);
        assert_eq!(entry.stretches().map(|span| entry.names(span).count()).sum::<usize>(), length);
        assert!(entry.names(0..length).all(|name| !name.is_empty() && !name.contains(char::is_whitespace)));
        assert!(entry.time(0..length).is_none_or(|time| time.start <= time.end));
        assert!(!entry.id_and_channel().1.contains(' '));
    }
}

/// The input and the plain gold of a text.
pub fn prepare_gold(text: &str, input: InputOptions, tags: Tags) -> anyhow::Result<(String, String)> {
    let gold = Gold::read(reader(text, u64::MAX), &GoldOptions { input, tags, ..Default::default() })?;
    Ok((gold.format_input(), gold.format_words()))
}

fn check_gold(text: &str, input: InputOptions, tags: Tags) {
    if let Ok((input, gold)) = prepare_gold(text, InputOptions { no_input_check: true, ..input }, tags) {
        assert_eq!([&input, &gold].map(|text| text.lines().count()), [text.lines().count(); 2]);
        let scores = eval::score(&gold, &gold).unwrap();
        assert_eq!(scores.token.correct, scores.token.gold);
    }
}

/// Scores the text before its first blank line against the rest.
fn check_scoring(text: &str) {
    let (gold, output) = text.split_once("\n\n").unwrap_or((text, text));
    if let Ok(scores) = eval::score(gold, output) {
        assert!(scores.figures().iter().filter_map(|figure| figure.1).all(|figure| (0.0..=1.0).contains(&figure)));
        eval::summarise(gold, output).unwrap();
        eval::by_frequency(gold, output).unwrap();
        let _ = eval::adjusted_rand_index(gold, output, output);
    }
    if let (Ok(gold), Ok(output)) = (Analyses::parse(gold), Analyses::parse(output)) {
        let _ = eval::score_morphs(&gold, &output);
        let fscore = eval::score_pairs(&gold, &output).ok().and_then(|scores| scores.fscore());
        assert!(fscore.is_none_or(|fscore| (0.0..1.000_001).contains(&fscore)));
    }
}

/// The low three bits of `choice` select the reader, and the rest its options.
pub fn check_text(choice: u8, bytes: &[u8]) {
    let has_bit = |bit: u8| choice >> bit & 1 == 1;
    let reader = |step| reader(bytes, step);
    let read = |step| reader(step).read_all().map_err(|error| error.to_string());
    let options = |input_format| InputOptions {
        input_format,
        chars: has_bit(3),
        boundary: has_bit(4).then(|| "|".into()),
        no_input_check: has_bit(5),
        ..Default::default()
    };
    let corpus = match choice & 7 {
        0 => Corpus::read(reader(u64::MAX), &options(InputFormat::Text)),
        1 => Corpus::read(reader(u64::MAX), &options(InputFormat::Kaldi)),
        2 => {
            use InputFormat::{Audacity, Ctm, Htk, Sausages, Timed, Timit};
            let format = [Ctm, Timed, Audacity, Htk, Timit, Sausages][usize::from(choice >> 3) % 6];
            Corpus::read(reader(u64::MAX), &InputOptions { input_format: format, ..Default::default() })
        }
        3 => Corpus::from_gold(reader(u64::MAX), &options(InputFormat::Text)),
        4 => return assert_eq!(read(u64::MAX), read(1 + u64::from(choice >> 3))),
        kind => {
            let Ok(text) = read(u64::MAX) else { return };
            let mut tags = Tags { unit: if has_bit(4) { Unit::Syllable } else { Unit::Phone }, ..Tags::default() };
            if has_bit(5) {
                [tags.phone_separator, tags.syllable_separator, tags.word_separator] = ["", "·", " "].map(Into::into);
            }
            return match kind {
                5 => check_gold(&text, options(if has_bit(6) { InputFormat::Kaldi } else { InputFormat::Text }), tags),
                6 if has_bit(4) => drop(WordList::parse(&text, None, &options(InputFormat::Text).build_tokenizer())),
                6 => drop(Inventory::parse(&text)),
                _ => check_scoring(&text),
            };
        }
    };
    match corpus {
        Ok(corpus) => check_corpus(&corpus),
        Err(error) => assert!(format!("{error:#}").starts_with("test") || has_bit(3), "{error:#}"),
    }
}
