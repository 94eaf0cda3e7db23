//! A quick map that keeps its keys in the order in which they came.

pub(crate) type OrderedMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
