//! What must hold for any text, in each reader of documents. The property test and the fuzz target share it.

use segue_formats::document::{Document, DocumentFormat, Selection, Word};
use segue_formats::symbols::Tokenizer;
use segue_formats::{ReadOptions, read_transcript};

const FORMATS: [DocumentFormat; 5] =
    [DocumentFormat::Chat, DocumentFormat::Elan, DocumentFormat::TextGrid, DocumentFormat::Csv, DocumentFormat::Tsv];

/// The low three bits of `choice` select the format, and the others its options.
pub fn check_document(choice: u8, text: &str) {
    let has_bit = |bit: u8| choice >> bit & 1 == 1;
    let format = FORMATS[usize::from(choice & 7) % FORMATS.len()];
    let name = [None, Some("pho"), Some("tx"), Some("2")][usize::from(choice >> 3 & 3)].map(String::from);
    let selection = Selection { tier: name.iter().cloned().collect(), column: name, ..Selection::default() };
    let tokenizer = if has_bit(6) { Tokenizer::with_inventory("ng a ː", "sil") } else { Tokenizer::new(has_bit(5)) };
    let mut options = ReadOptions::default();
    for (name, bit) in [("chars", 5), ("gold", 7)] {
        options.set(name, &has_bit(bit).to_string()).unwrap();
    }
    if let Err(error) = read_transcript("test", text.into(), &options) {
        assert!(error.to_string().starts_with("test"), "{error:#}");
    }
    let _ = Document::parse_gold(text.into(), format, &selection, &tokenizer, ";eword", has_bit(7));
    let Ok(document) = Document::parse(text.into(), format, &selection, &tokenizer) else { return };
    let tokenizer = if document.is_unspaced { tokenizer } else { Tokenizer::new(false) };
    let mut answers = Vec::new();
    for utterance in &document.utterances {
        let symbols = tokenizer.split_line(&utterance.text).symbols;
        assert!(utterance.line > 0 && !utterance.text.contains('\n'));
        assert!(symbols.iter().all(|name| !name.is_empty() && !name.contains(char::is_whitespace)));
        assert!(utterance.times.is_empty() || utterance.times.len() == symbols.len());
        assert!(utterance.times.iter().all(|time| time.start <= time.end));
        let create_word =
            |(index, names): (usize, &[&str])| Word { span: 2 * index..2 * index + names.len(), text: names.concat() };
        answers.push(symbols.chunks(2).enumerate().map(create_word).collect());
    }
    // A file with the new tier must parse, and the tier that was read must be unchanged.
    if let Ok(written) = document.append_word_tiers(&answers)
        && !selection.tier.is_empty()
    {
        let reread = Document::parse(written, format, &selection, &Tokenizer::new(document.is_unspaced)).unwrap();
        let list_texts = |document: &Document| {
            document.utterances.iter().map(|utterance| utterance.text.clone()).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(list_texts(&reread), list_texts(&document));
    }
}
