//! What the morph tests and their benchmark share: word lists, and running a splitter over one.

use crate::support::get_shared_path;
use segue::eval::{Analyses, score_morphs};
use segue::morph::{Method, Options, Splitter};
use std::fs::read_to_string;

pub const LANGUAGES: [&str; 4] = ["english", "finnish", "zulu", "czech"];

pub fn read_gold(language: &str) -> String {
    read_to_string(get_shared_path(&format!("corpora/morphology/{language}.txt"))).unwrap()
}

/// The language's longer list if it has one, or else the gold's words without their boundaries.
pub fn read_words(language: &str) -> String {
    read_to_string(get_shared_path(&format!("corpora/morphology/{language}-words.txt")))
        .unwrap_or(read_gold(language).replace(' ', ""))
}

pub fn train_splitter(method: Method, words: &[&str], labelled: &[&str]) -> Splitter {
    let mut options = Options::default();
    options.method = method;
    Splitter::train(&options, words, labelled).unwrap()
}

pub fn format_morphs(splitter: &Splitter, words: &[&str]) -> String {
    splitter.split_all(words).unwrap().iter().map(|morphs| morphs.join(" ") + "\n").collect()
}

pub fn compute_boundary_f(gold: &str, output: &str) -> f64 {
    let scores = score_morphs(&Analyses::parse(gold).unwrap(), &Analyses::parse(output).unwrap()).unwrap();
    scores.boundary_noedge.fscore().unwrap()
}
