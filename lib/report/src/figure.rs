//! An SVG of panels that are stacked over one region, with text left as text so that it can be edited.

use std::io::Write;

use anyhow::Result;
use cnveyor_model::genome::Span;
use svg::node::element::{Circle, Group, Line, Rectangle, Text};
use svg::{Document, Node};

use crate::Gene;
use crate::words::grouped;

/// Okabe and Ito's blue and vermilion, as in the page's style sheet.
pub const LOSS: &str = "#0072b2";
pub const GAIN: &str = "#d55e00";
pub const INK: &str = "#222222";
pub const GREY: &str = "#6b7280";
pub const MASKED: &str = "#e3e3e3";

/// The figure is 180 mm wide, as two columns of a journal are. At this scale its text is 7 points high.
const WIDTH: f64 = 800.0;
const WIDTH_MM: f64 = 180.0;
const RIGHT: f64 = WIDTH - 30.0;
/// The width of an average letter.
const LETTER: f64 = 6.5;
const GENE_LANES: usize = 6;

pub fn colour(is_gain: bool) -> &'static str {
    if is_gain { GAIN } else { LOSS }
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

/// The least of 1, 2, 5, 10, 20 and so on that cuts `range` into at most `most` parts.
fn tick_step(range: u32, most: u64) -> usize {
    let mut steps = (0..10).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
    steps.find(|step| step * most >= u64::from(range)).unwrap_or(u64::MAX) as usize
}

/// A band of the figure, with a scale from zero.
#[derive(Clone, Copy)]
pub struct Panel {
    pub top: f64,
    pub bottom: f64,
    most: f64,
}

impl Panel {
    /// A value beyond the scale is drawn at its edge.
    pub fn y(&self, value: f64) -> f64 {
        self.bottom - (self.bottom - self.top) * (value / self.most).clamp(0.0, 1.0)
    }
}

pub struct Figure {
    view: Span,
    left: f64,
    marks: Group,
    height: f64,
}

impl Figure {
    /// The margin has room for row names of `name_letters`.
    pub fn new(view: Span, title: &str, name_letters: usize) -> Self {
        let left = (12.0 + LETTER * name_letters as f64).clamp(60.0, WIDTH / 3.0);
        let mut figure = Self { view, left, marks: Group::new(), height: 20.0 };
        figure.marks.append(Self::text(left, 16.0, title, "start").set("font-weight", "bold").set("font-size", 13));
        figure
    }

    fn text(x: f64, y: f64, words: &str, anchor: &str) -> Text {
        // XML has no way to write most control characters.
        let text = Text::new(words.replace(char::is_control, " "));
        text.set("x", tenths(x)).set("y", tenths(y)).set("text-anchor", anchor)
    }

    pub fn label(&mut self, x: f64, y: f64, words: &str, anchor: &str) {
        self.marks.append(Self::text(x, y, words, anchor));
    }

    /// Names a row, in the margin.
    pub fn row_name(&mut self, y: f64, name: &str) {
        self.label(self.left - 4.0, y, name, "end");
    }

    /// A position outside the region is drawn at its edge.
    pub fn x(&self, position: u32) -> f64 {
        let offset = position.clamp(self.view.start, self.view.end) - self.view.start;
        self.left + (RIGHT - self.left) * f64::from(offset) / f64::from(self.view.length_bp())
    }

    pub fn line(&mut self, [x1, y1, x2, y2]: [f64; 4], colour: &str, width: f64) {
        let line = Line::new().set("x1", tenths(x1)).set("y1", tenths(y1)).set("x2", tenths(x2)).set("y2", tenths(y2));
        self.marks.append(line.set("stroke", colour).set("stroke-width", width));
    }

    pub fn dot(&mut self, x: f64, y: f64, colour: &str) {
        self.marks.append(Circle::new().set("cx", tenths(x)).set("cy", tenths(y)).set("r", 1.6).set("fill", colour));
    }

    fn rectangle(&mut self, [left, top, right, bottom]: [f64; 4], colour: &str, opacity: f64) {
        let rectangle = Rectangle::new().set("x", tenths(left)).set("y", tenths(top));
        let rectangle = rectangle.set("width", tenths(right - left).max(1.0)).set("height", tenths(bottom - top));
        self.marks.append(rectangle.set("fill", colour).set("fill-opacity", opacity));
    }

    /// A box over some bases, if any is in the region. It is wide enough to be seen.
    pub fn bar(&mut self, (start, end): (u32, u32), (top, bottom): (f64, f64), colour: &str, opacity: f64) {
        if start <= self.view.end && end >= self.view.start && bottom > top {
            self.rectangle([self.x(start), top, self.x(end), bottom], colour, opacity);
        }
    }

    /// Adds a band with no scale, and returns its top.
    pub fn lane(&mut self, height: f64) -> f64 {
        self.height += height;
        self.height - height
    }

    /// Adds a band with a scale from 0 to `most`.
    pub fn panel(&mut self, title: &str, most: u32, height: f64) -> Panel {
        let top = self.lane(height + 14.0) + 14.0;
        let panel = Panel { top, bottom: self.height, most: most.into() };
        self.line([self.left, top, self.left, panel.bottom], INK, 1.0);
        for tick in (0..=most).step_by(tick_step(most, (height / 25.0) as u64)) {
            let y = panel.y(tick.into());
            self.line([self.left, y, RIGHT, y], MASKED, 0.6);
            self.line([self.left - 4.0, y, self.left, y], INK, 1.0);
            self.label(self.left - 7.0, y + 4.0, &tick.to_string(), "end");
        }
        let turn = format!("translate({} {}) rotate(-90)", self.left - 40.0, top + height / 2.0);
        self.marks.append(Self::text(0.0, 0.0, title, "middle").set("transform", turn));
        panel
    }

    /// Adds the genes of the region, each in the first lane where it and its name have room.
    pub fn genes(&mut self, genes: &[Gene]) {
        let (top, mut ends, mut omitted) = (self.height + 8.0, Vec::<f64>::new(), 0);
        for Gene { span, name } in crate::genes::within(genes, vec![self.view]) {
            let (left, right, half) = (self.x(span.start), self.x(span.end), LETTER * name.len() as f64 / 2.0);
            let middle = f64::midpoint(left, right).min(WIDTH - half).max(half);
            let lane = ends.iter().position(|&end| end + 6.0 < left.min(middle - half)).unwrap_or(ends.len());
            if lane == GENE_LANES {
                omitted += 1;
                continue;
            }
            ends.resize(ends.len().max(lane + 1), 0.0);
            ends[lane] = right.max(middle + half);
            let y = top + 22.0 * lane as f64;
            self.bar((span.start, span.end), (y, y + 5.0), GREY, 1.0);
            self.marks.append(Self::text(middle, y + 16.0, &name, "middle").set("font-style", "italic"));
            self.height = self.height.max(y + 20.0);
        }
        if omitted > 0 {
            let y = self.lane(14.0) + 11.0;
            self.label(RIGHT, y, &format!("and {} more genes", grouped(omitted)), "end");
        }
    }

    fn position_axis(&mut self, contig: &str) {
        let (y, step) = (self.lane(46.0) + 8.0, tick_step(self.view.length_bp(), 8));
        let (unit_bp, unit) =
            [(1_000_000, "Mb"), (1000, "kb")].into_iter().find(|unit| 10 * step >= unit.0).unwrap_or((1, "bp"));
        self.line([self.left, y, RIGHT, y], INK, 1.0);
        for tick in ((self.view.start as usize).next_multiple_of(step)..=self.view.end as usize).step_by(step) {
            let (x, whole) = (self.x(tick as u32), grouped(tick / unit_bp));
            let label = if step < unit_bp { format!("{whole}.{}", tick % unit_bp * 10 / unit_bp) } else { whole };
            self.line([x, y, x, y + 4.0], INK, 1.0);
            self.label(x, y + 16.0, &label, "middle");
        }
        let kind = if contig.parse::<u32>().is_ok() { "contig " } else { "" };
        self.label(
            f64::midpoint(self.left, RIGHT),
            y + 32.0,
            &format!("Position on {kind}{contig} ({unit})"),
            "middle",
        );
    }

    /// Ends the figure with its axis and its key, whose entries are a meaning, a colour and an opacity.
    pub fn write(mut self, sink: &mut impl Write, contig: &str, key: &[(&str, &str, f64)]) -> Result<()> {
        self.position_axis(contig);
        let (mut x, y) = (self.left, self.lane(22.0) + 4.0);
        for &(meaning, colour, opacity) in key {
            self.rectangle([x, y, x + 10.0, y + 10.0], colour, opacity);
            self.label(x + 14.0, y + 9.0, meaning, "start");
            x += 26.0 + 0.85 * LETTER * meaning.len() as f64;
        }
        let document = Document::new()
            .set("viewBox", (0.0, 0.0, WIDTH, self.height))
            .set("width", format!("{WIDTH_MM}mm"))
            .set("height", format!("{:.1}mm", WIDTH_MM * self.height / WIDTH))
            .set("font-family", "Helvetica, Arial, sans-serif")
            .set("font-size", 11)
            .set("fill", INK)
            .add(Rectangle::new().set("width", WIDTH).set("height", self.height).set("fill", "white"))
            .add(self.marks);
        Ok(writeln!(sink, "{document}")?)
    }
}

/// A region as people write it: 1-based and inclusive.
pub fn region_name(contig: &str, span: &Span) -> String {
    format!("{contig}:{}-{}", grouped(span.start as usize + 1), grouped(span.end as usize))
}
