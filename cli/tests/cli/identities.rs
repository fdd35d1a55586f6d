//! Word ids, new words, and the dictionaries and language models that `lexicon` writes.

use std::collections::{BTreeSet, HashMap};

use segue::identity::{ConfusionNetwork, EPSILON};
use segue::{Config, Segmenter};
use serde_json::json;

use crate::{Sandbox, parse_json_lines, read_sample};

/// The sample, with one phone in five replaced by another, which is the second alternative of its slot.
fn build_noisy_networks(line_count: usize) -> Vec<Vec<[String; 2]>> {
    let (text, mut index) = (read_sample(line_count), 0_usize);
    let names = Vec::from_iter(BTreeSet::from_iter(text.split_whitespace()));
    let mut build_slot = |name: &str| {
        index += 1;
        let hash = index.wrapping_mul(2_654_435_761) >> 7;
        let other = if hash.is_multiple_of(7) { "<eps>" } else { names[hash % names.len()] };
        if hash.is_multiple_of(5) { [other, name] } else { [name, other] }.map(str::to_owned)
    };
    text.lines().map(|line| line.split_whitespace().map(&mut build_slot).collect()).collect()
}

fn format_networks(networks: &[Vec<[String; 2]>]) -> String {
    let format_slot = |[first, second]: &[String; 2]| format!("[ {first} 0.6 {second} 0.4 ] ");
    networks.iter().map(|slots| String::from_iter(slots.iter().map(format_slot)) + "\n").collect()
}

#[test]
fn confusion_networks_get_the_spans_and_ids_that_the_library_gives() {
    let networks = build_noisy_networks(600);
    let sandbox = Sandbox::with(&[("input.sausages", &format_networks(&networks))]);
    let objects = parse_json_lines(&sandbox.run_ok("segment input.sausages --format json", ""));
    let mut segmenter = Segmenter::new(&Config::default()).unwrap();
    assert_eq!(objects.len(), networks.len());
    for (object, slots) in objects.iter().zip(&networks) {
        let name_symbol = |name: &String| if name == "<eps>" { EPSILON } else { segmenter.symbol(name).unwrap() };
        let (symbols, posteriors) =
            (Vec::from_iter(slots.iter().flatten().map(name_symbol)), [0.6, 0.4].repeat(slots.len()));
        let slot_ends = Vec::from_iter((1..=slots.len() as u32).map(|count| 2 * count));
        let words =
            segmenter.push_network(ConfusionNetwork::new(&symbols, &posteriors, &slot_ends).unwrap()).unwrap().words;
        assert_eq!(object["spans"], json!(Vec::from_iter(words.iter().map(|word| [word.start, word.end]))));
        assert_eq!(object["word_ids"], json!(Vec::from_iter(words.iter().map(|word| word.id().unwrap()))));
        assert!(!object["words"].to_string().contains("<eps>"));
    }
}

#[test]
fn the_dictionaries_and_the_bigram_model_agree() {
    let sandbox = Sandbox::with(&[("input.sausages", &format_networks(&build_noisy_networks(1500)))]);
    sandbox.run_ok("segment input.sausages --save model", "");
    let [lexiconp, dictionary, arpa] =
        ["lexiconp", "dict", "arpa"].map(|format| sandbox.run_ok(&format!("lexicon model --format {format}"), ""));
    let mut sums: HashMap<&str, f64> = HashMap::new();
    assert!(lexiconp.lines().count() == dictionary.lines().count() && dictionary.contains("(2) "));
    for (line, entry) in lexiconp.lines().zip(dictionary.lines()) {
        let [headword, probability, phones] = Vec::from_iter(line.splitn(3, ' '))[..] else { panic!("{line}") };
        let (name, entry_phones) = entry.split_once(' ').unwrap();
        assert_eq!((name.split('(').next().unwrap(), entry_phones), (headword, phones));
        *sums.entry(headword).or_default() += probability.parse::<f64>().unwrap();
    }
    assert!(sums.values().all(|sum| (sum - 1.0).abs() < 1e-3));

    let [header, unigrams, bigrams, "\\end\\\n"] = Vec::from_iter(arpa.split("\n\n"))[..] else { panic!("{arpa}") };
    let [unigrams, bigrams] = [unigrams, bigrams]
        .map(|text| Vec::from_iter(text.lines().skip(1).map(|line| Vec::from_iter(line.split_whitespace()))));
    assert_eq!(header, format!("\\data\\\nngram 1={}\nngram 2={}", unigrams.len(), bigrams.len()));
    let expected = BTreeSet::from_iter(sums.keys().copied().chain(["<s>", "</s>"]));
    assert_eq!(BTreeSet::from_iter(unigrams.iter().map(|row| row[1])), expected);
    let exponentiate = |field: &str| 10_f64.powf(field.parse().unwrap());
    for context in unigrams.iter().filter(|row| row[1] != "</s>").take(20) {
        let seen: HashMap<_, _> =
            bigrams.iter().filter(|row| row[1] == context[1]).map(|row| (row[2], exponentiate(row[0]))).collect();
        let get_probability =
            |row: &Vec<&str>| seen.get(row[1]).copied().unwrap_or(exponentiate(context[2]) * exponentiate(row[0]));
        assert!((unigrams.iter().map(get_probability).sum::<f64>() - 1.0).abs() < 1e-3, "{}", context[1]);
    }
    sandbox.run_failing("lexicon model --format arpa --min-count 2", "", "filter the dictionary");
    sandbox.run_ok("segment --learner dpm --save plain", "a b\n");
    sandbox.run_failing("lexicon plain --format arpa", "", "--word-ids");
    assert_eq!(sandbox.run_ok("lexicon plain --format lexiconp", ""), "ab 1.000000 a b\n");
}

#[test]
fn words_outside_the_list_are_marked_as_new() {
    let sandbox = Sandbox::with(&[("words", "LOOK  L UH1 K\n")]);
    let object = parse_json_lines(&sandbox.run_ok("segment --known-words words --format json", "l uh k sil z sil z\n"))
        .remove(0);
    assert_eq!(object["is_new"], json!([false, true, true]));
    assert!(object["word_ids"][0] != object["word_ids"][1] && object["word_ids"][1] == object["word_ids"][2]);
    assert_eq!(sandbox.run_ok("segment --known-words words --mark-new * --save model", "l uh k sil z\n"), "luhk *z\n");
    assert_eq!(sandbox.run_ok("lexicon model --new-only", ""), "z\t1\tz\n");
    let words = parse_json_lines(&sandbox.run_ok("lexicon model --format json", ""));
    assert_eq!(
        json!([words[0]["word"], words[0]["word_id"], words[0]["is_new"]]),
        json!(["luhk", object["word_ids"][0], false])
    );
    assert!(parse_json_lines(&sandbox.run_ok("segment --format json", "a\n"))[0].get("is_new").is_none());
    sandbox.run_failing("segment --learner gibbs --mark-new *", "", "--word-ids");
}
