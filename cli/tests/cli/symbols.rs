//! What the names of symbols mean: pauses, blanks, vowels, notations and integer ids.

use segue::{Config, Segmenter};
use unicode_normalization::UnicodeNormalization;

use crate::{Sandbox, read_sample};

fn create_segmenter(options: &[(&str, &str)], names: &str) -> Segmenter {
    let mut segmenter = Segmenter::new(&Config::from_pairs(options.iter().copied()).unwrap()).unwrap();
    names.split(' ').try_for_each(|name| segmenter.symbol(name).map(drop)).unwrap();
    segmenter
}

fn list_vowels<'n>(options: &[(&str, &str)], names: &'n str) -> Vec<&'n str> {
    let segmenter = create_segmenter(options, names);
    let inventory = segmenter.inventory();
    names.split(' ').filter(|name| inventory.is_vowel(inventory.find(name).unwrap())).collect()
}

#[test]
fn the_usual_pause_names_change_no_word_and_are_reported() {
    let (sandbox, lines) = (Sandbox::with(&[]), read_sample(40));
    let expected = sandbox.run_ok("segment", &lines);
    for pause in "sil Sil SIL sp spn nsn !SIL <sil> h# pau +NSN+ ++BREATH++ [noise] <SPOKEN_NOISE> silB </s>".split(' ')
    {
        let input: String = lines.lines().map(|line| format!("{pause} {line} {pause}\n")).collect();
        let (output, notes) = sandbox.run_with_notes("segment", input);
        assert_eq!(output, expected, "{pause}");
        assert_eq!(notes, format!("segue: taken as pauses: {pause} (--pauses replaces the list)\n"));
    }
}

#[test]
fn a_blank_is_skipped_and_is_no_boundary() {
    let (sandbox, lines) = (Sandbox::with(&[]), read_sample(40));
    for blank in ["<blk>", "<pad>", "[PAD]", "<eps>", "epi"] {
        let (output, notes) = sandbox.run_with_notes("segment", lines.replace(' ', &format!(" {blank} ")));
        assert_eq!(output, sandbox.run_ok("segment", &lines), "{blank}");
        assert!(notes.contains(&format!("skipped as blanks: {blank} ")), "{notes}");
    }
}

#[test]
fn a_pause_name_among_syllables_is_a_symbol() {
    let sandbox = Sandbox::with(&[]);
    for command in ["segment", "segment --learner dpm"] {
        assert_eq!(sandbox.run_with_notes(command, "sil va ba sil sp\n").0.replace(' ', ""), "silvabasilsp\n");
        assert_eq!(sandbox.run_ok(command, "SIL ba sil\n").replace(' ', ""), "basil\n");
    }
    let (output, notes) = sandbox.run_with_notes("segment", "sil\nba sil\n");
    assert!(output.replace(' ', "") == "\nbasil\n" && notes.contains("no longer taken as pauses"), "{output}{notes}");
    // Mandarin initials and finals, and diphthongs, are not syllables.
    let segmenter = create_segmenter(&[], "sil zh ong1 iang3 ju aɪə ky <unk>");
    assert!(segmenter.inventory().is_pause(0));
    assert!(create_segmenter(&[], "sil unit12 cluster7").inventory().is_pause(0));
    assert!(!create_segmenter(&[], "sil zhong1").inventory().is_pause(0));
}

#[test]
fn a_list_of_pauses_replaces_the_usual_names() {
    let sandbox = Sandbox::with(&[]);
    assert_eq!(
        sandbox.run_with_notes("segment --learner dpm --pauses #", "sil a # SIL\n"),
        ("sila SIL\n".into(), "".into())
    );
    assert_eq!(sandbox.run_ok("segment --learner dpm --pauses=", "sp a\n"), "spa\n");
}

#[test]
fn a_final_digit_is_stress_only_after_a_letter() {
    assert_eq!(
        list_vowels(&[("model", "unigram"), ("vowels", "u1 AH 2")], "u1 u10 u11 u12 AH AH0 AH1 2 20"),
        ["u1", "AH", "AH0", "AH1", "2"]
    );
}

#[test]
fn the_class_of_y_does_not_depend_on_the_order_of_the_names() {
    let model = [("model", "colloc1-syll")];
    assert_eq!([list_vowels(&model, "y t ʃ"), list_vowels(&model, "ʃ t y")], [["y"], ["y"]]);
    assert_eq!([list_vowels(&model, "y t uw"), list_vowels(&model, "uw t y")], [["uw"], ["uw"]]);
}

#[test]
fn a_composed_letter_has_the_class_of_its_base() {
    let mut segmenter = create_segmenter(&[("model", "unigram"), ("notation", "ipa")], "a");
    let mut classify = |name: &str| segmenter.symbol(name).ok().map(|symbol| segmenter.inventory().is_vowel(symbol));
    let mut checked_count = 0;
    for letter in ('\u{80}'..'\u{2200}').map(String::from).filter(|letter| letter.nfc().eq(letter.chars())) {
        let decomposed: String = letter.nfd().collect();
        if decomposed != letter
            && let Some(expected) = classify(&decomposed)
        {
            assert_eq!(classify(&letter), Some(expected), "{letter}");
            checked_count += 1;
        }
    }
    assert!(checked_count > 250 && classify("ẹ́") == Some(true));
}

#[test]
fn arpabet_has_the_phones_of_timit() {
    let names = "ax-h eng epi bcl dcl gcl pcl tcl kcl h# pau";
    assert_eq!(list_vowels(&[("model", "unigram"), ("notation", "arpabet")], names), ["ax-h", "eng"]);
}

#[test]
fn integer_ids_are_joined_with_underscores() {
    let sandbox = Sandbox::with(&[]);
    let command = "segment --learner dpm --boundary | --segmented --save model";
    assert_eq!(sandbox.run_ok(command, "1 12 3 | 1 1 23 | a 1 | 9 9 | g 9 9\n"), "1_12_3 1_1_23 a1 9_9 g99\n");
    assert_eq!(sandbox.run_ok("lexicon model", "").lines().next(), Some("1_1_23\t1\t1 1 23"));
    assert_eq!(sandbox.run_ok("segment --learner dpm --chars --save model", "2024\n"), "2024\n");
    assert_eq!(sandbox.run_ok("lexicon model", ""), "2024\t1\t2 0 2 4\n");
}
