use serde_json::json;

use crate::{Sandbox, parse_json_lines};

#[test]
fn the_posterior_is_drawn_or_given_as_json() {
    let sandbox = Sandbox::with(&[("input", &"dog\ncat\n".repeat(20))]);
    let command = "explain --chars --learner dpm --learn input --gamma 0.9";
    let drawing = sandbox.run_ok(&format!("{command} -n 1 dogcat"), "");
    assert!(
        drawing.contains("█  dog cat\n") && drawing.contains("█  dog | cat\n") && drawing.ends_with("0.9    dog cat\n"),
        "{drawing}"
    );

    let object = parse_json_lines(&sandbox.run_ok(&format!("{command} -n 32 --format json"), "dogcat\n")).remove(0);
    let probabilities = object["best"].as_array().unwrap().iter().map(|best| best["probability"].as_f64().unwrap());
    let entropy: f64 = probabilities.map(|p| -p * p.log2()).sum();
    assert!((object["entropy"].as_f64().unwrap() - entropy).abs() < 1e-9);
    let [probability, log] = ["probability", "log_probability"].map(|key| object["best"][1][key].as_f64().unwrap());
    assert!((probability.ln() - log).abs() < 1e-9);
    assert_eq!(object["certain"], json!([{"gamma": 0.9, "words": ["dog", "cat"], "spans": [[0, 3], [3, 6]]}]));
    sandbox.run_failing("explain d o g", "", "quotes");
    sandbox.run_failing("explain --gamma 0.2", "", "0.5 to 1");
}

#[test]
fn the_bayes_factor_is_split_into_its_terms() {
    let sandbox = Sandbox::with(&[("first", "ba di ba\n"), ("second", "ba diba\n"), ("other", "ba bida\n")]);
    let command = "explain --chars --compare first second --alpha 1 --end 0.5";
    let table = sandbox.run_ok(command, "");
    let factors: Vec<_> = table.lines().skip(1).take(6).map(|row| row.rsplit(' ').next().unwrap()).collect();
    assert_eq!(factors, ["0.5", "0.3333", "64", "10.67", "1.016", "10.83"]);
    let object =
        parse_json_lines(&sandbox.run_ok(&format!("{command} --inventory-size 10 --format json"), "")).remove(0);
    assert!((object["factor"]["spelling"].as_f64().unwrap().exp() - 400.0).abs() < 1e-9);
    sandbox.run_failing("explain --chars --compare first other", "", "utterance 1");
    sandbox.run_failing(&format!("{command} --particles 3"), "", "particles does not apply");
}
