//! The particle filter (Börschinger and Johnson 2011, 2012).

mod audit;
mod filter;
mod graph;
mod states;

pub use filter::ParticleFilter;
