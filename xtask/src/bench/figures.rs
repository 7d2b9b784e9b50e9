//! Taking measurements, and summing them up.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::Value;

pub(super) fn timed(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed())
}

/// The processor time of the child processes that some work waits for. Only Linux tells.
pub(super) fn processor_time(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let so_far = || -> Result<Duration> {
        let stat = std::fs::read_to_string("/proc/self/stat").context("this needs Linux")?;
        // After the name come 13 other fields, and then the children's time in hundredths of a second.
        let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
        let hundredths = fields.skip(13).take(2).map(str::parse::<u64>).sum::<Result<u64, _>>()?;
        Ok(Duration::from_millis(10 * hundredths))
    };
    let before = so_far()?;
    work()?;
    Ok(so_far()? - before)
}

pub(super) fn median<T: PartialOrd>(mut figures: Vec<T>) -> T {
    figures.sort_by(|a, b| a.partial_cmp(b).expect("they are numbers"));
    figures.swap_remove(figures.len() / 2)
}

pub(super) fn quartiles(mut figures: Vec<f64>) -> [f64; 3] {
    figures.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarters| figures[figures.len() * quarters / 4])
}

/// For each round, how many times its peer's time was taken.
pub(super) fn ratios(times: &[Duration], peers: &[Duration]) -> Vec<f64> {
    times.iter().zip(peers).map(|(time, peer)| time.div_duration_f64(*peer)).collect()
}

/// The median of the rounds' ratios, with the least and the greatest.
pub(super) fn spread(times: &[Duration], peers: &[Duration]) -> String {
    let mut ratios = ratios(times, peers);
    ratios.sort_by(f64::total_cmp);
    let [middle, least, most] = [ratios.len() / 2, 0, ratios.len() - 1].map(|at| ratios[at]);
    format!("{middle:.2} ({least:.2} to {most:.2})")
}

/// One member of what `runs run` printed. Parsing the whole state would take longer than the ticks.
pub(super) fn reported(report: &str, key: &str) -> Result<Value> {
    let (_, rest) = report.rsplit_once(&format!("\"{key}\":")).context("the report lacks it")?;
    Ok(serde_json::Deserializer::from_str(rest).into_iter().next().context("it is cut short")??)
}

/// A figure of a running process in megabytes, such as `VmRSS`. Only Linux tells.
pub(super) fn memory(process: u32, figure: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find(|line| line.starts_with(figure))?;
    Some(line.split_whitespace().nth(1)?.parse::<u64>().ok()? / 1024)
}

pub(super) fn megabytes(figure: Option<u64>) -> String {
    figure.map_or("unknown".to_owned(), |figure| format!("{figure} MB"))
}
