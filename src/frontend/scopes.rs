//! What each name means at one point of the program. A lookup takes constant time, however deep the scopes.

use crate::ir::Map;

pub struct Scopes<'s, T> {
    /// Those of all open scopes, the outermost first.
    bindings: Vec<Binding<'s, T>>,
    /// Where each scope but the file's starts in `bindings`.
    starts: Vec<usize>,
    visible: Map<&'s str, usize>,
}

struct Binding<'s, T> {
    name: &'s str,
    meaning: T,
    hides: Option<usize>,
}

impl<'s, T> Scopes<'s, T> {
    pub fn new() -> Self {
        Scopes { bindings: Vec::new(), starts: Vec::new(), visible: Map::default() }
    }

    pub fn enter(&mut self) {
        self.starts.push(self.bindings.len());
    }

    /// Gives what the scope declared. A function's body takes up the scope of its parameters again.
    pub fn leave(&mut self) -> Vec<(&'s str, T)> {
        let start = self.starts.pop().expect("a scope was entered");
        for &Binding { name, hides, .. } in self.bindings[start..].iter().rev() {
            match hides {
                Some(outer) => self.visible.insert(name, outer),
                None => self.visible.remove(name),
            };
        }
        self.bindings.drain(start..).map(|binding| (binding.name, binding.meaning)).collect()
    }

    pub fn bind(&mut self, name: &'s str, meaning: T) {
        let hides = self.visible.insert(name, self.bindings.len());
        self.bindings.push(Binding { name, meaning, hides });
    }

    pub fn bind_all(&mut self, bindings: Vec<(&'s str, T)>) {
        bindings.into_iter().for_each(|(name, meaning)| self.bind(name, meaning));
    }

    pub fn find(&self, name: &str) -> Option<&T> {
        self.visible.get(name).map(|&index| &self.bindings[index].meaning)
    }

    pub fn find_in_innermost(&self, name: &str) -> Option<&T> {
        let start = self.starts.last().copied().unwrap_or(0);
        self.visible.get(name).filter(|&&index| index >= start).map(|&index| &self.bindings[index].meaning)
    }
}
