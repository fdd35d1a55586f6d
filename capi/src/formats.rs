//! Unspaced text and users' files, read by the same code as in the command. Results are JSON, which every host parses.

use crate::config::segue_config;
use crate::error::{make_error, run_guarded, segue_error, segue_status};
use crate::pointers::{Output, borrow, borrow_mut, borrow_slice, borrow_str};
use crate::segmenter::segue_segmenter;
use alloc::collections::BTreeMap;
use alloc::ffi::CString;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::ffi::c_char;
use core::fmt::Display;
use segue::{Config, Error, Result, Segmenter, Symbol};
use segue_formats::input::InputOptions;
use segue_formats::inventory::Inventory;
use segue_formats::symbols::{Tokenizer, describe_language_flags};
use segue_formats::word_list::{WordList, WordListFormat};
use segue_formats::{ReadOptions, read_transcript, text};
use serde_json::json;

fn convert_error(cause: impl Display) -> Error {
    make_error!(Input, "{cause:#}")
}

fn build_tokenizer(config: &Config, is_unspaced: bool) -> Tokenizer {
    InputOptions { chars: is_unspaced, ..InputOptions::default() }.with_inventory(config).build_tokenizer()
}

fn parse_options(options: &str) -> Result<BTreeMap<String, String>> {
    serde_json::from_str(options)
        .map_err(|cause| make_error!(Input, "options must be a JSON object of strings: {cause}"))
}

/// Writes `{key: [...], "warnings": [...]}`. Each item is serialized at once, so a large file needs no tree of values.
fn write_json(
    output: Output<*mut c_char>,
    key: &str,
    items: impl Iterator<Item = serde_json::Value>,
    warnings: &[String],
) -> Result<()> {
    let items: Vec<String> = items.map(|item| item.to_string()).collect();
    let text = alloc::format!(r#"{{"{key}":[{}],"warnings":{}}}"#, items.join(","), json!(warnings));
    output.set(CString::new(text).map_err(convert_error)?.into_raw());
    Ok(())
}

/// Frees the `json` output of a call. NULL is allowed.
///
/// The calls from here to segue_add_word_list allocate outside any memory limit, and abort if that fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_json_free(json: *mut c_char) {
    if !json.is_null() {
        // SAFETY: `json` came from `CString::into_raw` in `write_json`, and the host does not use it again.
        drop(unsafe { CString::from_raw(json) });
    }
}

/// Splits unspaced text into symbols, as `segue segment --chars` does with this config.
///
/// `json` gets {"lines": [[symbols, boundaries], ...], "warnings": [...]}, with an item for each part of `lines`
/// between line feeds. An item's `symbols` is one string, with a space between symbols.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_split_text(
    config: *const segue_config,
    lines: *const c_char,
    json: *mut *mut c_char,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `config`, NUL-terminated `lines`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (output, tokenizer) = (Output::new(json, "json")?, build_tokenizer(&borrow(config, "config")?.0, true));
            let text = text::to_nfc(borrow_str(lines, "lines")?);
            let lines: Vec<_> = text.split('\n').map(|line| tokenizer.split_line(line)).collect();
            let flags: Vec<_> = lines.iter().flat_map(|line| &line.language_flags).collect();
            let warning = flags.first().map(|first| describe_language_flags(first, flags.len() as u64));
            let items = lines.iter().map(|line| json!([line.symbols.join(" "), line.boundaries]));
            write_json(output, "lines", items, warning.as_slice())
        })
    }
}

/// Reads the contents of a file as the command does: text, Kaldi, CTM, CHAT, ELAN, TextGrid, CSV or TSV.
///
/// `file_name` selects the format by its extension. `options` is a JSON object of strings, with the command's names,
/// such as {"chars": "true", "tier": "pho"}; "gold" reads the word boundaries too. `json` gets {"utterances": [{"id",
/// "symbols", "boundaries", "times"}, ...], "warnings": [...]}. `symbols` is one string, with a space between symbols.
/// `times` is empty, or has each symbol's start and end in seconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_read_transcript(
    file_name: *const c_char,
    bytes: *const u8,
    size: usize,
    options: *const c_char,
    json: *mut *mut c_char,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees NUL-terminated `file_name` and `options`, readable `bytes`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (output, mut read_options) = (Output::new(json, "json")?, ReadOptions::default());
            for (name, value) in parse_options(borrow_str(options, "options")?)? {
                read_options.set(&name, &value).map_err(|cause| make_error!(Config, "{cause:#}"))?;
            }
            let (file_name, bytes) = (borrow_str(file_name, "file_name")?, borrow_slice(bytes, size, "bytes")?);
            let transcript = read_transcript(file_name, bytes.to_vec(), &read_options).map_err(convert_error)?;
            let items = transcript.utterances.iter().map(|utterance| {
                let times: Vec<_> =
                    utterance.times.iter().map(|time| [time.start.seconds(), time.end.seconds()]).collect();
                let symbols = utterance.symbols.join(" ");
                json!({"id": utterance.id, "symbols": symbols, "boundaries": utterance.boundaries, "times": times})
            });
            write_json(output, "utterances", items, &transcript.warnings)
        })
    }
}

/// Adds the symbols, vowels and pauses of an `--inventory` file to a config.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_config_add_inventory(
    config: *mut segue_config,
    bytes: *const u8,
    size: usize,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `config`, readable `bytes`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (config, bytes) = (&mut borrow_mut(config, "config")?.0, borrow_slice(bytes, size, "bytes")?);
            let inventory =
                text::decode_text("the inventory", bytes.to_vec()).and_then(|contents| Inventory::parse(&contents));
            inventory.map_err(|cause| make_error!(Config, "{cause:#}"))?.add_to_config(config);
            Ok(())
        })
    }
}

fn add_word_list(segmenter: &mut Segmenter, bytes: &[u8], options: &BTreeMap<String, String>) -> Result<()> {
    let (mut format, mut is_unspaced, mut count, mut sample) = (None, false, 1, "");
    for (name, value) in options {
        match (name.as_str(), value.as_str()) {
            ("format", "symbols") => format = Some(WordListFormat::Symbols),
            ("format", "tsv") => format = Some(WordListFormat::Tsv),
            ("format", "dict") => format = Some(WordListFormat::Dict),
            ("chars", value) if let Ok(value) = value.parse() => is_unspaced = value,
            ("count", value) if let Ok(value) = value.parse::<u32>() => count = value,
            ("like", value) => sample = value,
            _ => return Err(make_error!(Config, "a word list has no option {name:.40} = {value:.40}")),
        }
    }
    let tokenizer = build_tokenizer(&segmenter.config()?, is_unspaced);
    let list = text::decode_text("the word list", bytes.to_vec())
        .and_then(|text| WordList::parse(&text, format, &tokenizer))
        .map_err(convert_error)?;
    if !is_unspaced {
        list.check_spacing().map_err(convert_error)?;
    }
    let inventory = segmenter.inventory();
    let known_names = (0..inventory.len() as Symbol).filter_map(|symbol| inventory.name(symbol));
    let spelling = list.find_spelling(sample.split_whitespace().chain(known_names)).ok_or_else(|| {
        make_error!(Input, "the list is in ARPAbet: set `like` to a vowel of the input, such as \"ah\" or \"AH0\"")
    })?;
    let WordList { names, words } = list.respell(spelling);
    for word in words {
        let symbols =
            word.symbols.iter().map(|&index| segmenter.symbol(&names[index as usize])).collect::<Result<Vec<_>>>();
        (symbols.and_then(|symbols| segmenter.seed_word(&symbols, word.count.saturating_mul(count))))
            .map_err(|cause| Error::new(cause.kind(), format_args!("line {}: {cause}", word.line)))?;
    }
    Ok(())
}

/// Calls segue_seed_word on each word of a `--known-words` file: a plain list, words with counts, or a dictionary.
///
/// `options` is a JSON object of strings. "format" is "symbols", "tsv" or "dict", for an ambiguous file. "chars" is
/// "true" for unspaced input. "count" multiplies the counts. "like" is a sample of the input's symbols, to which an
/// ARPAbet list's letter case and stress digits are matched; by default it is the inventory.
/// A malformed file adds nothing. If segue_seed_word fails, the words before the line that the message names stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_add_word_list(
    segmenter: *mut segue_segmenter,
    bytes: *const u8,
    size: usize,
    options: *const c_char,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `segmenter`, NUL-terminated `options`, readable `bytes`, and
    // writable outputs.
    unsafe {
        run_guarded(error, || {
            let (segmenter, bytes) = (&mut borrow_mut(segmenter, "segmenter")?.0, borrow_slice(bytes, size, "bytes")?);
            add_word_list(segmenter, bytes, &parse_options(borrow_str(options, "options")?)?)
        })
    }
}
