//! Why a step does not fit a program, in words for the student whose page is skipped.

use super::Locale;
use super::questions::Subject;
use crate::ir::{NodeId, print};

/// In English and in Chinese. The holes are for the function, and for the step's arguments.
#[derive(Clone, Copy)]
pub struct Misfit(&'static str, &'static str);

impl Misfit {
    pub fn words(self, it: &Subject, locale: Locale) -> String {
        let name = |node: Option<NodeId>| node.map(|node| format!("`{}`", print::value(it.graph(), node)));
        let instruction = match it.opcode {
            Some(op) => locale.pick(format!("`{}`", op.name()), format!(" `{}` 指令", op.name())),
            None => locale.pick("instruction", "指令").to_owned(),
        };
        let holes = [
            ("{instruction}", Some(instruction)),
            ("{pass}", it.run.map(|run| format!("`{}`", it.debugger.record().name_of(run)))),
            ("{function}", name(Some(it.function))),
            ("{value}", name(it.value)),
            ("{block}", name(it.block.map(|block| it.cfg.blocks[block]))),
        ];
        let fill = |text: String, (hole, words): (&str, Option<String>)| text.replace(hole, &words.unwrap_or_default());
        holes.into_iter().fold(locale.pick(self.0, self.1).to_owned(), fill)
    }
}

#[rustfmt::skip]
impl Misfit {
    pub const NO_ANSWER: Misfit = Misfit("the question has no answer for {function}", "这道题对 {function} 没有答案");
    pub const TOO_LARGE: Misfit = Misfit("{function} is too large for this question", "{function} 太大，不适合这道题");
    pub const NO_BLOCK: Misfit = Misfit("{function} has no blocks", "{function} 没有基本块");
    pub const NO_FORK: Misfit = Misfit("no block of {function} has several successors", "{function} 中没有具有多个后继的基本块");
    pub const NO_JOIN: Misfit = Misfit("no block of {function} has several predecessors", "{function} 中没有具有多个前驱的基本块");
    pub const NO_FRONTIER: Misfit = Misfit(
        "no block of {function} has another in its dominance frontier",
        "{function} 中没有哪个基本块的支配边界含有别的基本块");
    pub const IN_NO_BLOCK: Misfit = Misfit("{value} belongs to no block", "{value} 不属于任何基本块");
    pub const NO_PREDECESSOR: Misfit = Misfit("{block} has no predecessor", "{block} 没有前驱");
    pub const NO_INSTRUCTION: Misfit = Misfit("{function} has no named {instruction}", "{function} 中没有带名字的{instruction}");
    pub const NO_BINARY: Misfit = Misfit(
        "no instruction of {function} makes a value from two others",
        "{function} 中没有由两个值算出结果的指令");
    pub const NO_VALUE: Misfit = Misfit("{function} has no named value", "{function} 中没有带名字的值");
    pub const NO_PHI: Misfit = Misfit("no slot of {function} needs a phi", "{function} 的栈槽都不需要 phi");
    pub const NOTHING_PRUNED: Misfit = Misfit(
        "no slot of {function} gets a phi in just a part of its iterated frontier",
        "{function} 中没有只在迭代支配边界的一部分得到 phi 的栈槽");
    pub const NOTHING_ERASED: Misfit = Misfit(
        "{pass} erases no named {instruction} of {function}",
        "{pass} 不会删除 {function} 中任何带名字的{instruction}");
    pub const NOTHING_MADE: Misfit = Misfit(
        "{function} has no named {instruction} that {pass} has made",
        "{function} 中没有 {pass} 创建的带名字的{instruction}");
    pub const NO_LOST_COPY: Misfit = Misfit(
        "under {pass}, no phi of {function} has the lost copy problem",
        "用 {pass} 时，{function} 的 phi 都没有丢失复制问题");
    pub const NO_SWAP: Misfit = Misfit(
        "under {pass}, no phi of {function} has the swap problem",
        "用 {pass} 时，{function} 的 phi 都没有交换问题");
    pub const NO_ARGUMENT: Misfit = Misfit(
        "{function} copies no argument from a register",
        "{function} 没有从寄存器复制任何参数");
    pub const NOT_INCOMING: Misfit = Misfit("{value} is no phi with an input from {block}", "{value} 不是有来自 {block} 的输入的 phi");
    pub const NOT_PROMOTED: Misfit = Misfit("{value} is no slot that mem2reg promotes", "{value} 不是会被 mem2reg 提升的栈槽");
    pub const PASS_IS_OVER: Misfit = Misfit("{pass} has run already", "{pass} 已经运行过了");
    pub const NOT_REPLACED: Misfit = Misfit("{pass} puts no new instructions in the place of {value}", "{pass} 不会用新的指令取代 {value}");
    pub const NO_INTERFERENCE: Misfit = Misfit(
        "{function} is too large for this question, or is a DAG, which has no order yet",
        "{function} 太大，不适合这道题，或者还是没有顺序的 DAG");
    pub const NO_CLASS: Misfit = Misfit(
        "no phi joins {value} to a class, or {function} is too large or a DAG",
        "没有 phi 把 {value} 连入同余类，或者 {function} 太大或还是 DAG");
    pub const NO_REGISTER: Misfit = Misfit("{value} gets no single register", "{value} 没有得到唯一的寄存器");
    pub const NO_OUTPUT: Misfit = Misfit(
        "after {pass}, the program does not run to a normal end, soon and with only a little text for output",
        "经过 {pass} 之后，程序不能很快地正常结束并且只输出少量文本");
    pub const NO_VERDICT: Misfit = Misfit(
        "the program does not run to a normal end, soon and with no undefined behaviour, so no pass can be blamed",
        "程序不能很快地正常结束，或者含有未定义行为，因此无法归咎于某个 pass");
}
