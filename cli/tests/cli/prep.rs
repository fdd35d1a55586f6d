use crate::Sandbox;

const TAGGED: &str = "dh ax ;esyll ;eword b ey ;esyll b iy ;esyll ;eword\n\nt͡ʃ _ ;esyll ;eword <unk> ;esyll ;eword\n";

#[test]
fn tagged_gold_becomes_phones_or_syllables() {
    let sandbox = Sandbox::with(&[("tagged", TAGGED)]);
    assert_eq!(sandbox.run_ok("prep tagged --gold gold", ""), "dh ax b ey b iy\n\nt͡ʃ _ <unk>\n");
    assert_eq!(sandbox.read("gold"), "dhax beybiy\n\nt͡ʃ_ <unk>\n");
    assert_eq!(sandbox.run_ok("prep --unit syllable", TAGGED), "dhax bey biy\n\nt͡ʃ_ <unk>\n");
}

#[test]
fn other_separators_and_ids_are_read() {
    let sandbox = Sandbox::with(&[]);
    assert_eq!(sandbox.run_ok("prep -p _ -s - -w ␣ -g -", "dh_ax\tb_ey-b_iy"), "dhax beybiy\ndh ax b ey b iy\n");
    assert_eq!(sandbox.run_ok("prep --phone-separator= -s . -w ␣ -u syllable", "D6 be.bi"), "D6 be bi\n");
    assert_eq!(sandbox.run_ok("prep --chars --input-format kaldi -g -", "u1 a bc\nu2\n"), "u1 a bc\nu2\nu1 abc\nu2\n");
}

#[test]
fn a_boundary_inside_a_character_leaves_the_gold() {
    let sandbox = Sandbox::with(&[]);
    assert_eq!(sandbox.run_ok("prep --chars -g gold -o input", "le \u{301}t x\n"), "");
    assert_eq!((&*sandbox.read("input"), &*sandbox.read("gold")), ("létx\n", "lét x\n"));
}

#[test]
fn the_wrong_kind_of_gold_says_what_to_do() {
    let sandbox = Sandbox::with(&[]);
    sandbox.run_failing("prep", "yu want tu\n", "--chars");
    sandbox.run_failing("prep --chars", TAGGED, "leave out --chars");
    sandbox.run_failing("prep --unit syllable", "a b ;eword\n", "no syllable");
    sandbox.run_failing("prep -w ␣", "a b\n", "must differ");
    sandbox.run_failing("prep --chars", b"ok\ncaf\xE9\n", "line 2: invalid UTF-8");
    sandbox.run_failing("prep missing", "", "cannot read missing");
}

#[test]
fn an_output_never_replaces_an_input() {
    let sandbox = Sandbox::with(&[("tagged", TAGGED), ("old", "old\n")]);
    std::fs::hard_link(sandbox.path("tagged"), sandbox.path("link")).unwrap();
    sandbox.run_failing("prep tagged --gold ./tagged", "", "also an input");
    sandbox.run_failing("prep tagged -o link", "", "also an input");
    sandbox.run_failing("prep tagged -o new -g ./new", "", "two outputs");
    sandbox.run_failing("prep tagged -g missing/gold", "", "cannot write missing/gold");
    sandbox.run_failing("prep --chars tagged -o old", "", "tagged gold");
    assert_eq!((&*sandbox.read("tagged"), &*sandbox.read("old")), (TAGGED, "old\n"));
    assert_eq!(std::fs::read_dir(sandbox.path(".")).unwrap().count(), 3);
}

#[test]
fn tolerant_removes_malformed_lines_from_both_outputs() {
    let (sandbox, text) = (Sandbox::with(&[]), "a b ;eword\nTitle\n\n;eword c ;eword\nd ? ;eword\ne ;esyll f ;eword\n");
    assert_eq!(sandbox.run_ok("prep -t -q -g -", text), "ab\na b\n");
    assert_eq!(sandbox.run_ok("prep -tPq -g -", text), "ab\nd?\na b\nd ?\n");
    assert!(
        sandbox.run_with_notes("prep -t", text).1.contains("removed 5 malformed or blank line(s); the first is line 2")
    );
}

#[test]
fn gold_has_the_symbols_that_segment_reads() {
    let sandbox = Sandbox::with(&[]);
    assert_eq!(sandbox.run_ok("prep --input-format kaldi -g -", "u a_B b_E ;eword c_S ;eword\n"), "u ab c\nu a b c\n");
    assert_eq!(sandbox.run_ok("prep -g -", "1 12 3 ;eword 4 ;eword\n"), "1_12_3 4\n1 12 3 4\n");
    assert_eq!(sandbox.run_ok("prep --chars -g -", "ไป\u{200B}มา\n"), "ไป มา\nไปมา\n");
    let (output, notes) = sandbox.run_with_notes("prep -g -", "a ;eword (en) f u (fr) ;eword\n");
    assert!(output == "a fu\na f u\n" && notes.contains("removed 2 language-switch flag(s) such as (en)"), "{notes}");
}
