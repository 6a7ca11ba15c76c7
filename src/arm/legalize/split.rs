//! Splitting: an `i64` lives in a low word and a high word, the low one first in memory.

use super::Method;
use super::builder::Builder;
use crate::ir::{Detail, Flags, Graph, IntPredicate, Intrinsic, NewNode, NodeId, Op, Type, Value};

pub fn method(graph: &Graph, node: NodeId) -> Option<Method> {
    use Op::*;
    Some(match graph.op(node) {
        And | Or | Xor => ("works on each word alone", bitwise),
        Add if (0..2).any(|side| lone_product(graph, node, side).is_some()) => {
            ("becomes part of the multiplication that it adds", accumulate)
        }
        Add => ("adds the low words, then the high words and the carry", add),
        Sub => ("subtracts the low words, then the high words and the borrow", subtract),
        Mul if graph.inputs(node).all(|it| is_sign_extended(graph, it)) => {
            ("multiplies two signed words in full", multiply_signed)
        }
        Mul => ("multiplies the low words in full, and adds the cross products to the high word", multiply),
        Shl | LShr | AShr => ("shifts each word, and moves the bits that leave one into the other", shift),
        ICmp => ("is decided by the high words, or by the low ones if those are equal", compare),
        Select => ("selects each word", select),
        Phi => ("becomes a phi for each word", phi),
        Load => ("loads the low word, then the bytes above it", load),
        Store => ("stores the low word, then the bytes above it", store),
        ZExt | PtrToInt => ("has a high word of zeros", extend),
        SExt => ("has a high word that is all copies of the sign", extend),
        Trunc | IntToPtr => ("needs only the low word", truncate),
        Bitcast => ("is the same two words", bitcast),
        DagSplit => ("gives the words that its operand is made of", split),
        DagIntrinsic => ("works on each word, and joins the two results", bits),
        _ => return None,
    })
}

fn operands(b: &mut Builder) -> [[Value; 2]; 2] {
    [b.words(b.args[0]), b.words(b.args[1])]
}

fn give(b: &mut Builder, words: [Value; 2]) {
    let pair = b.pair(b.result, words);
    b.replace(&[pair]);
}

fn bitwise(b: &mut Builder) {
    let [x, y] = operands(b);
    let words = [0, 1].map(|word| b.binary(b.root_op(), x[word], y[word]));
    give(b, words);
}

/// A sum has carried exactly if it is less than what went into it. isel finds `adc` in this.
fn add(b: &mut Builder) {
    let [[x_low, x_high], [y_low, y_high]] = operands(b);
    let low = b.binary(Op::Add, x_low, y_low);
    let carry = b.compare(IntPredicate::Ult, low, if x_low.constant().is_some() { y_low } else { x_low });
    let high = b.binary(Op::Add, x_high, y_high);
    let high = b.binary(Op::Add, high, carry);
    give(b, [low, high]);
}

fn subtract(b: &mut Builder) {
    let [[x_low, x_high], [y_low, y_high]] = operands(b);
    let low = b.binary(Op::Sub, x_low, y_low);
    let borrow = b.compare(IntPredicate::Ult, x_low, y_low);
    let high = b.binary(Op::Sub, x_high, y_high);
    let high = b.binary(Op::Sub, high, borrow);
    give(b, [low, high]);
}

/// The product of two words that is the whole of one operand of `sum`, and that nothing else needs.
fn lone_product(graph: &Graph, sum: NodeId, side: usize) -> Option<NodeId> {
    let glue = graph.made_by(graph.input(sum, side), Op::DagPair).filter(|&glue| graph.has_one_use(glue))?;
    let low = graph.input(glue, 0);
    let product = graph.made_by(low, Op::DagWideMul).or(graph.made_by(low, Op::DagSignedWideMul))?;
    let is_lone = graph.uses(product).all(|it| it.user == glue) && graph.parent(product) == graph.parent(sum);
    (is_lone && graph.operand_count(product) == 2 && graph.input(glue, 1) == Value::result(product, 1))
        .then_some(product)
}

fn accumulate(b: &mut Builder) {
    let (side, product) = (0..2).find_map(|side| Some((side, lone_product(b, b.root, side)?))).expect("one side is");
    let new = NewNode::new(b.op(product), b.two_words).operands(b.words(b.args[1 - side]));
    let sum = b.create(new.operands(b.inputs(product)).named_after(b.root));
    give(b, [0, 1].map(|word| Value::result(sum, word)));
}

/// Whether the high word of `value` is all copies of the low word's sign.
fn is_sign_extended(graph: &Graph, value: Value) -> bool {
    let Some(glue) = graph.made_by(value, Op::DagPair) else {
        return value.signed().is_some_and(|constant| i32::try_from(constant).is_ok());
    };
    let signs = graph.made_by(graph.input(glue, 1), Op::AShr);
    signs.is_some_and(|signs| graph.inputs(signs).eq([graph.input(glue, 0), Value::i32(31)]))
}

fn multiply_signed(b: &mut Builder) {
    let [[x, _], [y, _]] = operands(b);
    let product = b.create(NewNode::binary(Op::DagSignedWideMul, b.two_words, x, y).named_after(b.root));
    give(b, [0, 1].map(|word| Value::result(product, word)));
}

fn multiply(b: &mut Builder) {
    let [[x_low, x_high], [y_low, y_high]] = operands(b);
    let product = b.create(NewNode::binary(Op::DagWideMul, b.two_words, x_low, y_low).named_after(b.root));
    let mut high = Value::result(product, 1);
    for (left, right) in [(x_low, y_high), (x_high, y_low)] {
        let cross = b.binary(Op::Mul, left, right);
        high = b.binary(Op::Add, high, cross);
    }
    give(b, [product.into(), high]);
}

/// Bits leave the `from` word and enter the `into` word.
fn shift(b: &mut Builder) {
    let (op, [[low, high], [amount, _]]) = (b.root_op(), operands(b));
    let (from, into, along, against) =
        if op == Op::Shl { (low, high, Op::Shl, Op::LShr) } else { (high, low, Op::LShr, Op::Shl) };
    let near = |b: &mut Builder| {
        let rest = b.binary(Op::Sub, Value::i32(32), amount);
        let (kept, entered) = (b.binary(along, into, amount), b.binary(against, from, rest));
        b.binary(Op::Or, kept, entered)
    };
    let beyond = b.with_constant(Op::Sub, amount, 32);
    let new_into = match amount.unsigned() {
        Some(..32) => near(b),
        Some(_) => b.binary(op, from, beyond),
        None => {
            let (near, far) = (near(b), b.binary(op, from, beyond));
            if op == Op::AShr {
                let is_near = b.compare_with(IntPredicate::Slt, beyond, 0);
                b.select(is_near, near, far)
            } else {
                // ARM's logical shifts give 0 for an amount that is negative or over 31, so no test is needed.
                b.binary(Op::Or, near, far)
            }
        }
    };
    let new_from = match amount.unsigned() {
        Some(32..) if op == Op::AShr => b.with_constant(op, from, 31),
        Some(32..) => Value::i32(0),
        _ => b.binary(op, from, amount),
    };
    give(b, if op == Op::Shl { [new_from, new_into] } else { [new_into, new_from] });
}

fn compare(b: &mut Builder) {
    use IntPredicate::*;
    let Detail::IntCompare(predicate) = b.detail(b.root) else { unreachable!("a compare has a predicate") };
    let [[x_low, x_high], [y_low, y_high]] = operands(b);
    let holds = match (predicate, y_low.signed()) {
        (Eq | Ne, _) => {
            let (low, high) = (b.binary(Op::Xor, x_low, y_low), b.binary(Op::Xor, x_high, y_high));
            let difference = b.binary(Op::Or, low, high);
            b.compare_with(predicate, difference, 0)
        }
        // No low word is below 0, or above all ones.
        (Slt | Sge | Ult | Uge, Some(0)) | (Sgt | Sle | Ugt | Ule, Some(-1)) => b.compare(predicate, x_high, y_high),
        _ => {
            // The sign is in the high word, so the low words compare as unsigned.
            let unsigned = match predicate {
                Slt => Ult,
                Sle => Ule,
                Sgt => Ugt,
                Sge => Uge,
                _ => predicate,
            };
            let (by_low, by_high) = (b.compare(unsigned, x_low, y_low), b.compare(predicate, x_high, y_high));
            let is_tie = b.compare(Eq, x_high, y_high);
            b.select(is_tie, by_low, by_high)
        }
    };
    let result = b.narrowed(holds, b.result, Flags::NUW);
    b.replace(&[result]);
}

fn select(b: &mut Builder) {
    let (if_true, if_false) = (b.words(b.args[1]), b.words(b.args[2]));
    let condition = b.cast(Op::ZExt, b.args[0], Type::I32);
    let words = [0, 1].map(|word| b.select(condition, if_true[word], if_false[word]));
    give(b, words);
}

fn phi(b: &mut Builder) {
    let words = b.phis(Type::I32, 2, |b, input| b.words(input).to_vec());
    give(b, [words[0], words[1]]);
}

/// What of the high word is in memory: less than all of it, for an integer that was promoted.
fn high_in_memory(b: &Builder) -> Type {
    b.detail_type(b.root).and_then(Type::int_bits).map_or(Type::I32, |bits| Type::int(bits - 32))
}

pub fn load(b: &mut Builder) {
    let words = [b.load(Type::I32, Type::I32, 0), b.load(Type::I32, high_in_memory(b), 4)];
    give(b, words);
}

pub fn store(b: &mut Builder) {
    let [low, high] = b.words(b.args[0]);
    b.store(low, Type::I32, 0);
    b.store(high, high_in_memory(b), 4);
    b.replace(&[]);
}

fn extend(b: &mut Builder) {
    let low = b.cast(b.root_op(), b.args[0], Type::I32);
    let high = if b.root_op() == Op::SExt { b.with_constant(Op::AShr, low, 31) } else { Value::i32(0) };
    give(b, [low, high]);
}

fn truncate(b: &mut Builder) {
    let [low, _] = b.words(b.args[0]);
    let result = b.cast(b.root_op(), low, b.result);
    b.replace(&[result]);
}

fn bitcast(b: &mut Builder) {
    let words = b.words(b.args[0]);
    give(b, words);
}

fn split(b: &mut Builder) {
    let words = b.words(b.args[0]);
    b.replace(&words);
}

/// The intrinsics that count or rearrange bits.
fn bits(b: &mut Builder) {
    use Intrinsic::*;
    let (intrinsic, [low, high]) = (b.root_intrinsic().expect("an intrinsic"), b.words(b.args[0]));
    let (first, second) = if intrinsic == CountTrailingZeros { (low, high) } else { (high, low) };
    let (of_first, of_second) = (b.unary(intrinsic, first), b.unary(intrinsic, second));
    let words = match intrinsic {
        SwapBytes | ReverseBits => [of_first, of_second],
        CountOnes => [b.binary(Op::Add, of_first, of_second), Value::i32(0)],
        _ => {
            let (runs_on, total) =
                (b.compare_with(IntPredicate::Eq, first, 0), b.with_constant(Op::Add, of_second, 32));
            [b.select(runs_on, total, of_first), Value::i32(0)]
        }
    };
    give(b, words);
}
