//! Finds the module that a path leads into.

use super::parse::{Modules, Segments};

/// Imports that lead to imports are followed this far. The bound ends loops such as `use clip::clip`.
const MAX_HOPS: usize = 8;

/// Resolves paths on behalf of one module.
pub struct Resolver<'a> {
    pub modules: &'a Modules,
    pub user: &'a [String],
}

enum Target {
    Module(Segments),
    /// Something other than a module, in this module.
    ItemOf(Segments),
}

impl Resolver<'_> {
    /// The module that `path` names or leads into, unless that is in another crate or a local name.
    ///
    /// What the user's ancestors import or re-export is followed to where it comes from. A re-export
    /// by any other module is a use of that module.
    pub fn module_of(&self, path: &[String]) -> Option<Segments> {
        match self.path(self.user, path, MAX_HOPS)? {
            Target::Module(module) | Target::ItemOf(module) => Some(module),
        }
    }

    fn path(&self, scope: &[String], path: &[String], hops: usize) -> Option<Target> {
        let mut module = scope.to_vec();
        for segment in path {
            match self.name(&module, segment, hops)? {
                Target::Module(inner) => module = inner,
                item @ Target::ItemOf(_) => return Some(item),
            }
        }
        Some(Target::Module(module))
    }

    fn name(&self, scope: &[String], name: &str, hops: usize) -> Option<Target> {
        let child = [scope, &[name.to_owned()]].concat();
        match name {
            "crate" => Some(Target::Module(Segments::new())),
            "self" => Some(Target::Module(scope.to_vec())),
            "super" => Some(Target::Module(scope.split_last()?.1.to_vec())),
            _ if self.modules.contains_key(&child) => Some(Target::Module(child)),
            _ if self.modules[scope].items.contains(name) => Some(Target::ItemOf(scope.to_vec())),
            _ if self.user.starts_with(scope) => self.imported(scope, name, hops.checked_sub(1)?),
            _ => Some(Target::ItemOf(scope.to_vec())),
        }
    }

    fn imported(&self, scope: &[String], name: &str, hops: usize) -> Option<Target> {
        let module = &self.modules[scope];
        if let Some(path) = module.imports.get(name) {
            return self.path(scope, path, hops);
        }
        for glob in &module.globs {
            if let Some(Target::Module(source)) = self.path(scope, glob, hops)
                && self.may_offer(&source, name)
            {
                return self.name(&source, name, hops);
            }
        }
        None
    }

    fn may_offer(&self, source: &[String], name: &str) -> bool {
        let module = &self.modules[source];
        module.items.contains(name)
            || module.imports.contains_key(name)
            || self.modules.contains_key(&[source, &[name.to_owned()]].concat())
            || (self.user.starts_with(source) && !module.globs.is_empty())
    }
}
