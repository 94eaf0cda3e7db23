//! Splits text into sections with titles and facts.
