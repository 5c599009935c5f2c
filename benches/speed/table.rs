//! Times two sides in turn, and prints their medians and the ratio.

use std::time::Duration;

#[derive(Default)]
pub struct Table {
    /// For each kind of work, each side's time in each round.
    rows: Vec<(&'static str, [Vec<Duration>; 2])>,
}

impl Table {
    /// One round of a row. `work` is given each side's index, and gives its time.
    pub fn time(&mut self, row: &'static str, mut work: impl FnMut(usize) -> Duration) {
        if self.rows.iter().all(|(name, _)| *name != row) {
            self.rows.push((row, Default::default()));
        }
        let (_, times) = self.rows.iter_mut().find(|(name, _)| *name == row).unwrap();
        // Whoever goes second inherits the other's unwritten pages, so they take turns at it.
        let first = times[0].len() % 2;
        for side in [first, 1 - first] {
            times[side].push(work(side));
        }
    }

    /// The ratio is the first side's median over the second's.
    pub fn print(self, [first, second]: [&str; 2]) {
        println!("{:30}{first:>18}{second:>18}{:>8}", "median ms", "ratio");
        for (row, times) in self.rows {
            let [first, second] = times.map(median_ms);
            println!("{row:30}{first:18.2}{second:18.2}{:8.2}", first / second);
        }
    }
}

pub fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64() * 1000.0
}
