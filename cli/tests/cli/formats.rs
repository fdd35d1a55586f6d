use serde_json::json;

use crate::{Sandbox, parse_json_lines, read_sample};

const CTM: &str = ";; phones\r\nu1 A 0.10 0.10 HH_B 0.9\r\nu1 A 0.20 0.105 AY_E\r\nu1 A 0.30 0.1 SIL\r\n\r\n\
                   u1\tA\t0.4\t0.1\t\"_S\r\nu2 A 0 0.1 HH\r\nu2 A 0.5 0.1 AY";
const FROM_CTM: &str = "segment --learner dpm --input-format ctm";

#[test]
fn kaldi_ids_are_kept() {
    let output =
        Sandbox::with(&[]).run_ok("segment --learner dpm --input-format kaldi", "u1 HH_B AY_E\n\nu2\nu3\tHH AY\n");
    assert_eq!(output, "u1 HHAY\n\nu2\nu3 HHAY\n");
}

#[test]
fn json_has_the_words_of_the_text_with_spans_and_confidences() {
    let (sandbox, input) = (Sandbox::with(&[]), read_sample(60) + "\n\" SIL \\\n");
    for command in ["segment", "segment --learner dpm", "segment --learner dps", "segment --particles 4 --final"] {
        let (text, objects) = (
            sandbox.run_ok(command, &input),
            parse_json_lines(&sandbox.run_ok(&format!("{command} --format json"), &input)),
        );
        assert_eq!(objects.len(), 62);
        for (index, (object, line)) in objects.iter().zip(text.lines()).enumerate() {
            assert_eq!(object["line"], index + 1);
            assert_eq!(object["words"], json!(line.split_whitespace().collect::<Vec<_>>()), "{command}");
            let confidences = object["confidences"].as_array().unwrap();
            assert_eq!(confidences.len(), line.split_whitespace().count());
            assert!(confidences.iter().all(|value| (0.0..=1.0).contains(&value.as_f64().unwrap())));
        }
        assert_eq!(objects[61]["spans"], json!([[0, 1], [2, 3]]));
    }
}

#[test]
fn phone_ctm_becomes_word_ctm() {
    let sandbox = Sandbox::with(&[]);
    let words = "u1 A 0.10 0.205 HHAY\nu1 A 0.40 0.10 \"\nu2 A 0.00 0.10 HH\nu2 A 0.50 0.10 AY\n";
    assert_eq!(sandbox.run_ok(&format!("{FROM_CTM} --format ctm"), CTM), words);
    assert_eq!(sandbox.run_ok(FROM_CTM, CTM), "u1 HHAY \"\nu2 HH AY\n");
    let second = parse_json_lines(&sandbox.run_ok(&format!("{FROM_CTM} --format json"), CTM)).remove(1);
    assert_eq!(json!([second["line"], second["id"], second["times"]]), json!([7, "u2", [[0.0, 0.1], [0.5, 0.6]]]));
    sandbox.run_failing(FROM_CTM, "u 1 0 0.1 a\nu 1 0,1 0,1 b\n", "line 2: the start");
    sandbox.run_failing(FROM_CTM, "u 1 1 0.1 a\nu 1 0 0.1 b\n", "line 2: this phone starts before");
    sandbox.run_failing(FROM_CTM, "a b c\n", "line 1: a CTM line needs");
}

#[test]
fn a_textgrid_has_no_gaps_or_overlaps() {
    let sandbox = Sandbox::with(&[]);
    let values = |grid: &str, keys: &[&str]| {
        let fields =
            grid.lines().filter_map(|line| line.trim().split_once(" = ")).filter(|field| keys.contains(&field.0));
        fields.map(|field| field.1).collect::<Vec<_>>().join(" ")
    };
    let grid = sandbox.run_ok(&format!("{FROM_CTM} --format textgrid"), CTM);
    assert_eq!(values(&grid, &["name"]), r#""u1 - words" "u1 - phones" "u2 - words" "u2 - phones""#);
    sandbox.run_ok(&format!("{FROM_CTM} --format textgrid -o ."), CTM);
    let expected = r#"0 "words" 0 0.00 "" 0.10 "HHAY" 0.305 "" 0.40 """" "phones" 0 0.00 "" 0.10 "HH" 0.20 "AY" 0.305 "SIL" 0.40 """""#;
    assert_eq!(values(&sandbox.read("u1.TextGrid"), &["name", "xmin", "text"]), expected);
    assert!(sandbox.path("u2.TextGrid").exists());
    sandbox.run_failing(&format!("{FROM_CTM} --format textgrid -o ."), "a/b 1 0 1 x\n", "name of a file");
}

/// `lines` as CTM rows of one recording and channel, with `gap` seconds between lines. Each row comes with its start.
fn build_ctm_rows(lines: &str, label: &str, mut start: f64, gap: f64) -> Vec<(f64, String)> {
    let mut rows = Vec::new();
    for line in lines.lines() {
        for phone in line.split_whitespace() {
            rows.push((start, format!("{label} {start:.2} 0.10 {phone} 0.9 lex spk1\n")));
            start += 0.1;
        }
        start += gap;
    }
    rows
}

fn join_rows(rows: &[(f64, String)]) -> String {
    rows.iter().map(|(_, row)| &**row).collect()
}

#[test]
fn a_gap_in_one_recording_ends_a_learning_unit() {
    let (lines, sandbox) = (read_sample(150), Sandbox::with(&[]));
    let ctm = join_rows(&build_ctm_rows(&lines, "rec A", 0.0, 0.6));
    sandbox.write("long.CTM", &ctm);
    for options in ["--seed 0", "--final", "--learner dpm", "--learner gibbs --sweeps 4"] {
        let expected =
            format!("rec {}\n", sandbox.run_ok(&format!("segment {options}"), &lines).trim_end().replace('\n', " "));
        assert_eq!(sandbox.run_ok(&format!("segment long.CTM {options}"), ""), expected, "{options}");
        assert_eq!(sandbox.run_ok(&format!("segment --input-format ctm {options}"), &ctm), expected, "{options}");
    }
    let [object] = &parse_json_lines(&sandbox.run_ok("segment long.CTM --format json", ""))[..] else {
        panic!("expected 1 object")
    };
    let symbol_count = lines.split_whitespace().count();
    assert_eq!(object["spans"].as_array().unwrap().last().unwrap()[1], symbol_count);
    assert_eq!(object["boundaries"].as_array().unwrap().len(), symbol_count);
    sandbox.run_failing("segment", &ctm, "--input-format ctm");
}

#[test]
fn interleaved_channels_are_one_utterance_each() {
    let (all, first) = (read_sample(60), read_sample(30));
    let (second, sandbox) = (&all[first.len()..], Sandbox::with(&[]));
    let mut rows = [build_ctm_rows(&first, "rec A", 0.0, 0.6), build_ctm_rows(second, "rec B", 0.05, 0.4)].concat();
    sandbox.run_ok("segment --save model", read_sample(300));
    let frozen = "segment --load model --frozen";
    let expected =
        [&*first, second].map(|lines| format!("rec {}\n", sandbox.run_ok(frozen, lines).trim_end().replace('\n', " ")));
    assert_eq!(sandbox.run_ok(&format!("{frozen} --input-format ctm"), join_rows(&rows)), expected.concat());
    rows.sort_by(|left, right| left.0.total_cmp(&right.0));
    sandbox.write("by-time.ctm", join_rows(&rows));
    assert_eq!(sandbox.run_ok(&format!("{frozen} by-time.ctm"), ""), expected.concat());
    let objects = parse_json_lines(&sandbox.run_ok("segment by-time.ctm --format json", ""));
    let mut channels = Vec::from_iter(objects.iter().map(|object| object["channel"].as_str().unwrap()));
    channels.sort_unstable();
    assert_eq!(channels, ["A", "B"]);

    let interleaved = "r1 1 0 0.1 a\nr2 1 0 0.1 a\nr1 1 0.1 0.1 b\n";
    sandbox.run_failing(FROM_CTM, interleaved, "line 3: recording r1 is interrupted");
}

#[test]
fn a_timed_list_is_one_recording() {
    let (sandbox, command) = (Sandbox::with(&[]), "segment --learner dpm --input-format timed");
    let list = "0.210 0.045 k\n0.240 0.045 a\n0.900 0.045 t\n";
    assert_eq!(sandbox.run_ok(command, list), "ka t\n");
    assert_eq!(
        sandbox.run_ok(&format!("{command} --format ctm"), list),
        "recording 1 0.21 0.075 ka\nrecording 1 0.90 0.045 t\n"
    );
    let with_end_times = "0 0.1 a\n0.1 0.2 b\n0.2 0.3 a\n0.3 0.4 b\n0.4 0.5 a\n";
    sandbox.run_failing(command, with_end_times, "line 5: the column after the start has end times");
}

#[test]
fn utterance_ids_are_not_learned_as_symbols() {
    let sandbox = Sandbox::with(&[]);
    sandbox.run_failing(
        "segment --learner dpm",
        "spk1-00 K AH0_E\nspk1-01 AA R\nspk1-02 M OW\n",
        "--input-format kaldi",
    );
    sandbox.run_ok("segment --learner dpm", "hao3 ma5\nzhe4 shi4\nshen2 me5\n");
}

#[test]
fn label_files_have_end_times() {
    let seconds = "0.100000\t0.200000\tk\n\\\t100.0\t900.0\n0.2\t0.3\ta\n0.3\t0.9\t\n0.9\t1.0\tt\n";
    let sandbox = Sandbox::with(&[
        ("audacity.txt", seconds),
        ("seconds.lab", &seconds.replace('.', ",")),
        ("htk.lab", "1000000 2000000 k -61.5\n2000000 3000000 a -70.1\n9000000 10000000 t -9.0\n"),
        ("TIMIT.PHN", "\u{FEFF}\r\n1600 3200 k\r\n3200 4800 a\r\n14400 16000 t\r\n"),
        ("text.lab", "1 2 3\n"),
    ]);
    for input in ["audacity.txt --input-format audacity", "seconds.lab", "htk.lab", "TIMIT.PHN"] {
        let actual = sandbox.run_ok(&format!("segment --learner dpm --format ctm {input}"), "");
        assert_eq!(actual, "recording 1 0.10 0.20 ka\nrecording 1 0.90 0.10 t\n", "{input}");
    }
    assert_eq!(sandbox.run_ok("segment --learner dpm text.lab", ""), "1_2_3\n");
    assert_eq!(sandbox.run_ok("prep --chars htk.lab", ""), "kat\n");
    sandbox.run_failing("segment audacity.txt", "", "or audacity if it has end times");
    sandbox.run_failing("segment --input-format audacity", "0.210 0.045 k\n", "line 1: the end is before the start");
    sandbox.run_failing("segment --input-format audacity", "0\t1\tk a\n", "has several symbols");
    sandbox.run_failing("segment --input-format htk", "0 0.5 k\n", "not a whole number");
}

#[test]
fn a_textgrid_directory_gets_portable_names_and_keeps_the_input() {
    let ctm = "CON 1 0 1 x\na?b 1 0 1 x\nrec 1 0 1 x\nREC 1 0 1 x\n";
    let (sandbox, command) = (Sandbox::with(&[("rec.TextGrid", ctm)]), format!("{FROM_CTM} --format textgrid -o"));
    sandbox.run_failing(&format!("{command} . rec.TextGrid"), "", "also an input");
    assert_eq!(sandbox.read("rec.TextGrid"), ctm);
    std::fs::create_dir(sandbox.path("out")).unwrap();
    sandbox.run_ok(&format!("{command} out"), ctm);
    let mut names =
        Vec::from_iter(std::fs::read_dir(sandbox.path("out")).unwrap().map(|file| file.unwrap().file_name()));
    names.sort();
    assert_eq!(names, ["%43ON.TextGrid", "REC~2.TextGrid", "a%3Fb.TextGrid", "rec.TextGrid"]);
}

#[test]
fn confusion_networks_are_read_and_checked() {
    let (sandbox, command) = (Sandbox::with(&[]), "segment --learner dpm --input-format sausages");
    let networks = "u1 [ h 0.9 k 0.1 ] [ <eps> 0.8 t 0.2 ] [ e 0.3 i 0.7 ]\nu2\n";
    assert_eq!(sandbox.run_ok(command, networks), "u1 hi\nu2\n");
    assert_eq!(
        parse_json_lines(&sandbox.run_ok(&format!("{command} --format json"), networks))[0]["spans"],
        json!([[0, 3]])
    );
    assert_eq!(sandbox.run_ok(command, "[ 0 1 ] [ 12 0.6 0 0.4 ] [ 3 1 ] [ 0 1 ]\n"), "12_3\n");
    for (line, cause) in [
        ("[ a NaN ]", "slot 1: the posterior of \"a\" is \"NaN\""),
        ("[ a 1 ] [ b -0.1 ]", "slot 2: the posterior"),
        ("[ a 1 ] [ ]", "slot 2: it is empty"),
        ("[ a 1", "slot 1: there is no closing"),
        ("a b c", "slot 1 starts with \"b\""),
    ] {
        assert_eq!(sandbox.run_failing(command, format!("[ a 1 ]\n{line}\n"), &format!("line 2: {cause}")), "a\n");
    }
}
