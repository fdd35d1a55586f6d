//! What must hold for any saved file and any grammar. The property tests and the fuzz targets share it.

#![allow(dead_code, reason = "each test and fuzz target uses its own part")]

use segue::morph::Splitter;
use segue::{Config, ErrorKind, Segmentation, Segmenter, Symbol, Utterance};

/// Gives a changed file, and each snapshot inside it, the length and the checksum of a whole one.
pub fn reseal(file: &mut [u8]) {
    let length = file.len();
    for index in 20..length.saturating_sub(24) {
        if file[index..].starts_with(b"SEGUE\0SN") {
            let inner = u64::from_le_bytes(file[index + 12..index + 20].try_into().unwrap());
            if let Some(inner) = file[index..].get_mut(..inner as usize) {
                write_checksum(inner);
            }
        }
    }
    if let Some(field) = file.get_mut(12..20) {
        field.copy_from_slice(&(length as u64).to_le_bytes());
        write_checksum(file);
    }
}

fn write_checksum(file: &mut [u8]) {
    if let Some((body, checksum)) = file.split_last_chunk_mut() {
        *checksum = crc32fast::hash(body).to_le_bytes();
    }
}

fn check_answer(answer: Segmentation<'_>, length: usize) {
    let mut end = 0;
    for word in answer.words {
        assert!(end <= word.span().start && !word.span().is_empty(), "{answer:?}");
        assert!(word.confidence().is_none_or(|confidence| (0.0..1.001).contains(&confidence)), "{answer:?}");
        end = word.span().end;
    }
    assert!(
        end <= length && answer.boundaries.iter().all(|probability| (0.0..1.001).contains(probability)),
        "{answer:?}"
    );
}

/// Makes every kind of call. A call may fail, but an answer must be valid, and so must the state that is left.
fn call_every_method(segmenter: &mut Segmenter, lines: &[Vec<Symbol>]) {
    for line in lines {
        segmenter.push(line).into_iter().for_each(|answer| check_answer(answer, line.len()));
    }
    let _ = (segmenter.rejuvenate(2), segmenter.sweep(), segmenter.sweep());
    for (number, line) in (0..2).zip(lines) {
        segmenter.revise(number, line).into_iter().for_each(|answer| check_answer(answer, line.len()));
        segmenter.segment(line).into_iter().for_each(|answer| check_answer(answer, line.len()));
        let taught = Utterance::segmented(line, &[1]);
        segmenter.push(taught).into_iter().for_each(|answer| check_answer(answer, line.len()));
    }
    if let Some(Ok(posterior)) = lines.first().map(|line| segmenter.posterior(line, 2)) {
        assert!(posterior.best.iter().all(|best| (0.0..1.001).contains(&best.probability)), "{posterior:?}");
    }
    let _ = segmenter.end_utterance();
    assert!(!segmenter.log_probability().is_ok_and(f64::is_nan));
    let _ = (segmenter.lexicon(), segmenter.parameters(), segmenter.hypotheses());
    // A load recounts everything.
    Segmenter::load(&segmenter.save().unwrap()).unwrap();
}

/// A snapshot or a morph model is refused as such, or else it works. Returns whether it loaded.
pub fn check_saved_file(mut file: Vec<u8>) -> bool {
    reseal(&mut file);
    let outcome = if file.starts_with(b"SEGUE\0MO") {
        Splitter::load(&file).map(|splitter| {
            for word in ["a", "walking", "un-likely", "naïve", "thethethethethethethethethethethethethe"] {
                splitter.split(word).into_iter().for_each(|morphs| assert_eq!(morphs.concat(), word));
            }
            Splitter::load(&splitter.save().unwrap()).unwrap();
        })
    } else {
        Segmenter::load(&file).map(|mut segmenter| {
            // A file may rightly ask for a great deal of work.
            let Config { rejuvenate, samples, particles, .. } = segmenter.config().unwrap();
            if rejuvenate.max(particles) < Some(20) && samples < Some(100) {
                let count = segmenter.inventory().len().max(1);
                let lines: [&[usize]; 4] = [&[0, 1, 2, 3, 4, 5], &[2, 1, 2, 1], &[7], &[9, 4, 0, 1, 2, 11, 6]];
                call_every_method(
                    &mut segmenter,
                    &lines.map(|line| line.iter().map(|index| (index % count) as Symbol).collect()),
                );
            }
        })
    };
    outcome.inspect_err(|error| assert!(matches!(error.kind(), ErrorKind::Snapshot | ErrorKind::OutOfMemory))).is_ok()
}

const LEARNERS: [&[(&str, &str)]; 6] = [
    &[("rejuvenate", "2")],
    &[("learner", "dpm"), ("confidence", "true")],
    &[("particles", "3"), ("rejuvenate", "1")],
    &[("learner", "blocked"), ("sweeps", "2")],
    &[("rejuvenate", "1"), ("forget-after", "2"), ("infer", "map")],
    &[("rejuvenate", "1"), ("fixed-rules", "true"), ("memory-limit", "256K")],
];

/// A grammar is refused as such, or else it works. Returns how many utterances it parsed.
pub fn check_grammar(text: &str, learner: usize) -> u64 {
    let options = LEARNERS[learner % LEARNERS.len()].iter().copied().chain([("grammar", text)]);
    let mut segmenter = match Segmenter::new(&Config::from_pairs(options).unwrap()) {
        Ok(segmenter) => segmenter,
        Err(error) => {
            assert!(matches!(error.kind(), ErrorKind::Grammar | ErrorKind::Symbol | ErrorKind::MemoryLimit), "{error}");
            return 0;
        }
    };
    // Random symbols would seldom parse, so these are the grammar's own sentences.
    let rules: Vec<(&str, &str)> = text
        .lines()
        .filter_map(|line| line.split_once("-->"))
        .filter_map(|(left, children)| Some((left.split_whitespace().next_back()?, children)))
        .collect();
    let mut choices = (1..).map(|step: u64| (step.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40) as usize);
    let mut sentence = || {
        let (mut line, mut stack) = (Vec::new(), vec![rules[0].0]);
        for choice in choices.by_ref().take(60) {
            let Some(name) = stack.pop() else { break };
            let candidates: Vec<_> = rules.iter().filter(|rule| rule.0 == name).collect();
            match candidates.get(choice % candidates.len().max(1)) {
                Some(rule) => stack.extend(rule.1.split_whitespace().rev()),
                None => line.extend(segmenter.inventory().find(name)),
            }
        }
        line
    };
    let lines: Vec<_> = (0..5).map(|_| sentence()).filter(|line| !line.is_empty()).collect();
    call_every_method(&mut segmenter, &lines);
    segmenter.statistics().utterances - segmenter.statistics().unparsed
}
