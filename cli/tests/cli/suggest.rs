//! `segue suggest`.

use std::collections::HashSet;

use crate::{Sandbox, read_sample};

/// The line number and the symbol count of each row.
fn parse_rows(table: &str) -> Vec<(usize, usize)> {
    let parse_row = |row: &str| {
        let mut numbers = row.split('\t').map(|cell| cell.parse().unwrap());
        (numbers.next().unwrap(), numbers.next().unwrap())
    };
    table.lines().skip(1).map(parse_row).collect()
}

#[test]
fn taught_and_repeated_lines_are_not_suggested() {
    let gold: String = include_str!("../../../examples/sample/tagged.txt").split_inclusive('\n').take(100).collect();
    let (sandbox, input) = (Sandbox::with(&[("gold", &gold)]), read_sample(300).repeat(2));
    let (lines, rows) =
        (input.lines().collect::<Vec<_>>(), parse_rows(&sandbox.run_ok("suggest --teach gold --budget 400", &input)));
    assert!((380..=400).contains(&rows.iter().map(|row| row.1).sum::<usize>()), "{rows:?}");
    let mut seen: HashSet<_> = lines[..100].iter().collect();
    assert!(
        rows.iter().all(|&(line, count)| seen.insert(&lines[line - 1]) && lines[line - 1].split(' ').count() == count)
    );
    assert_eq!(parse_rows(&sandbox.run_ok("suggest --teach gold -n 3", &input)), rows[..3]);
}

#[test]
fn the_table_can_be_taught() {
    let (sandbox, spaced) = (Sandbox::with(&[]), read_sample(200));
    for (input, option) in [(spaced.replace('\n', " sil\n"), ""), (spaced.replace(' ', ""), " --chars")] {
        sandbox.run_ok(&format!("suggest -n 20 -o table.tsv{option}"), &input);
        let taught = parse_rows(&sandbox.read("table.tsv"));
        let next = parse_rows(&sandbox.run_ok(&format!("suggest --teach table.tsv --column words{option}"), &input));
        assert!(taught.len() == 20 && next.len() > 20 && taught.iter().all(|row| !next.contains(row)), "{option}");
    }
}

/// Teaches 4% of the symbols, chosen by `suggest` or in file order, and scores the lines that neither choice has.
#[test]
#[ignore = "needs the shared corpora"]
fn suggested_lines_teach_more_than_the_first_lines() {
    let corpora =
        ["text/mboshi", "text/thai", "text/chinese", "languages/turkish", "languages/hungarian", "languages/estonian"];
    let mut failures = Vec::new();
    for name in corpora {
        let text = std::fs::read_to_string(crate::get_shared_path(&format!("corpora/{name}.txt"))).unwrap();
        let lines: Vec<_> = text.split_inclusive('\n').take(if name.ends_with("thai") { 1000 } else { 3000 }).collect();
        let (sandbox, chars) = (Sandbox::with(&[]), if name.starts_with("text") { " --chars" } else { "" });
        let join_lines = |is_kept: &dyn Fn(usize) -> bool| {
            (1..).zip(&lines).filter(|(line, _)| is_kept(*line)).map(|(_, text)| *text).collect::<String>()
        };
        let input = sandbox.run_ok(&format!("prep{chars}"), lines.concat());
        let tokenizer = segue_formats::symbols::Tokenizer::new(!chars.is_empty());
        let add_symbols = |total: &mut usize, line| {
            *total += tokenizer.split_line(line).symbols.len();
            Some(*total)
        };
        let totals: Vec<_> = input.lines().scan(0, add_symbols).collect();
        let first_count = totals.partition_point(|&total| total < totals[totals.len() - 1] / 25) + 1;
        let table = sandbox.run_ok(&format!("suggest{chars} --budget {}", totals[first_count - 1]), &input);
        let suggested: HashSet<_> = parse_rows(&table).into_iter().map(|row| row.0).collect();
        let untaught = sandbox.run_ok(
            &format!("prep{chars} --gold plain"),
            join_lines(&|line| line > first_count && !suggested.contains(&line)),
        );
        let [in_order, ranked] =
            [join_lines(&|line| line <= first_count), join_lines(&|line| suggested.contains(&line))].map(|taught| {
                sandbox.write("taught", taught);
                let scores = sandbox
                    .run_ok("eval plain", sandbox.run_ok(&format!("segment{chars} --final --teach taught"), &untaught));
                scores.lines().find_map(|line| line.strip_prefix("token_fscore\t")).unwrap().parse::<f64>().unwrap()
            });
        println!(
            "{name}: {} symbols; {first_count} lines in order {in_order:.3}; {} suggested {ranked:.3}",
            totals[first_count - 1],
            suggested.len()
        );
        failures.extend((ranked <= in_order).then_some(name));
    }
    assert!(failures.len() <= corpora.len() - 3, "{failures:?}");
}
