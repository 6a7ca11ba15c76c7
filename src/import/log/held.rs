//! The passes that have begun, and whose result is yet to be shown.

use std::collections::BTreeMap;

use super::banner::Banner;
use super::place::Place;
use crate::import::Unit;
use crate::ir::Map;

pub struct Held {
    pub banner: Banner,
    pub place: Place,
}

#[derive(Default)]
pub struct HeldPasses {
    /// By their order.
    held: BTreeMap<u64, Held>,
    count: u64,
    /// The held pass of each function, and that of the module.
    holders: Map<String, u64>,
    module_holder: Option<u64>,
}

impl HeldPasses {
    pub fn hold(&mut self, banner: Banner, place: &Place) {
        self.count += 1;
        self.holders.extend(banner.functions.iter().map(|name| (name.clone(), self.count)));
        if banner.unit == Some(Unit::Module) {
            self.module_holder = Some(self.count);
        }
        self.held.insert(self.count, Held { banner, place: place.clone() });
    }

    /// The pass that began last, if it is still held.
    pub fn latest(&self) -> Option<&Banner> {
        self.held.get(&self.count).map(|it| &it.banner)
    }

    /// Says whether the pass that began last was `pass`, and lets it go if so.
    pub fn end(&mut self, pass: &str) -> bool {
        self.latest().is_some_and(|banner| banner.pass == pass) && self.held.remove(&self.count).is_some()
    }

    /// The held passes whose work on `functions`, or on all IR, a dump of those would show, in their order.
    pub fn let_go_of(&mut self, functions: &[String], is_module: bool) -> Vec<Held> {
        if self.held.is_empty() {
            return Vec::new();
        }
        let mut numbers: Vec<u64> = functions.iter().filter_map(|name| self.holders.remove(name)).collect();
        numbers.extend(self.module_holder.take());
        if is_module {
            let is_of_ir =
                |number: &u64| self.held.get(number).is_some_and(|it| it.banner.unit != Some(Unit::MachineFunction));
            numbers.extend(std::mem::take(&mut self.holders).into_values().filter(is_of_ir));
        }
        numbers.sort_unstable();
        numbers.into_iter().filter_map(|number| self.held.remove(&number)).collect()
    }

    /// Lets go of them all, in their order.
    pub fn drain(&mut self) -> impl Iterator<Item = Held> + use<> {
        std::mem::take(&mut self.held).into_values()
    }
}
