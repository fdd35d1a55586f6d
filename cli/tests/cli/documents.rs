//! CHAT, ELAN, TextGrid, CSV and timed lists in the commands, and the refusal of a file in the wrong format.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use segue_formats::{ReadOptions, read_transcript};

use crate::Sandbox;
use crate::document_invariants::check_document;

const CHAT: &str = include_str!("../fixtures/talk.cha");
const ELAN: &str = include_str!("../fixtures/talk.eaf");
const TEXTGRID: &str = include_str!("../fixtures/talk.TextGrid");
const TABLE: &str = "id,tx,note\n1,dh ax d ao g,\"a, b\"\n2,,\n3,\"dh\nax\",c\n";
/// Segments `dh ax d ao g` as `dhax daog`.
const SEGMENT: &str = "segment --learner dpm --teach gold.txt";

fn create_sandbox() -> Sandbox {
    let gold = "dh ax ;eword d ao g ;eword\n".repeat(5);
    Sandbox::with(&[("a.cha", CHAT), ("a.eaf", ELAN), ("a.TextGrid", TEXTGRID), ("a.csv", TABLE), ("gold.txt", &gold)])
}

/// The plain gold that `prep` reads, whatever it warns of.
#[track_caller]
fn read_gold(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.run_ok(&format!("prep -q {arguments} --gold - --output prepared"), "")
}

fn encode_utf16(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect()
}

#[test]
fn chat_is_reduced_to_the_spoken_words() {
    let sandbox = create_sandbox();
    assert_eq!(read_gold(&sandbox, "a.cha"), "you want you want the doggie\ncause icecream\n\n");
    assert_eq!(read_gold(&sandbox, "a.cha --tier pho"), "ju wɑnt ju wɑnt ðə ˈdɔgi\nkəz aɪskɹim\n");
    assert_eq!(read_gold(&sandbox, "a.cha --speaker chi"), "cause icecream\n");
    assert_eq!(read_gold(&sandbox, "a.cha --tier %pho --exclude-speaker MOT"), "kəz aɪskɹim\n");
    assert_eq!(sandbox.run_ok("segment --learner dpm --chars --tier pho --speaker CHI", CHAT), "kəz aɪskɹim\n");
    sandbox.run_failing("prep a.cha --speaker FAT", "", "the speakers are \"CHI\", \"MOT\"");
    sandbox.run_failing("prep a.cha --tier mod", "", "the tiers are \"com\", \"main\", \"pho\"");
    sandbox.run_failing("prep", CHAT.replace("[= toy]", "[= toy"), "standard input, line 6: a `[` is not closed");
    sandbox.run_failing("prep", CHAT.replace("*CHI:", "CHI:"), "line 10: a CHAT line starts with");
}

#[test]
fn elan_tiers_are_read_in_temporal_order() {
    let sandbox = create_sandbox();
    assert_eq!(read_gold(&sandbox, "a.eaf --chars --tier text"), "ngarritjangka\nngarri<&\n");
    assert_eq!(read_gold(&sandbox, "a.eaf --chars --tier morphs"), "ngarri tja ngka\n");
    assert_eq!(sandbox.run_ok(&format!("{SEGMENT} a.eaf --tier tx"), ""), "dhax\ndhax daog\n");
    assert_eq!(sandbox.run_ok(&format!("{SEGMENT} a.eaf --tier pho --format ctm"), ""), "recording 1 3.00 0.30 daog\n");
    sandbox.run_failing("segment a.eaf", "", "--tier; the tiers are \"text\", \"tx\", \"morphs\", \"pho\"");
    sandbox.run_failing("segment a.eaf --tier text", "", "--chars");
    for (valid, invalid, cause) in [
        ("</TIME_ORDER>", "", "invalid XML"),
        ("REF=\"a2\"", "REF=\"a99\"", "line 24: ANNOTATION_REF \"a99\""),
        ("TIER_ID=\"text\"", "TIER_ID=\"text\" PARENT_REF=\"tx\"", "cycle"),
        ("ANNOTATION_ID=\"a5\"", "ANNOTATION_ID=\"a5\" PREVIOUS_ANNOTATION=\"a7\"", "cycle"),
        ("ID=\"a4\"", "ID=\"a5\"", "another annotation has the ANNOTATION_ID \"a5\""),
        ("\"900\"", "\"0.9\"", "line 8: TIME_VALUE"),
    ] {
        sandbox.run_failing("segment --tier tx", ELAN.replace(valid, invalid), cause);
    }
}

#[test]
fn elan_words_are_written_back_and_taught() {
    let sandbox = create_sandbox();
    sandbox.run_ok(&format!("{SEGMENT} a.eaf --tier tx -o out.eaf"), "");
    let written = sandbox.read("out.eaf");
    assert!(written.contains("PARENT_REF=\"tx\" TIER_ID=\"tx-words\""), "{written}");
    assert!(written.contains("ANNOTATION_ID=\"a23\" ANNOTATION_REF=\"a4\" PREVIOUS_ANNOTATION=\"a22\""));
    let mut written_lines = written.lines();
    assert!(ELAN.replace(">20<", ">23<").lines().all(|line| written_lines.any(|written| written == line)));
    assert_eq!(read_gold(&sandbox, "out.eaf --tier tx-words"), "dhax\ndhax sil daog\n");

    sandbox.write("corrected.eaf", written.replace(">daog<", ">d aog<"));
    assert_eq!(sandbox.run_ok("segment --learner dpm --teach corrected.eaf", "dh ax d ao g\n"), "dhax d aog\n");
    sandbox.write("misspelled.eaf", written.replace(">daog<", ">dog<"));
    sandbox.run_failing("segment --teach misspelled.eaf", "", "do not spell the symbols");

    sandbox.run_ok("segment --learner dpm --chars a.eaf --tier text --format elan -o chars.xml", "");
    assert_eq!(
        read_gold(&sandbox, "chars.xml --chars --tier text-words").replace(' ', ""),
        "ngarritjangka\nngarri<&\n"
    );
    sandbox.run_ok(&format!("{SEGMENT} a.eaf --tier pho -o timed.eaf"), "");
    assert_eq!(read_gold(&sandbox, "timed.eaf --tier pho-words"), "daog\n");
    sandbox.run_failing("segment a.csv --column tx --format elan", "", "needs an ELAN file");
    sandbox.run_failing("segment a.eaf --tier tx -o a.eaf", "", "also an input");
}

#[test]
fn textgrid_words_are_appended_to_the_existing_tiers() {
    let sandbox = create_sandbox();
    let expected = "dhax daog\ndhax\n";
    assert_eq!(read_gold(&sandbox, "a.TextGrid --tier pho --word-tier words"), expected);
    assert_eq!(read_gold(&sandbox, "a.TextGrid --chars --tier words"), "the dog\nthe\n");
    assert_eq!(read_gold(&sandbox, "a.TextGrid --chars --tier tx"), "say \"dog\"\n");
    assert_eq!(
        sandbox.run_ok(&format!("{SEGMENT} --tier pho"), encode_utf16(&TEXTGRID.replace('\n', "\r\n"))),
        expected
    );
    let written = sandbox.run_ok(&format!("{SEGMENT} a.TextGrid --tier pho --format textgrid"), "");
    let appended = written.strip_prefix(&TEXTGRID.replace("<exists> 3", "<exists> 4")).unwrap();
    assert_eq!(
        appended.replace('\n', " "),
        r#""IntervalTier" "pho-words" 0 2 4 0 0.2 "dhax" 0.2 0.5 "daog" 0.5 1.5 "" 1.5 2 "dhax" "#
    );
    sandbox.write("out", written);
    assert_eq!(read_gold(&sandbox, "out --tier pho-words"), expected);
    sandbox.run_failing("segment a.TextGrid", "", "the tiers are \"pho\", \"words\", \"tx\"");
    sandbox.run_failing("prep a.TextGrid --tier pho", "", "--word-tier");
    sandbox.run_failing(
        "segment --tier pho",
        TEXTGRID.split_once("0.3 0.4").unwrap().0,
        "line 8: the file ends before",
    );
    sandbox.run_failing("segment --tier pho", TEXTGRID.replace("0.3 0.4", "0.3 0.1"), "line 9: the end time 0.1");
    sandbox.run_failing("segment --tier pho", TEXTGRID.replace("\"ao\"", "\"a o\""), "line 9: most labels");
}

#[test]
fn tables_are_read_as_spreadsheets_save_them() {
    let (sandbox, expected) = (create_sandbox(), "dhax daog\n\ndhax\n");
    let with_delimiter = |delimiter: &str| TABLE.replace(", b", " b").replace(',', delimiter);
    for table in [
        TABLE.into(),
        format!("\u{FEFF}{}", TABLE.replace('\n', "\r\n")).into(),
        encode_utf16(&with_delimiter("\t")),
        format!("sep=;\n{}", with_delimiter(";")).into(),
        format!("Session one, 2026\n,,\n\n{TABLE},,\n\n").into(),
        format!("tx,,\n{}", TABLE.replace("tx", " TX ")).into(),
    ] {
        assert_eq!(sandbox.run_ok(&format!("{SEGMENT} --input-format csv --column tx"), table), expected);
    }
    assert_eq!(
        sandbox.run_ok(&format!("{SEGMENT} --input-format tsv --column 2"), "1\tdh ax\t\"x\n2\td ao g\ty\n"),
        "dhax\ndaog\n"
    );
    assert_eq!(
        sandbox.run_ok("prep --input-format csv --column tx -g - -o out", "tx,n\na ;eword b c ;eword,1\n"),
        "a bc\n"
    );
    sandbox.run_failing("segment a.csv", "", "--column; the columns are \"id\", \"tx\", \"note\"");
    sandbox.run_failing("segment a.csv --column phones", "", "the columns are");
    sandbox.run_failing("segment a.csv --column tx --tier tx", "", "--tier applies only");
    sandbox.run_failing(
        "segment --input-format csv --column tx",
        format!("{TABLE}\n4,a,b,c\n"),
        "line 7: the row has 4 cells",
    );
    sandbox.run_failing(
        "segment --input-format csv --column tx",
        format!("{TABLE}4,\"a,b\n5,a,b\n"),
        "line 6: a cell starts",
    );
}

#[test]
fn timed_rows_are_gold_if_they_mark_words() {
    let sandbox = create_sandbox();
    sandbox.write("phones.ctm", "r 1 0 .1 dh_B\nr 1 .1 .1 ax_E\nr 1 .2 .1 SIL\nr 1 .3 .1 ay_S\ns 1 0 .1 ay_S\n");
    assert_eq!(read_gold(&sandbox, "phones.ctm"), "dhax SIL ay\nay\n");
    assert_eq!(sandbox.run_ok("prep --chars --input-format timed", "0.0 0.2 the\n0.2 0.3 dog\n"), "thedog\n");
    sandbox.run_failing("prep --input-format timed", "0.210 0.045 k\n", "no word boundaries");
}

#[test]
fn a_file_in_another_format_is_refused_by_name() {
    let sandbox = create_sandbox();
    let titled = |text: &str| format!("My session\n{text}");
    for (text, option) in [
        (titled(CHAT), "--input-format chat"),
        (titled(ELAN), "--input-format elan"),
        (titled(TEXTGRID), "--input-format textgrid"),
        (TABLE.replace("\nax", " ax"), "--input-format csv"),
        ("speaker;text\nMOT;ðə dɔg\n".into(), "--input-format csv"),
        (titled(&"u1\tdh ax\n".repeat(30)), "--input-format tsv"),
        (titled("0.210 0.045 k\n"), "--input-format timed"),
        ("0 3050 h#\n3050 4559 sh\n".into(), "or timit for samples"),
        (titled("r 1 0.2 0.1 k 0.9 x\n"), "--input-format ctm"),
        ("u1 [ k 0.9 g 0.1 ] [ a 1 ]\n".into(), "--input-format sausages"),
        ("[ k 1 ]\n".into(), "--input-format sausages"),
    ] {
        for command in ["segment --learner dpm", "segment --learner dpm --chars", "prep", "prep --chars"] {
            assert_eq!(sandbox.run_failing(command, &text, option), "", "{command}");
        }
    }
    let gold = titled(&sandbox.read("gold.txt"));
    sandbox.run_failing("segment", &gold, "tagged gold");
    sandbox.run_failing("prep", &gold, "line 1: \"My session\" has no `;eword`");
    for text in [
        "well, yes\nno, thanks\noh, no\n",
        "a\tb\nc\td\ne\tf\n",
        "[ a b ]\n1 2 3\n",
        "@ b\n*a: b\n",
        "On May 5, 2020 we\n",
    ] {
        assert_eq!(sandbox.run_ok("segment --learner dpm", text).lines().count(), text.lines().count());
    }
}

#[test]
fn hosts_read_the_same_utterances() {
    let read = |name: &str, text: &str, settings: &[(&str, &str)]| {
        let mut options = ReadOptions::default();
        settings.iter().for_each(|(name, value)| options.set(name, value).unwrap());
        read_transcript(name, text.into(), &options).unwrap().utterances.remove(0)
    };
    let gold = read("a", TEXTGRID, &[("gold", "true"), ("tier", "pho"), ("word-tier", "words")]);
    assert_eq!((gold.symbols.join(" "), gold.boundaries), ("dh ax d ao g".into(), vec![2]));
    assert_eq!(read("a", TEXTGRID, &[("tier", "pho")]).times[4].end.seconds(), 0.5);
    let digraphs = read("a", ELAN, &[("tier", "text"), ("chars", "true"), ("symbols", "ng rr tj a i k")]);
    assert_eq!(digraphs.symbols.join(" "), "ng a rr i tj a ng k a");
    let network = read("a.sausages", "u [ g 0.1 k 0.9 ] [ <eps> 0.6 t 0.4 ] [ a 1 ]\n", &[]);
    assert_eq!((network.id, network.symbols.join(" ")), ("u".into(), "k a".into()));
}

#[test]
#[ignore = "needs the shared samples"]
fn public_samples_are_read() {
    let sandbox = Sandbox::with(&[]);
    for (file, options, expected) in [
        ("mary.long.TextGrid", "--tier phone --word-tier word", "məri rold θə bœrl"),
        ("mary.short.TextGrid", "--tier phone --word-tier word", "məri rold θə bœrl"),
        ("bobby-newlines.short.TextGrid", "--chars --tier phrase", "BOBBY RIPPED THE LEDGER"),
        ("pho-groupings.cha", "", "mais c'est cequ' ya en haut"),
        ("pho-groupings.cha", "--tier pho", "mɛ sɛ sk ja ɑ̃o"),
        ("speach-test.eaf", "--chars --tier Person1␣(Chunk)", "How do you read this?"),
    ] {
        sandbox.write(file, std::fs::read(crate::get_shared_path("samples/formats").join(file)).unwrap());
        assert_eq!(read_gold(&sandbox, format!("{file} {options}").trim()).lines().next(), Some(expected), "{file}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_document_gives_valid_utterances_or_an_error(
        format in 0..5u8,
        options in 0..32u8,
        position: prop::sample::Index,
        removed_count in 0..12usize,
        inserted in "[\"\n\t 0-9a<>,\\[é.-]{0,2}",
    ) {
        let mut characters: Vec<_> = [CHAT, ELAN, TEXTGRID, TABLE, TABLE][usize::from(format)].chars().collect();
        let start = position.index(characters.len());
        characters.splice(start..(start + removed_count).min(characters.len()), inserted.chars());
        check_document(options << 3 | format, &String::from_iter(characters));
    }
}
