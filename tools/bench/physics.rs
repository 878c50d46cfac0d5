use super::Benchmark;

pub const BENCHMARKS: &[Benchmark] = &[];
