//! The tables and the chart of the book's performance page.

use crate::measure::Row;
use plotters::prelude::*;
use std::fmt::Write;
use std::path::Path;

const CHARTED: [&str; 4] = ["npc", "deep", "wide", "npc x 100000"];

/// The names of the workloads of trees from files start so. They have a table of their own.
pub const OF_FILES: &str = "load";

pub fn write(rows: Vec<Row>) {
    let pages = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../book/src/performance");
    let (of_files, compiled): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| row.workload.starts_with(OF_FILES));
    std::fs::write(pages.join("loaded.txt"), loaded_table(&of_files)).expect("the book is writable");
    if !compiled.is_empty() {
        std::fs::write(pages.join("times.txt"), table(&compiled)).expect("the book is writable");
        chart(&pages.join("chart.svg"), &compiled).expect("the book is writable");
    }
}

/// Each time in nanoseconds. A peer's is also given as a multiple of the loaded tree's.
fn loaded_table(rows: &[Row]) -> String {
    const COLUMNS: [&str; 5] = ["loaded", "compiled", "bhv", "bonsai-bt", "behavior-tree-lite"];
    let mut table = format!("| ns per tick | {} |\n|---|{}\n", COLUMNS.join(" | "), "--:|".repeat(COLUMNS.len()));
    for workload in rows.chunk_by(|ours, theirs| ours.workload == theirs.workload) {
        let Some(name) = workload[0].workload.strip_prefix("loaded, ") else { continue };
        let cell = |column| match workload.iter().find(|row| row.contender == column) {
            None => String::new(),
            Some(row) if COLUMNS[..2].contains(&column) => format!("{:.1}", row.nanos),
            Some(row) => format!("{:.0} (**{:.2$}** ×)", row.nanos, row.ratio, if row.ratio < 1.0 { 2 } else { 1 }),
        };
        writeln!(table, "| {name} | {} |", COLUMNS.map(cell).join(" | ")).expect("a string takes any text");
    }
    table
}

/// One line for each workload: its baseline's time, and the others' as ratios to that.
fn table(rows: &[Row]) -> String {
    let mut table =
        "| workload | baseline, ns per tick | the others, as a multiple of that |\n|---|---|---|\n".to_owned();
    for workload in rows.chunk_by(|ours, theirs| ours.workload == theirs.workload) {
        let cell = |row: &Row| {
            let allocations = (row.allocations >= 0.005).then(|| format!(" ({:.2} allocations)", row.allocations));
            format!("{} **{:.2$}**", row.contender, row.ratio, if row.ratio < 10.0 { 2 } else { 0 })
                + &allocations.unwrap_or_default()
        };
        let (Row { workload: name, contender, nanos, .. }, others) = (&workload[0], workload[1..].iter().map(cell));
        writeln!(table, "| {name} | {contender} {nanos:.1} | {} |", others.collect::<Vec<_>>().join(" · "))
            .expect("a string takes any text");
    }
    table
}

fn chart(path: &Path, rows: &[Row]) -> Result<(), Box<dyn std::error::Error>> {
    let canvas = SVGBackend::new(path, (760, 560)).into_drawing_area();
    canvas.fill(&WHITE)?;
    for (name, area) in CHARTED.into_iter().zip(canvas.split_evenly((CHARTED.len(), 1))) {
        let is_shown = |row: &&Row| row.workload == name && !["dyn Tree", "run_blocking"].contains(&row.contender);
        let bars: Vec<_> = rows.iter().filter(is_shown).rev().collect();
        let mut panel = ChartBuilder::on(&area)
            .caption(format!("{name}: ns per tick, on a log scale"), ("sans-serif", 17))
            .margin(4)
            .x_label_area_size(18)
            .y_label_area_size(100)
            .build_cartesian_2d((1.0..9000.0).log_scale(), (0..bars.len() - 1).into_segmented())?;
        let label = |bar: &SegmentValue<usize>| {
            if let SegmentValue::CenterOf(bar) = bar { bars[*bar].contender.to_owned() } else { String::new() }
        };
        let mut mesh = panel.configure_mesh();
        mesh.disable_mesh()
            .label_style(("sans-serif", 15))
            .y_label_formatter(&label)
            .x_label_formatter(&|nanos| format!("{nanos}"))
            .draw()?;
        for (bar, row) in bars.iter().enumerate() {
            let colour =
                if row.contender.starts_with("tick") { RGBColor(0x1f, 0x6f, 0xd0) } else { RGBColor(0xa8, 0xae, 0xb6) };
            let mut shape = Rectangle::new(
                [(1.0, SegmentValue::Exact(bar)), (row.nanos, SegmentValue::Exact(bar + 1))],
                colour.filled(),
            );
            shape.set_margin(2, 2, 0, 0);
            let figure = Text::new(format!("{:.1}", row.nanos), (5, -6), ("sans-serif", 15));
            panel.plotting_area().draw(&shape)?;
            panel.plotting_area().draw(&(EmptyElement::at((row.nanos, SegmentValue::CenterOf(bar))) + figure))?;
        }
    }
    Ok(canvas.present()?)
}
