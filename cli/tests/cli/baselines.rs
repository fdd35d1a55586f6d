//! The commands that replace wordseg's: its baselines, `stats` and `syllabify`.

use crate::{Sandbox, get_shared_path};

#[test]
fn transitional_probabilities_cut_at_local_minima_or_below_the_mean() {
    let (sandbox, input) = (Sandbox::with(&[]), "abcd\nabef\nabcd\n");
    assert_eq!(sandbox.run_ok("segment --chars --model tp", input), "ab cd\nab ef\nab cd\n");
    assert_eq!(sandbox.run_ok("segment --chars --model tp --tp-dependency btp", input), "abcd\nabef\nabcd\n");
    assert_eq!(
        sandbox.run_ok("segment --chars --model tp --tp-threshold absolute --save model", input),
        "ab cd\nab ef\nab cd\n"
    );
    assert_eq!(sandbox.run_ok("segment --chars --load model --frozen", "cdab\n"), "cd ab\n");
    sandbox.run_failing("segment --chars --tp-threshold absolute", input, "applies only to the tp model");
}

#[test]
fn the_first_and_last_gaps_of_a_text_are_not_local_minima() {
    let input = "abc\naxy\naxy\nabc\naxy\nxyq\nxyz\nxyq\nxyz\n";
    let actual = Sandbox::with(&[]).run_ok("segment --chars --model tp", input);
    let lines: Vec<_> = actual.lines().collect();
    assert_eq!([lines[0], lines[3], lines[6], lines[8]], ["abc", "a bc", "xy z", "xyz"]);
}

#[test]
fn puddle_evicts_rare_words_and_keeps_learning() {
    let (sandbox, command) = (Sandbox::with(&[]), "segment --chars --model puddle --memory-limit 32K --save model");
    let input: String = (0..3000_u64).map(|index| format!("look\n{}\n", index.pow(3) * 7919)).collect();
    let output = sandbox.run_ok(command, input + "kitty\nlookkitty\n");
    assert!(output.ends_with("kitty\nlook kitty\n"));
    assert_eq!(sandbox.run_ok("segment --chars --load model", "kittylook\n"), "kitty look\n");
    assert!(sandbox.run_ok("lexicon model", "").lines().count() < 1000);
}

#[test]
fn dibs_learns_diphones_from_taught_lines_only() {
    let sandbox = Sandbox::with(&[("gold", "ab ab\nab ab c\n")]);
    for (kind, expected) in [("gold", "ab ab c b\n"), ("phrasal", "ab abc b\n"), ("lexical", "abab c b\n")] {
        let command = format!("segment --chars --model dibs --dibs-type {kind} --teach gold");
        assert_eq!(sandbox.run_ok(&command, "ababcb\n"), expected, "{kind}");
    }
    sandbox.run_failing("segment --chars --model dibs", "abab\n", "--teach");
}

#[test]
fn puddle_needs_a_known_beginning_after_a_known_word() {
    let sandbox = Sandbox::with(&[]);
    let output = sandbox.run_ok("segment --chars --model puddle --save model", "look\nkitty\nlookdog\nlookkitten\n");
    assert_eq!(output, "look\nkitty\nlookdog\nlook kitten\n");
    assert!(sandbox.run_ok("lexicon model", "").contains("kitten"));
}

#[test]
fn the_random_baseline_cuts_at_its_rate_and_follows_the_seed() {
    let (sandbox, input) = (Sandbox::with(&[]), "abcdefghijk\n".repeat(1000));
    let [first, second] = [1, 2].map(|seed| {
        sandbox.run_ok(&format!("segment --chars --model random --boundary-probability 0.2 --seed {seed}"), &input)
    });
    assert!(first != second && (1850..2150).contains(&first.matches(' ').count()));
}

#[test]
fn stats_counts_each_level() {
    let (sandbox, tagged) = (Sandbox::with(&[]), "a b ;esyll a ;esyll ;eword c ;esyll ;eword\n\nc ;esyll ;eword\n");
    let report: serde_json::Value = serde_json::from_str(&sandbox.run_ok("stats --json", tagged.repeat(4))).unwrap();
    assert_eq!(report["syllables"], serde_json::json!({"tokens": 16, "types": 3, "hapaxes": 0}));
    assert_eq!((&report["corpus"]["nutts"], &report["corpus"]["mattr"]), (&8.into(), &0.2.into()));
    let expected = "corpus nutts 2\ncorpus nutts_single_word 1\ncorpus mattr None\ncorpus entropy 0.5\n\
                    words tokens 4\nwords types 4\nwords hapaxes 4\nphones tokens 5\nphones types 4\nphones hapaxes 3\n";
    assert_eq!(sandbox.run_ok("stats --chars", "ab c d\na\n"), expected);
}

#[test]
fn syllabify_takes_the_longest_onset() {
    let sandbox = Sandbox::with(&[("onsets", "\u{FEFF}n\r\nt\r\n\r\ns t\r\nsh\r\n"), ("vowels", "a\nai\n")]);
    let input = "a n s t ai sh a n ;eword t a ;eword\n\n";
    let expected = "a n ;esylls t ai ;esyllsh a n ;esyll;ewordt a ;esyll;eword\n\n";
    assert_eq!(sandbox.run_ok("syllabify onsets vowels", input), expected);
    assert_eq!(sandbox.run_ok("prep --unit syllable", expected), "an stai shan ta\n\n");
    assert_eq!(sandbox.run_ok("syllabify onsets vowels --chars -Sf", "tanta st\n"), "t a n;esyllt a;ewords t\n");
    assert_eq!(sandbox.run_ok("syllabify onsets vowels --chars -Stq", "ka\nta\n"), "t a\n");
    for (input, cause) in [("ta\nka\n", "line 2"), ("st", "no vowel"), ("nta", "not a listed onset")] {
        sandbox.run_failing("syllabify onsets vowels --chars", input, cause);
    }
    sandbox.run_failing("syllabify onsets vowels", expected, "already has");
}

#[test]
#[ignore = "needs the corpora"]
fn the_baselines_have_the_scores_of_wordseg() {
    let corpora = [
        ("english/brent", " --chars", [0.468, 0.583, 0.710]),
        ("text/mboshi", " --chars", [0.167, 0.316, 0.064]),
        ("languages/hungarian", "", [0.210, 0.300, 0.293]),
    ];
    for (name, chars, scores) in corpora {
        let text = std::fs::read_to_string(get_shared_path(&format!("corpora/{name}.txt"))).unwrap();
        let sandbox = Sandbox::with(&[("taught", &text.split_inclusive('\n').take(200).collect::<String>())]);
        let input = sandbox.run_ok(&format!("prep -g gold{chars}"), text);
        for (model, expected) in ["tp", "dibs --teach taught", "puddle"].into_iter().zip(scores) {
            let output = sandbox.run_ok(&format!("segment --model {model}{chars}"), &input);
            let actual = segue::eval::score(&sandbox.read("gold"), &output).unwrap().token.fscore().unwrap();
            println!("{name} {model}: {actual:.4}");
            assert!((actual - expected).abs() < 0.005, "{name} {model}: {actual}");
        }
    }
}
