//! Every sampler converges to the enumerated posterior of tiny corpora.
//!
//! The corpora repeat words inside an utterance and the concentrations are small. That is where the chart's
//! distribution is furthest from the true one, so a sampler without its correction fails.

mod enumeration;
mod support;

use enumeration::{Distribution, Line, States, Words};
use segue::{Config, Segmenter};

/// The maximum total variation distance from the posterior, and the maximum error in the mean log-probability.
const TOLERANCE: (f64, f64) = (0.03, 0.12);

struct Case {
    options: String,
    grammar: Option<String>,
    corpus: &'static str,
}

impl Case {
    fn markov(options: &str, corpus: &'static str) -> Self {
        Self { options: options.into(), grammar: None, corpus }
    }

    fn grammar(rules: &[&str], options: &str, corpus: &'static str) -> Self {
        Self { options: options.into(), grammar: Some(rules.join("\n")), corpus }
    }

    fn parse_config(&self, extra_options: &str) -> Config {
        let mut config = support::parse_config(&format!("infer=none {} {extra_options}", self.options));
        if config.model.is_none() {
            config.grammar.clone_from(&self.grammar);
        }
        config
    }

    fn enumerate_states(&self, extra_options: &str) -> States {
        let (config, lines) = (self.parse_config(extra_options), Line::parse_corpus(self.corpus));
        match &self.grammar {
            Some(text) => enumeration::grammar::enumerate_states(&config, text, &lines),
            None => enumeration::markov::enumerate_states(&config, &lines),
        }
    }

    fn push_corpus(&self, extra_options: &str) -> Segmenter {
        let mut segmenter = Segmenter::new(&self.parse_config(extra_options)).unwrap();
        Line::parse_corpus(self.corpus).iter().for_each(|line| line.push_to(&mut segmenter));
        segmenter
    }
}

fn list_markov_cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for model in ["model=unigram alpha=1.5", "model=bigram alpha=3 alpha1=2"] {
        let mut add = |options: &str, corpus| cases.push(Case::markov(&format!("{model} {options}"), corpus));
        add("symbols=a,b,c stop=0.4 end=0.3", "ab abab");
        add("symbols=a,b,c stop=0.4 end=learned", "abab ba");
        add("symbols=a,b,c end=0.3", "aab aaa");
        add("symbols=a,b,c end=learned", "ab abab");
        add("symbols=a,b,c vowels=a stop=0.4 end=0.3", "bab abaa");
        add("symbols=a,b,c vowels=a end=learned", "baba abba");
        add("symbols=a,b,c end=learned", "=ab|ab a|bab aa");
        add("symbols=a,t delete=t delete-rates=0.4 stop=0.4 end=0.3", "at ata");
        add("symbols=a,t delete=t end=learned", "aa at");
        add("symbols=a,t vowels=a delete=t delete-context=left-right end=0.3", "=at|a ataa");
        add(
            "symbols=a,t vowels=a constraint=false delete=t delete-context=right delete-rates=0.7,0.4,0.1 end=0.3",
            "a|ta at",
        );
    }
    for model in ["model=unigram alpha=1.5 generator=joint", "model=bigram alpha=3 alpha1=2 generator=joint"] {
        cases.push(Case::markov(&format!("{model} symbols=a,b,c end=learned"), "ab abab"));
        cases.push(Case::markov(&format!("{model} symbols=a,b,c vowels=a end=0.3"), "baa ab"));
    }
    cases
}

const WORDS: &str = "1 1 Words --> Word\n2 1 Words --> Word Words";
const SPELLING: &str =
    "1 Word --> Letters\n1 1 Letters --> Letter\n1 1 Letters --> Letter Letters\n1 1 Letter --> a\n0.5 1 Letter --> b";
const COLLOCATIONS: &str = "1 1 Collocs --> Colloc\n1 1 Collocs --> Colloc Collocs\n1 0.2 0.6 Colloc --> Words";
const LEFT_RECURSIVE: &str = "1 1 Words --> Word\n2 1 Words --> Words Word\n1 Word --> Stem\n1 1 Stem --> a\n\
                           1 1 Stem --> Longer b\n1 1 Stem --> Longer a\n1 1 Longer --> Stem\n1 1 Longer --> b";
/// A word that is not adapted, of parts that are, with more than one parse.
const AMBIGUOUS: &str = "1 1 Word --> Part\n1 1 Word --> Part Part\n1 Part --> a\n1 Part --> b\n1 Part --> a b\n\
                         1 Part --> a Tail\n1 0.3 2 Tail --> b\n1 0.3 2 Tail --> b a";

fn list_grammar_cases() -> Vec<Case> {
    vec![
        Case::grammar(&[WORDS, SPELLING], "alpha=0.5 discount=0 fixed-rules=true", "ab abab"),
        Case::grammar(&[WORDS, SPELLING], "alpha=0.5 discount=0.4", "abab ab"),
        Case::grammar(&[WORDS, SPELLING], "alpha=0.6 discount=0.3", "aaaa"),
        Case::grammar(&[WORDS, SPELLING], "alpha=0.5 discount=0.4", "a|bab =ab"),
        Case::grammar(&[WORDS, SPELLING], "alpha=0.5 discount=0.4", "=ab|ab aba"),
        Case::grammar(&[COLLOCATIONS, WORDS, SPELLING], "alpha=0.5 discount=0.3", "ab abab"),
        Case::grammar(&[COLLOCATIONS, WORDS, SPELLING], "alpha=1 discount=0.5", "aaa aa"),
        Case::grammar(&[COLLOCATIONS, WORDS, SPELLING], "alpha=0.5 discount=0.3", "aba a|ba"),
        Case::grammar(&[COLLOCATIONS, WORDS, SPELLING], "alpha=0.5 discount=0.3", "a|bab"),
        Case::grammar(&[LEFT_RECURSIVE], "alpha=0.5 discount=0.4", "baa baba"),
        Case::grammar(&[WORDS, AMBIGUOUS], "alpha=0.5 discount=0.4", "abab ab"),
    ]
}

#[derive(Default)]
struct Samples {
    weights: Distribution,
    log_probabilities: Vec<f64>,
}

impl Samples {
    fn record_state(&mut self, segmenter: &mut Segmenter, with_log_probability: bool) {
        for hypothesis in segmenter.hypotheses().unwrap() {
            *self.weights.entry(hypothesis.words).or_default() += hypothesis.weight;
        }
        self.log_probabilities.extend(with_log_probability.then(|| segmenter.log_probability().unwrap()));
    }

    fn from_runs(case: &Case, options: &str, runs: u32) -> Self {
        let mut samples = Self::default();
        (0..runs).for_each(|seed| samples.record_state(&mut case.push_corpus(&format!("{options} seed={seed}")), true));
        samples
    }

    fn from_chain(mut segmenter: Segmenter, count: u32, step: fn(&mut Segmenter)) -> Self {
        let mut samples = Self::default();
        for index in 0..count {
            step(&mut segmenter);
            samples.record_state(&mut segmenter, index % 4 == 0);
        }
        samples
    }

    fn compute_errors(&self, states: &States) -> (f64, f64) {
        let (posterior, total) = (states.compute_posterior(), self.weights.values().sum::<f64>());
        let excess = self.weights.iter().map(|(words, weight)| {
            (weight / total - posterior.get(words).unwrap_or_else(|| panic!("{words:?} is impossible"))).max(0.0)
        });
        let mean = self.log_probabilities.iter().sum::<f64>() / self.log_probabilities.len() as f64;
        (excess.sum(), (mean - states.compute_mean_log_joint()).abs())
    }
}

fn assert_exact(cases: impl IntoIterator<Item = Case>, tolerance: (f64, f64), sample: impl Fn(&Case) -> Samples) {
    let mut failures = 0;
    for case in cases {
        let (distance, error) = sample(&case).compute_errors(&case.enumerate_states(""));
        let passes = distance < tolerance.0 && error < tolerance.1;
        println!("{distance:.4} {error:.4} {passes}: {} on {}", case.options, case.corpus);
        failures += u32::from(!passes);
    }
    assert_eq!(failures, 0);
}

fn list_all_cases() -> impl Iterator<Item = Case> {
    list_markov_cases().into_iter().chain(list_grammar_cases())
}

fn to_words(ends: &[&[u32]]) -> Words {
    ends.iter().map(|ends| ends.iter().map(|&end| (end, false)).collect()).collect()
}

const TOY: &str = "model=unigram symbols=a,b,c,d,e,f,g alpha=1 stop=0.5 end=0.5";

#[test]
fn the_enumeration_gives_the_known_figures() {
    let toy = Case::markov(TOY, "abcd defg cdde").enumerate_states("").compute_posterior();
    assert!((toy[&to_words(&[&[2, 4], &[2, 4], &[2, 4]])] - 0.6985).abs() < 5e-5);
    assert!(
        (Case::markov(TOY, "abcd").enumerate_states("").compute_posterior()[&to_words(&[&[4]])] - 0.53).abs() < 5e-3
    );
    // From a separate enumeration over token counts.
    let known = [
        ("model=unigram symbols=a,b,c alpha=0.7 stop=0.4", 1.003177262e-03),
        ("model=bigram symbols=a,b alpha=3 alpha1=2 stop=0.5 end=0.5", 4.911563752e-04),
    ];
    for (options, evidence) in known {
        assert!(
            (Case::markov(options, "abab ab").enumerate_states("").compute_evidence() / evidence - 1.0).abs() < 1e-8,
            "{options}"
        );
    }
    let rules = "1 1 Words --> Word\n1 1 Words --> Word Words";
    let grammar = Case::grammar(&[rules, &SPELLING.replace("0.5", "1")], "alpha=0.7 discount=0", "abab ab");
    let unigram = Case::markov("model=unigram symbols=a,b alpha=0.7", "abab ab");
    assert!(
        (grammar.enumerate_states("").compute_evidence() / unigram.enumerate_states("").compute_evidence() - 1.0).abs()
            < 1e-12
    );
}

#[test]
fn the_particle_filter_gives_the_toy_figure() {
    let samples = Samples::from_runs(&Case::markov(TOY, "abcd defg cdde"), "particles=100000", 4);
    let probability = samples.weights[&to_words(&[&[2, 4], &[2, 4], &[2, 4]])] / 4.0;
    assert!((probability - 0.6985).abs() < 0.015, "{probability}");
}

#[test]
fn the_particle_filter_is_exact() {
    assert_exact(list_all_cases(), TOLERANCE, |case| Samples::from_runs(case, "particles=20000", 3));
}

#[test]
fn the_particle_filter_is_exact_when_it_seldom_resamples() {
    assert_exact(list_all_cases(), TOLERANCE, |case| Samples::from_runs(case, "particles=20000 resample-below=0.3", 3));
}

#[test]
fn the_particle_filter_is_exact_with_rejuvenation() {
    let options = "particles=25000 resample-below=0.7 rejuvenate=1";
    assert_exact(list_all_cases(), TOLERANCE, |case| Samples::from_runs(case, options, 1));
}

#[test]
fn rejuvenation_is_exact() {
    assert_exact(list_all_cases(), TOLERANCE, |case| {
        let segmenter = case.push_corpus("learner=dps rejuvenate=1000000000 defer=true");
        Samples::from_chain(segmenter, 30_000, |segmenter| assert!(segmenter.rejuvenate(3).unwrap() > 0))
    });
}

fn create_batch_sampler(case: &Case, options: &str) -> Segmenter {
    case.push_corpus(&format!("{options} sweeps=1000000 burn-in=999999 anneal=0"))
}

#[test]
fn the_blocked_sampler_is_exact() {
    assert_exact(list_all_cases(), TOLERANCE, |case| {
        // A pinned label changes only when its table empties, so this case mixes slowly.
        let sweep_count = if case.corpus == "aba a|ba" { 500_000 } else { 40_000 };
        Samples::from_chain(create_batch_sampler(case, "learner=blocked"), sweep_count, |segmenter| {
            segmenter.sweep().unwrap()
        })
    });
}

/// The other utterances keep every table occupied, so most moves take the unigram model's fast path.
#[test]
fn moves_that_open_and_close_no_table_are_exact() {
    let cases = ["end=learned", "end=0.3"]
        .map(|end| Case::markov(&format!("model=unigram alpha=1.5 symbols=a,b,c stop=0.1 {end}"), "a b ab ab"));
    assert_exact(cases, TOLERANCE, |case| {
        Samples::from_chain(create_batch_sampler(case, "learner=blocked"), 40_000, |segmenter| {
            segmenter.sweep().unwrap()
        })
    });
}

#[test]
fn the_gibbs_sampler_is_exact() {
    assert_exact(list_markov_cases(), TOLERANCE, |case| {
        Samples::from_chain(create_batch_sampler(case, "learner=gibbs"), 40_000, |segmenter| segmenter.sweep().unwrap())
    });
}

/// A run gives just one sample, so this has fewer cases and a larger tolerance.
#[test]
fn decayed_mcmc_is_exact() {
    let cases = list_markov_cases().into_iter().step_by(4);
    assert_exact(cases, (0.06, 0.15), |case| {
        // The joint generator's seating takes longer to mix from the random start.
        let sample_count = if case.options.contains("joint") { 8000 } else { 1000 };
        Samples::from_runs(case, &format!("learner=dmcmc samples={sample_count} decay=0.7"), 1200)
    });
}

#[test]
fn the_log_probability_is_the_joint_of_a_state_with_those_words() {
    for case in list_all_cases() {
        let (states, mut segmenter) = (case.enumerate_states(""), create_batch_sampler(&case, "learner=blocked"));
        for _ in 0..100 {
            segmenter.sweep().unwrap();
            let (words, ln) = (segmenter.hypotheses().unwrap().remove(0).words, segmenter.log_probability().unwrap());
            let is_match = |state: &(Words, f64)| state.0 == words && (state.1.ln() - ln).abs() < 1e-9;
            assert!(states.0.iter().any(is_match), "{}: {words:?} at {ln}", case.options);
        }
    }
}

/// A hyperparameter: its option, and its name among the segmenter's parameters.
struct Axis(&'static str, &'static str);

impl Axis {
    /// Concentrations are compared by their logarithms.
    fn to_coordinate(&self, value: f64) -> f64 {
        if self.0 == "discount" { value } else { value.ln() }
    }

    /// Evenly spaced midpoints, each with the prior's density. A concentration has a Gamma(`gamma_prior`, `gamma_prior`) prior.
    fn create_grid(&self, gamma_prior: f64) -> Vec<(f64, f64)> {
        let concentration = |ln: f64| (ln.exp(), (gamma_prior * (ln - ln.exp())).exp());
        match self.0 {
            "discount" => (0..25).map(|step| (0.999 * (f64::from(step) + 0.5) / 25.0, 1.0)).collect(),
            _ => (0..38).map(|step| concentration(-8.75 + f64::from(step) / 2.0)).collect(),
        }
    }
}

#[test]
fn sampled_hyperparameters_match_numerical_integration() {
    let (unigram, bigram) = ("model=unigram symbols=a,b,c", "model=bigram symbols=a,b,c stop=0.5 end=0.5");
    let cases = [
        (Case::markov(unigram, "=a|a|a =bc|a ab"), vec![Axis("alpha", "alpha")]),
        (Case::markov(bigram, "=a|bc =a|bc =c"), vec![Axis("alpha", "alpha"), Axis("alpha1", "alpha1")]),
        (
            Case::grammar(&[WORDS, SPELLING], "", "a a a b a"),
            vec![Axis("alpha", "concentration Word"), Axis("discount", "discount Word")],
        ),
    ];
    for (case, axes) in cases {
        let gamma_prior = if case.grammar.is_some() { 0.01 } else { 0.001 };
        let mut points = vec![(String::new(), Vec::new(), 1.0)];
        for axis in &axes {
            let extend = |(options, coordinates, prior): &(String, Vec<f64>, f64)| -> Vec<_> {
                let point = |(value, density): (f64, f64)| {
                    let coordinates = [&coordinates[..], &[axis.to_coordinate(value)]].concat();
                    (format!("{options} {}={value}", axis.0), coordinates, prior * density)
                };
                axis.create_grid(gamma_prior).into_iter().map(point).collect()
            };
            points = points.iter().flat_map(extend).collect();
        }
        points.iter_mut().for_each(|point| point.2 *= case.enumerate_states(&point.0).compute_evidence());
        let total: f64 = points.iter().map(|point| point.2).sum();

        let mut segmenter = create_batch_sampler(&case, "learner=blocked infer=sample");
        let sweep = |_| segmenter.sweep().and_then(|()| segmenter.parameters()).unwrap();
        let samples: Vec<_> = (0..30_000).map(sweep).collect();
        for (index, axis) in axes.iter().enumerate() {
            let exact = |power| points.iter().map(|point| point.2 * point.1[index].powi(power)).sum::<f64>() / total;
            let values = samples.iter().flatten().filter(|parameter| parameter.name == axis.1);
            let sampled = |power| {
                values.clone().map(|parameter| axis.to_coordinate(parameter.value).powi(power)).sum::<f64>() / 30_000.0
            };
            let deviation = |moment: &dyn Fn(i32) -> f64| (moment(2) - moment(1).powi(2)).sqrt();
            let report = format!("{}: {} ± {}", axis.1, sampled(1), deviation(&sampled));
            assert!((sampled(1) - exact(1)).abs() < 0.08 * deviation(&exact), "{report}, not {}", exact(1));
            assert!(
                (deviation(&sampled) / deviation(&exact) - 1.0).abs() < 0.06,
                "{report}, not ± {}",
                deviation(&exact)
            );
        }
    }
}
