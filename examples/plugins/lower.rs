//! Three passes for the back end: two on the selection DAG, and one on ARM code with its registers.
//!
//!     rustc -g --edition 2024 --crate-type cdylib lower.rs -o lower.so
//!     phiscope prog.c --load-pass-plugin lower.so

mod phiscope;

use phiscope::{Pass, Phi, Place, Value};

phiscope::plugin!(|phi| {
    phi.add_pass::<WideMultiply>("wide-multiply", "dag local", "Multiply two words into 64 bits with one node");
    phi.add_pass::<StoreWords>("store-words", "dag local", "Store a constant double as two words");
    phi.add_pass::<DoubleByAdd>("double-by-add", "machine local", "Turn a shift left by 1 into a sum");
    phi.run_at("wide-multiply", "pre-legalize");
    phi.run_at("store-words", "pre-legalize");
    phi.run_at("double-by-add", "post-regalloc");
});

/// A node with two results.
struct WideMultiply;

impl Pass for WideMultiply {
    fn run(phi: &Phi, function: Value) {
        let word_in = |wide| phi.is(wide, "sext").then(|| phi.operand(wide, 0)).filter(|&it| phi.ty(it) == "i32");
        for node in phi.walk(function, "instructions").filter(|&it| phi.is(it, "mul") && phi.ty(it) == "i64") {
            let [Some(left), Some(right)] = [0, 1].map(|index| word_in(phi.operand(node, index))) else { continue };
            phi.rewrite(node, "{} and {} are words, so one multiplication gives both halves", &[left, right]);
            let low = phi.create(Place::Before(node), "%halves = dag.smul", None, &[left, right]);
            phi.replace(node, phi.create(Place::Before(node), "dag.pair", Some("i64"), &[low, phi.result(low, 1)]));
        }
    }
}

/// Chains: the first store waits for what the old one did, and whatever waited for that waits for the second.
struct StoreWords;

impl Pass for StoreWords {
    fn run(phi: &Phi, function: Value) {
        for store in phi.walk(function, "instructions").filter(|&it| phi.is(it, "store") && !phi.is(it, "volatile")) {
            let operands: Vec<Value> = phi.walk(store, "operands").collect();
            let (value, address, chains) = (operands[0], operands[1], &operands[2..]);
            if !phi.is(value, "real") || phi.ty(value) != "double" {
                continue;
            }
            let bits = phi.real_value(value).to_bits().cast_signed();
            let (low, high, here) = (phi.integer("i32", bits), phi.integer("i32", bits >> 32), Place::Before(store));
            phi.rewrite(store, "{} is the words {} and {}, which need no float register", &[value, low, high]);
            let first = phi.create(here, "store", None, &[&[low, address], chains].concat());
            let above = phi.create(here, "%high = add", None, &[address, phi.integer("i32", 4)]);
            phi.replace(store, phi.create(here, "store", None, &[high, above, phi.chain(first)]));
        }
    }
}

/// After `regalloc` an instruction reads and writes variables, each of which has a register.
struct DoubleByAdd;

impl Pass for DoubleByAdd {
    fn run(phi: &Phi, function: Value) {
        for shift in phi.walk(function, "instructions").filter(|&it| phi.is(it, "LSL")) {
            let [source, count, target] = [0, 1, 2].map(|index| phi.operand(shift, index));
            if count == phi.integer("i32", 1) {
                let reason =
                    format!("{{}} is in {}, and twice that is its sum with itself", phi.get(source, "register"));
                phi.rewrite(shift, &reason, &[source]);
                let operands = [source, source, phi.with_role(target, "write")];
                phi.replace(shift, phi.create(Place::Before(shift), "ADD", None, &operands));
            }
        }
    }
}
