//! Line charts and interval plots as inline SVG, styled by the report's CSS.

use maud::{Html, html};

use super::plan::iter_round_numbers;

const WIDTH: f64 = 360.0;
const HEIGHT: f64 = 250.0;
/// The edges of the plot.
const LEFT: f64 = 64.0;
const RIGHT: f64 = WIDTH - 18.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 40.0;
const MAX_TICK_INTERVALS: f64 = 6.0;

pub struct Axis {
    min: f64,
    max: f64,
    is_logarithmic: bool,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis that covers the values, and ends at round numbers. Its ticks are at least `min_step` apart.
    pub fn new_linear(values: impl Iterator<Item = f64>, min_step: f64) -> Self {
        let (min, max) = values
            .fold(None, |range: Option<(f64, f64)>, value| {
                Some(range.map_or((value, value), |(min, max)| (min.min(value), max.max(value))))
            })
            .unwrap_or_default();
        let mut steps = iter_round_numbers().map(|round| round as f64 * min_step);
        let step =
            steps.find(|step| (max / step).ceil() - (min / step).floor() <= MAX_TICK_INTERVALS).unwrap_or(min_step);
        let first = (min / step).floor() as i64;
        let last = ((max / step).ceil() as i64).max(first + 1);
        let decimals = (-step.log10() - 1e-9).ceil().max(0.0) as usize;
        let ticks = (first..=last).take(MAX_TICK_INTERVALS as usize + 1).map(|tick| tick as f64 * step);
        let ticks = ticks
            .map(|tick| (tick, if step >= 1000.0 { abbreviate_number(tick) } else { format!("{tick:.decimals$}") }));
        Self { min: first as f64 * step, max: last as f64 * step, is_logarithmic: false, ticks: ticks.collect() }
    }

    /// An axis for sizes, which are in increasing order. It is logarithmic if they span more than a factor of 20.
    pub fn for_sizes(sizes: &[usize]) -> Self {
        let (min, max) = (sizes[0] as f64, sizes[sizes.len() - 1] as f64);
        if min == 0.0 || max <= 20.0 * min {
            return Self::new_linear([min, max].into_iter(), 1.0);
        }
        let rounds = iter_round_numbers().step_by(if max > 1000.0 * min { 3 } else { 1 }).map(|round| round as f64);
        let ticks =
            rounds.filter(|tick| (min..=max).contains(tick)).map(|tick| (tick, abbreviate_number(tick))).collect();
        Self { min, max, is_logarithmic: true, ticks }
    }

    /// How far along the axis a value is, from 0 to 1.
    fn compute_fraction(&self, value: f64) -> f64 {
        let scale = |value: f64| if self.is_logarithmic { value.ln() } else { value };
        (scale(value) - scale(self.min)) / (scale(self.max) - scale(self.min))
    }
}

fn abbreviate_number(value: f64) -> String {
    match value.abs() {
        1e6.. => format!("{}M", value / 1e6),
        1e3.. => format!("{}k", value / 1e3),
        _ => value.to_string(),
    }
}

pub struct Series {
    /// The CSS classes that give its colour and dashes.
    pub class: String,
    /// Shown on hovering.
    pub name: String,
    pub line: Vec<(f64, f64)>,
    /// The outline of the range around the line, if it has one.
    pub band: Vec<(f64, f64)>,
}

pub struct Chart {
    pub title: String,
    pub x_title: &'static str,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
}

impl Chart {
    pub fn render(&self) -> Html {
        let x = |value| (10.0 * (LEFT + self.x.compute_fraction(value) * (RIGHT - LEFT))).round() / 10.0;
        let y = |value| (10.0 * (BOTTOM - self.y.compute_fraction(value) * (BOTTOM - TOP))).round() / 10.0;
        let points =
            |points: &[(f64, f64)]| -> String { points.iter().map(|p| format!("{},{} ", x(p.0), y(p.1))).collect() };
        html! {
            figure {
                figcaption { (self.title) }
                svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label=(self.title) {
                    @for (tick, label) in &self.y.ticks {
                        line x1=(LEFT) x2=(RIGHT) y1=(y(*tick)) y2=(y(*tick)) {}
                        text x=(LEFT - 6.0) y=(y(*tick)) dy="4" text-anchor="end" { (label.replace('-', "−")) }
                    }
                    @for (tick, label) in &self.x.ticks {
                        line x1=(x(*tick)) x2=(x(*tick)) y1=(BOTTOM) y2=(BOTTOM + 4.0) {}
                        text x=(x(*tick)) y=(BOTTOM + 17.0) text-anchor="middle" { (label) }
                    }
                    text x=((LEFT + RIGHT) / 2.0) y=(HEIGHT - 6.0) text-anchor="middle" { (self.x_title) }
                    @for series in self.series.iter().filter(|series| !series.band.is_empty()) {
                        polygon class=(series.class) points=(points(&series.band)) {}
                    }
                    @for series in &self.series {
                        g class=(series.class) {
                            polyline points=(points(&series.line)) { title { (series.name) } }
                            @if !series.band.is_empty() || series.line.len() == 1 {
                                @for &(size, value) in &series.line {
                                    circle cx=(x(size)) cy=(y(value)) r="2.5" {
                                        title { (format!("{}: {value:.3} at {size}", series.name)) }
                                    }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// A mean and its confidence interval on a scale from 0 to 1, for a table cell.
pub fn render_interval(class: &str, mean: f64, half_width: f64) -> Html {
    let x = |value: f64| (10.0 * (5.0 + 290.0 * value.clamp(0.0, 1.0))).round() / 10.0;
    let (low, high) = (x(mean - half_width), x(mean + half_width));
    html! {
        svg.interval viewBox="0 0 300 20" role="img" aria-label=(format!("{mean:.3} ± {half_width:.3}")) {
            @for tick in (0..=5).map(|tick| x(f64::from(tick) / 5.0)) { line x1=(tick) x2=(tick) y1="0" y2="20" {} }
            g class=(class) {
                polyline points=(format!("{low},5 {low},15 {low},10 {high},10 {high},5 {high},15")) {}
                circle cx=(x(mean)) cy="10" r="3.5" {}
            }
        }
    }
}

/// The scale of [`render_interval`].
pub fn render_interval_scale() -> Html {
    html! {
        svg.interval viewBox="0 0 300 20" aria-hidden="true" {
            @for (tick, label) in (0..).zip(["0", ".2", ".4", ".6", ".8", "1"]) {
                text x=(5 + 58 * tick) y="15" text-anchor="middle" { (label) }
            }
        }
    }
}
