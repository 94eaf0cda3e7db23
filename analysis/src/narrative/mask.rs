//! Keeps secrets out of the recorded calls.

use super::environment::Environment;

/// Hides secrets: by the name they go under, by their shape, and by their known values.
pub struct Mask(foldout_base::mask::Mask);

impl Mask {
    /// Learns the values of those variables and `settings`, such as headers, whose names mark them as secrets.
    pub fn new<'a>(environment: &'a Environment, settings: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        Self(foldout_base::mask::Mask::new(environment.variables().chain(settings)))
    }

    /// Masks JSON text, or any text if it does not parse.
    pub fn json(&self, text: &str) -> String {
        self.0.json(text)
    }

    /// Masks any text.
    pub fn text(&self, text: &str) -> String {
        self.0.text(text)
    }
}
