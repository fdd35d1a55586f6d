//! Seeded runs of what the fuzz targets check, for grammars and morph models. Snapshots are in `snapshots.rs`.

#[path = "support/hostile.rs"]
mod hostile;
mod support;

use rand::RngExt;
use rand_xorshift::XorShiftRng;
use segue::morph::{Method, Options, Splitter};
use support::create_rng;

fn choose_item<'a>(rng: &mut XorShiftRng, choices: &[&'a str]) -> &'a str {
    choices[rng.random_range(0..choices.len())]
}

/// Mostly well formed, with every kind of recursion and with weights at the ends of their ranges.
fn generate_grammar(rng: &mut XorShiftRng) -> String {
    const PARENTS: [&str; 4] = ["S", "Word", "A", "B"];
    const NUMBERS: [&str; 10] =
        ["", "", "1 1", "1 1", "1 1", "1e12 1", "1e-12 1", "0 -0 0", "1 0.999999 1e12", "2 0.5"];
    const CHILDREN: [&str; 8] = ["a", "b", "c", "a", "B", "A", "Word", "S"];
    let mut text =
        choose_item(rng, &["1 1 S --> Word\n", "1 1 S --> Word\nS --> Word S\n", "S --> Word Word\n"]).to_owned();
    for rule in 0..3 + rng.random_range(0..6) {
        let parent = if rule < 3 { rule + 1 } else { rng.random_range(0..4) };
        text += &format!("{} {} -->", choose_item(rng, &NUMBERS), PARENTS[parent]);
        for _ in 0..=rng.random_range(0..3) {
            // Only the later rules can lead back to their parent.
            let child_count = 7 - parent + usize::from(rule >= 3);
            text += &format!(" {}", choose_item(rng, &CHILDREN[..child_count]));
        }
        text += "\n";
    }
    if rng.random_range(0..8) == 0 {
        text.insert_str(
            rng.random_range(0..text.len()),
            choose_item(rng, &["-->", "\n", "#", " NaN ", " -1 ", " SIL ", "\0", "é"]),
        );
    }
    text
}

#[test]
fn any_grammar_is_refused_or_works_under_every_learner() {
    let mut rng = create_rng(1);
    let learned = (0..3000).filter(|&round| hostile::check_grammar(&generate_grammar(&mut rng), round) > 0).count();
    assert!((500..2800).contains(&learned), "{learned}");
}

#[test]
fn a_morph_model_with_a_right_checksum_and_wrong_contents_is_refused_or_valid() {
    for &method in Method::ALL {
        let mut options = Options::default();
        options.method = method;
        let file = Splitter::train(&options, &["talked", "walks"], &["walk ing"]).unwrap().save().unwrap();
        let (mut rng, rounds) = (create_rng(2), if method == Method::Auto { 150 } else { 1500 });
        let loads = |_: &u32| {
            let (mut changed, index) = (file.clone(), 20 + rng.random_range(0..file.len() - 24));
            changed[index] =
                [changed[index].wrapping_add(1), rng.random_range(0..256) as u8, 0x7F, 0xFF][rng.random_range(0..4)];
            hostile::check_saved_file(changed)
        };
        let loaded = (0..rounds).filter(loads).count() as u32;
        assert!(0 < loaded && loaded < rounds, "{method}: {loaded}");
    }
}
