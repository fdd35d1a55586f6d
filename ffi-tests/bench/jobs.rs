//! The Rust counterpart of `jobs.c`, which describes the arguments and the output.

use segue::identity::{ConfusionNetwork, CtcFrames, EPSILON};
use segue::morph::Splitter;
use segue::{Config, Segmenter, Symbol, Utterance};
use segue_formats::read_transcript;
use segue_formats::symbols::Tokenizer;
use segue_formats::word_list::WordList;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn push_network(segmenter: &mut Segmenter, line: &str) -> Result<usize> {
    let (mut symbols, mut posteriors, mut slot_ends, mut fields) = (vec![], vec![], vec![], line.split(' '));
    while let Some(field) = fields.next() {
        match field {
            "[" => continue,
            "]" => slot_ends.push(symbols.len() as u32),
            name => {
                symbols.push(if name == "<eps>" { EPSILON } else { segmenter.symbol(name)? });
                posteriors.push(fields.next().unwrap_or_default().parse()?);
            }
        }
    }
    Ok(segmenter.push_network(ConfusionNetwork::new(&symbols, &posteriors, &slot_ends)?)?.words.len())
}

fn teach_line(segmenter: &mut Segmenter, line: &str) -> Result<usize> {
    let (mut symbols, mut boundaries) = (vec![], vec![]);
    for name in line.split(' ') {
        if name == ";eword" { boundaries.push(symbols.len() as u32) } else { symbols.push(segmenter.symbol(name)?) }
    }
    Ok(segmenter.push(Utterance::segmented(&symbols, &boundaries))?.words.len())
}

fn add_word_list(segmenter: &mut Segmenter, text: &str) -> Result<usize> {
    let list = WordList::parse(text, None, &Tokenizer::new(false))?;
    let list = list.respell(list.find_spelling(["ah"]).ok_or("the list has no spelling for \"ah\"")?);
    let numbers = list.names.iter().map(|name| segmenter.symbol(name)).collect::<segue::Result<Vec<_>>>()?;
    for word in &list.words {
        segmenter.seed_word(&Vec::from_iter(word.symbols.iter().map(|&index| numbers[index as usize])), word.count)?;
    }
    Ok(segmenter.statistics().utterances as usize)
}

fn convert_frames(bytes: &[u8]) -> Result<usize> {
    let values = Vec::from_iter(bytes.as_chunks().0.iter().map(|&value| f32::from_ne_bytes(value)));
    let columns = Vec::from_iter([EPSILON].into_iter().chain(1..40));
    values.chunks(4000).map(|frames| Ok(Vec::from_iter(CtcFrames::new(frames, &columns)?.slots()).len())).sum()
}

fn count_words(job: &str, segmenter: &mut Segmenter, text: &str) -> segue::Result<usize> {
    let encode_line = |line: &str| line.split(' ').map(|name| segmenter.symbol(name)).collect();
    let corpus = text.lines().map(encode_line).collect::<segue::Result<Vec<Vec<Symbol>>>>()?;
    let counts = corpus.iter().map(|utterance| match job {
        "explain" => Ok(segmenter.posterior(utterance, 5)?.best.len()),
        "segment" => Ok(segmenter.segment(utterance)?.words.len()),
        "feed" => {
            let counts = utterance.chunks(1).map(|symbol| {
                segmenter.feed(symbol)?;
                Ok(segmenter.take_committed().words.len())
            });
            Ok(counts.sum::<segue::Result<usize>>()? + segmenter.end_utterance()?.words.len())
        }
        _ => Ok(segmenter.push(utterance)?.words.len()),
    });
    let (count, sweeps) = (counts.sum(), segmenter.sweeps_left());
    if sweeps == 0 && job != "final" {
        return count;
    }
    (0..sweeps).try_for_each(|_| segmenter.sweep())?;
    (0..).zip(&corpus).map(|(number, utterance)| Ok(segmenter.revise(number, utterance)?.words.len())).sum()
}

fn run_job(job: &str, path: &str, snapshot: &str, options: &[String]) -> Result<usize> {
    let (bytes, pairs) = (std::fs::read(path)?, options.iter().filter_map(|option| option.split_once('=')));
    let segmenter = &mut match job {
        "read" => return Ok(read_transcript(path, bytes, &Default::default())?.utterances.len()),
        "ctc" => return convert_frames(&bytes),
        "segment" | "save" | "lexicon" | "variants" | "bigrams" | "explain" => {
            Segmenter::load(&std::fs::read(snapshot)?)?
        }
        _ => Segmenter::new(&Config::from_pairs(pairs)?)?,
    };
    let text = str::from_utf8(&bytes)?;
    Ok(match job {
        "morph" => {
            let words = Vec::from_iter(text.lines());
            Splitter::train(&Default::default(), &words, &[])?.split_all(&words)?.iter().map(Vec::len).sum()
        }
        "eval" => segue::eval::score(text, text)?.token.correct as usize,
        "network" => text.lines().map(|line| push_network(segmenter, line)).sum::<Result<_>>()?,
        "teach" => text.lines().map(|line| teach_line(segmenter, line)).sum::<Result<_>>()?,
        "list" => add_word_list(segmenter, text)?,
        "save" => segmenter.save()?.len(),
        "lexicon" => segmenter.lexicon()?.len(),
        "variants" => segmenter.word_identities()?.iter().map(|word| word.variants.len()).sum(),
        "bigrams" => segmenter.bigram_model()?.bigrams.len(),
        _ => count_words(job, segmenter, text)?,
    })
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [job, path, snapshot, options @ ..] = &arguments[..] else {
        return Err("usage: jobs JOB FILE SNAPSHOT [OPTION=VALUE...]".into());
    };
    println!("{}", run_job(job, path, snapshot, options)?);
    Ok(())
}
