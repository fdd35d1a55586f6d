//! TalkBank's CHAT transcripts (MacWhinney 2000): the main tier or a phonological tier, reduced to its words.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};

use super::{Selection, Utterance, list_names};
use crate::text::format_excerpt;

const MAIN_TIER: &str = "main";
/// Unintelligible, phonologically coded and untranscribed speech, and the older spellings of the first two.
const UNTRANSCRIBED_WORDS: [&str; 5] = ["xxx", "yyy", "www", "xx", "yy"];

/// A main or dependent tier's line, joined with its continuation lines.
struct TierLine<'t> {
    line: u64,
    speaker: &'t str,
    tier: &'t str,
    text: String,
}

/// Reads one utterance for each line of the selected tier and speakers. `source` has `\n` line ends.
pub(super) fn read_utterances(
    source: &str,
    selection: &Selection,
    warnings: &mut Vec<String>,
) -> Result<Vec<Utterance>> {
    let lines = join_lines(source)?;
    ensure!(!lines.is_empty(), "the CHAT file has no main tier, such as `*MOT:`");
    let tiers: BTreeSet<_> = lines.iter().map(|line| line.tier).collect();
    let speakers: BTreeSet<_> = lines.iter().map(|line| line.speaker).collect();
    let tier = match &selection.tier[..] {
        [] => MAIN_TIER,
        [name] => {
            // Corpora write `%xpho` for a `%pho` tier that does not align with the main tier.
            let name = name.trim_matches(['%', ':']);
            let find_tier = |name: &str| tiers.iter().copied().find(|tier| tier.eq_ignore_ascii_case(name));
            let tier = find_tier(name).or_else(|| find_tier(&format!("x{name}")));
            tier.with_context(|| format!("no tier is named \"{name}\"; the tiers are {}", list_names(&tiers)))?
        }
        _ => bail!("--tier takes one tier of a CHAT file"),
    };
    if selection.tier.is_empty() && tiers.contains("pho") {
        warnings.push("read the main tier; --tier pho reads the %pho tier".into());
    }
    let is_speaker = |name: &String, speaker: &str| name.trim_matches(['*', ':']).eq_ignore_ascii_case(speaker);
    for name in selection.speaker.iter().chain(&selection.exclude_speaker) {
        let is_present = speakers.iter().any(|speaker| is_speaker(name, speaker));
        ensure!(is_present, "no speaker is named \"{name}\"; the speakers are {}", list_names(&speakers));
    }
    let is_selected = |line: &&TierLine<'_>| {
        let is_listed = |names: &[String]| names.iter().any(|name| is_speaker(name, line.speaker));
        line.tier == tier
            && (selection.speaker.is_empty() || is_listed(&selection.speaker))
            && !is_listed(&selection.exclude_speaker)
    };
    let utterances = lines.iter().filter(is_selected).map(|TierLine { line, text, .. }| {
        let words = extract_words(text, tier == MAIN_TIER).with_context(|| format!("line {line}"))?;
        Ok(Utterance::from_text(*line, &words))
    });
    let utterances = utterances.collect::<Result<Vec<_>>>()?;
    ensure!(!utterances.is_empty(), "the selected speakers have no line on the tier \"{tier}\"");
    Ok(utterances)
}

fn join_lines(source: &str) -> Result<Vec<TierLine<'_>>> {
    let (mut lines, mut speaker, mut is_in_header) = (Vec::<TierLine<'_>>::new(), None, true);
    for (line, text) in (1..).zip(source.lines()).filter(|(_, text)| !text.trim().is_empty()) {
        let text = text.trim_start_matches('\u{FEFF}');
        if text.starts_with('@') {
            is_in_header = true;
        } else if text.starts_with(['\t', ' ']) && (is_in_header || !is_main_line(text.trim_start())) {
            if let Some(last) = lines.last_mut().filter(|_| !is_in_header) {
                last.text.extend([" ", text]);
            }
        } else if let Some((code, text)) = text.trim_start().split_once(':')
            && let Some(name) = code.strip_prefix(['*', '%']).filter(|name| is_code(name))
        {
            let is_main = code.starts_with('*');
            speaker = if is_main { Some(name) } else { speaker };
            let speaker = speaker.with_context(|| format!("line {line}: the tier {code} has no main tier above it"))?;
            lines.push(TierLine { line, speaker, tier: if is_main { MAIN_TIER } else { name }, text: text.into() });
            is_in_header = false;
        } else {
            bail!(
                "line {line}: a CHAT line starts with `@`, `*CODE:`, `%code:` or a tab, not \"{}\"",
                format_excerpt(text)
            );
        }
    }
    Ok(lines)
}

fn is_code(name: &str) -> bool {
    !name.is_empty() && !name.contains(char::is_whitespace)
}

/// Whether a line is a speaker's main tier, such as `*MOT:\tlook .`.
pub(crate) fn is_main_line(line: &str) -> bool {
    let code =
        line.strip_prefix('*').and_then(|rest| rest.split_once(':')).filter(|parts| parts.1.starts_with(['\t', ' ']));
    code.is_some_and(|(code, _)| {
        (2..=7).contains(&code.len()) && code.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9'))
    })
}

/// The words that were spoken, separated by spaces. Retraced words were spoken, so only their marks are removed.
fn extract_words(text: &str, is_main: bool) -> Result<String> {
    let text = remove_spans(text, '\u{15}', '\u{15}').context("a time bullet is not closed")?;
    let text = remove_spans(&text, '•', '•').unwrap_or(text);
    let text = remove_spans(&text, '[', ']').context("a `[` is not closed by `]`")?;
    let words = text.split_whitespace().map(if is_main { clean_main_word } else { clean_phonetic_word });
    let words = words.filter(|word| !word.is_empty() && !UNTRANSCRIBED_WORDS.contains(&&**word));
    Ok(words.collect::<Vec<_>>().join(" "))
}

/// The text without each span from `open` to `close`. `None` if one is not closed.
fn remove_spans(text: &str, open: char, close: char) -> Option<String> {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, inside)) = rest.split_once(open) {
        kept.push_str(before);
        rest = inside.split_once(close)?.1;
    }
    Some(kept + rest)
}

fn clean_main_word(token: &str) -> String {
    // Events, fillers and fragments (`&`), omitted words (`0`), and linkers and terminators (`+`) are not words.
    let token = token.trim_start_matches(|character| !is_word_character(character) && !"&+(↫⌈⌉⌊⌋".contains(character));
    if token.starts_with(['&', '0', '+']) {
        return String::new();
    }
    // Special-form markers and parts of speech follow the word. Parentheses hold pauses and unpronounced letters.
    let word = token.split(['@', '$']).next().unwrap_or_default();
    let word = remove_spans(word, '(', ')').unwrap_or_else(|| word.into());
    let word = remove_spans(&word, '↫', '↫').unwrap_or(word);
    // Around a word in the Latin script, these Greek letters mark voice quality.
    let word = if word.contains(|letter: char| letter.is_ascii_alphabetic()) {
        word.replace(['Ἡ', 'Ϋ', 'ξ'], "")
    } else {
        word
    };
    let mut follows_overlap_mark = false;
    let word: String = word
        .chars()
        .filter(|&character| {
            let is_overlap_index = std::mem::replace(&mut follows_overlap_mark, "⌈⌉⌊⌋".contains(character));
            is_word_character(character) && !(is_overlap_index && character.is_ascii_digit())
        })
        .collect();
    if word.contains(char::is_alphanumeric) { word.trim_matches('-').into() } else { String::new() }
}

/// Excludes punctuation and prosodic marks.
fn is_word_character(character: char) -> bool {
    let is_letter = character.is_alphanumeric() || unicode_normalization::char::is_combining_mark(character);
    is_letter || "'’-·\u{200C}".contains(character)
}

fn clean_phonetic_word(token: &str) -> String {
    let word: String = token.chars().filter(|character| !"‹›〔〕+^.".contains(*character)).collect();
    let is_pause = token.contains('.')
        && word
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'))
            .is_some_and(|length| length.bytes().all(|byte| byte.is_ascii_digit() || byte == b':'));
    if is_pause || matches!(&*word, "*" | "?" | "!" | ",") { String::new() } else { word }
}
