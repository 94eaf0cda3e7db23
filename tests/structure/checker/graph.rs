//! The uses between sibling modules, at every depth.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use super::parse::{self, Segments};
use super::resolve::Resolver;

/// Top-level modules, lowest first. A module may use those of its own layer and below. One that is not
/// listed is in the lowest.
pub type Layers = [&'static [&'static str]];

pub struct Graph {
    /// For each module, the siblings that it uses, each with the first place where it does.
    uses: BTreeMap<Segments, BTreeMap<Segments, String>>,
}

impl Graph {
    /// The graph of the library in the directory `source`.
    pub fn of_crate(source: &Path) -> Self {
        let modules = parse::modules(source);
        let mut graph = Self { uses: modules.keys().map(|name| (name.clone(), BTreeMap::new())).collect() };
        for (user, module) in &modules {
            let resolver = Resolver { modules: &modules, user };
            for (path, line) in &module.mentions {
                if let Some(used) = resolver.module_of(path) {
                    graph.add(user, &used, format!("{}:{line} ({})", module.file.display(), path.join("::")));
                }
            }
        }
        graph
    }

    /// Records a use between the two siblings that hold `user` and `used`, unless one holds the other.
    fn add(&mut self, user: &[String], used: &[String], place: String) {
        let Some(depth) = user.iter().zip(used).position(|(ours, theirs)| ours != theirs) else { return };
        let siblings = self.uses.get_mut(&user[..=depth]).unwrap();
        siblings.entry(used[..=depth].to_vec()).or_insert(place);
    }

    /// Each use of a higher layer by a lower one.
    pub fn upward_uses(&self, layers: &Layers) -> Vec<String> {
        let mut faults = Vec::new();
        for (user, siblings) in self.uses.iter().filter(|(user, _)| user.len() == 1) {
            for used in siblings.keys().filter(|used| layer_of(used, layers) > layer_of(user, layers)) {
                faults.push(format!("a higher layer: {}", self.describe(user, used)));
            }
        }
        faults
    }

    /// A shortest circle through each module that is on one.
    pub fn circles(&self) -> Vec<String> {
        let mut reported = BTreeSet::new();
        let mut faults = Vec::new();
        for start in self.uses.keys() {
            if reported.contains(start) {
                continue;
            }
            let Some(circle) = self.shortest_circle(start) else { continue };
            let steps: Vec<String> = circle.windows(2).map(|pair| self.describe(pair[0], pair[1])).collect();
            faults.push(format!("a circle:\n  {}", steps.join("\n  ")));
            reported.extend(circle);
        }
        faults
    }

    /// The modules on a shortest way from `start` back to it, with `start` at both ends.
    fn shortest_circle<'g>(&'g self, start: &'g Segments) -> Option<Vec<&'g Segments>> {
        let mut seen = BTreeSet::new();
        let mut routes = VecDeque::from([vec![start]]);
        while let Some(route) = routes.pop_front() {
            for next in self.uses[*route.last()?].keys() {
                let longer = [&route[..], &[next]].concat();
                if next == start {
                    return Some(longer);
                }
                if seen.insert(next) {
                    routes.push_back(longer);
                }
            }
        }
        None
    }

    fn describe(&self, user: &Segments, used: &Segments) -> String {
        format!("{} uses {} at {}", user.join("::"), used.join("::"), self.uses[user][used])
    }
}

fn layer_of(module: &[String], layers: &Layers) -> usize {
    layers.iter().position(|layer| layer.contains(&module[0].as_str())).unwrap_or(0)
}
