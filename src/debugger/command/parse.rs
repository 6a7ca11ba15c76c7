//! Reads what follows each command's name.

use clap::ValueEnum;

use super::{Command, Destination, Motion, NodeName, PANES, Spot, Unit, VIEWS, View};
use crate::debugger::breakpoint::Trigger;
use crate::debugger::condition::Condition;
use crate::debugger::overlay::Overlay;
use crate::debugger::position::Direction;
use crate::ir::NodeId;
use crate::source::FileLine;

pub fn first_word(text: &str) -> (&str, &str) {
    text.trim().split_once(char::is_whitespace).map_or((text.trim(), ""), |(first, rest)| (first, rest.trim()))
}

pub fn bare(arguments: &str, command: Command) -> Result<Command, String> {
    if arguments.is_empty() {
        Ok(command)
    } else {
        Err(format!("nothing may follow this command, but `{arguments}` does"))
    }
}

pub fn number<T: std::str::FromStr>(text: &str, what: &str) -> Result<T, String> {
    text.parse()
        .map_err(|_| if text.is_empty() { format!("this needs {what}") } else { format!("`{text}` is not {what}") })
}

pub fn numbers(text: &str) -> Result<Vec<u32>, String> {
    text.split_whitespace().map(|word| number(word, "a breakpoint's number")).collect()
}

fn node(text: &str) -> Result<NodeId, String> {
    let number = number(text.strip_prefix('#').unwrap_or(text), "a node's id, such as 112")?;
    NodeId::from_number(number).ok_or_else(|| "there is no node #0: ids start at #1".to_owned())
}

pub fn node_name(text: &str) -> Result<NodeName, String> {
    match text.starts_with(['%', '@']) {
        true => Ok(NodeName::Spelling(text.to_owned())),
        false => node(text).map(NodeName::Id).map_err(|error| format!("{error}; a name starts with % or @")),
    }
}

pub fn pane(name: &str) -> Result<Command, String> {
    let index = PANES.iter().position(|pane| pane.eq_ignore_ascii_case(name));
    index.map(Command::Pane).ok_or_else(|| format!("`pane` takes one of {}", PANES.join(", ")))
}

pub fn moving(unit: Unit, direction: Direction, arguments: &str) -> Result<Command, String> {
    let (unit, count) = match arguments {
        "" => (unit, 1),
        "changed" if unit == Unit::Pass => (Unit::ChangingPass, 1),
        count => (unit, number(count, "a count")?),
    };
    Ok(Command::Move { unit, direction, count })
}

pub fn goto(arguments: &str) -> Result<Command, String> {
    let counted = (first_word(arguments).0, first_word(arguments).1.parse::<usize>().map_err(drop));
    Ok(Command::Goto(match arguments {
        "" => return Err("`goto` needs a step, a #node, a pass, `start` or `end`".to_owned()),
        "start" => Destination::Step(0),
        "end" => Destination::End,
        "middle-end" => Destination::EndOfMiddleEnd,
        _ if let ("erase", node) = first_word(arguments) => Destination::Erasure(node_name(node)?),
        _ if let ("begin", Ok(run)) = counted => Destination::BeginOfRun(run),
        _ if let ("end", Ok(run)) = counted => Destination::EndOfRun(run),
        _ if let ("lesson", Ok(lesson)) = counted => Destination::Lesson(lesson),
        _ if arguments.starts_with(['#', '%', '@']) => Destination::Creation(node_name(arguments)?),
        _ if let ("begin" | "before", name) = first_word(arguments)
            && !name.is_empty() =>
        {
            Destination::BeginOfPass(name.to_owned())
        }
        _ if let ("pass", name) = first_word(arguments)
            && !name.is_empty() =>
        {
            Destination::EndOfPass(name.to_owned())
        }
        _ if arguments.bytes().all(|byte| byte.is_ascii_digit()) => Destination::Step(number(arguments, "a step")?),
        pass => Destination::EndOfPass(pass.to_owned()),
    }))
}

pub fn save(file: &str) -> Result<Command, String> {
    if file.is_empty() { Err("`save` needs a file's name".to_owned()) } else { Ok(Command::Save(file.to_owned())) }
}

pub fn motion(arguments: &str) -> Result<Motion, String> {
    let count = |text: &str, others: &str| match text {
        "" => Ok(1),
        _ => text.parse().map_err(|_| format!("`{text}` is not a count, nor one of {others}")),
    };
    Ok(match first_word(arguments) {
        ("over", "") => Motion::Over,
        ("out", "") => Motion::Out,
        ("block", "") => Motion::Block,
        ("end", "") => Motion::End,
        ("back", "over") => Motion::BackOver,
        ("back", "block") => Motion::BackBlock,
        ("back", rest) => Motion::Backwards(count(rest, "over, block")?),
        ("at", rest) => Motion::At(number(rest, "a number of instructions")?),
        ("to", rest) => Motion::To(match first_word(rest) {
            ("line", line) => Spot::Line(file_line(line)?),
            _ => Spot::Node(node(rest)?),
        }),
        _ => Motion::Forwards(count(arguments, "over, out, block, end, to, back, at")?),
    })
}

fn file_line(text: &str) -> Result<FileLine, String> {
    FileLine::parse(text).ok_or_else(|| format!("`{text}` is not a line number, such as 7 or list.h:7"))
}

fn split_condition(arguments: &str) -> Result<(&str, Option<Condition>), String> {
    let is_word = |&(at, _): &(usize, &str)| {
        let stands_apart = |neighbour: Option<char>| neighbour.is_none_or(char::is_whitespace);
        stands_apart(arguments[..at].chars().next_back()) && stands_apart(arguments[at + 2..].chars().next())
    };
    match arguments.match_indices("if").find(is_word) {
        Some((at, _)) => Ok((arguments[..at].trim(), Some(Condition::parse(&arguments[at + 2..])?))),
        None => Ok((arguments, None)),
    }
}

pub fn breakpoint(arguments: &str) -> Result<Command, String> {
    let (what, condition) = split_condition(arguments)?;
    let on = |node: &str, trigger| Ok(Command::BreakOn(node_name(node)?, trigger, condition.clone()));
    let trigger = match first_word(what) {
        ("create", "") => Trigger::Create(None),
        ("erase", "") => Trigger::Erase(None),
        ("create", node) => return on(node, |node| Trigger::Create(Some(node))),
        ("erase", node) => return on(node, |node| Trigger::Erase(Some(node))),
        ("edit", "") => Trigger::AnyEdit,
        ("", "") if condition.is_some() => Trigger::AnyEdit,
        ("pass", name) => Trigger::Pass(name.to_owned()),
        ("line", line) => Trigger::Line(file_line(line)?),
        _ if what.contains(':') && !what.starts_with(['%', '@']) => Trigger::Line(file_line(what)?),
        _ => {
            let command = on(what, |node| Trigger::Create(Some(node)));
            return command.map_err(|error: String| format!("{error}; see `help` for the other kinds of breakpoint"));
        }
    };
    Ok(Command::Break(trigger, condition))
}

pub fn watch(arguments: &str) -> Result<Command, String> {
    let (what, condition) = split_condition(arguments)?;
    Ok(Command::BreakOn(node_name(what)?, Trigger::Watch, condition))
}

pub fn info(arguments: &str) -> Result<Command, String> {
    let topics = [
        ("breakpoints", Command::ListBreakpoints),
        ("functions", Command::ListFunctions),
        ("passes", Command::ListPasses { is_all: false }),
        ("passes all", Command::ListPasses { is_all: true }),
        ("changes", Command::ListChanges),
        ("command", Command::ShowInvocation),
        ("remarks", Command::ListRemarks),
        ("times", Command::ListTimes),
    ];
    let topic = topics.into_iter().find(|(name, _)| !arguments.is_empty() && name.starts_with(arguments));
    topic.map(|(_, command)| command).ok_or_else(|| {
        "`info` takes `breakpoints`, `functions`, `passes`, `changes`, `command`, `remarks` or `times`".to_owned()
    })
}

pub fn function(arguments: &str) -> Result<Command, String> {
    match arguments.strip_prefix('@').unwrap_or(arguments) {
        "" => Ok(Command::ListFunctions),
        name => Ok(Command::Function(name.to_owned())),
    }
}

fn overlay_words() -> String {
    Overlay::value_variants().iter().map(|overlay| overlay.word()).collect::<Vec<_>>().join(", ")
}

pub fn print(arguments: &str) -> Result<Command, String> {
    if arguments == "methods" {
        return Ok(Command::CompareMethods);
    }
    let named = VIEWS.iter().find(|(name, _)| name.eq_ignore_ascii_case(arguments)).map(|&(_, view)| view);
    let view = named.or(Overlay::from_str(arguments, true).ok().map(View::Overlay));
    let names = || VIEWS.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ");
    view.map(Command::Print).ok_or_else(|| format!("`print` takes one of {}, methods, {}", names(), overlay_words()))
}

pub fn overlay(arguments: &str) -> Result<Command, String> {
    let overlay = (arguments != "off").then(|| Overlay::from_str(arguments, true)).transpose();
    overlay.map(Command::SetOverlay).map_err(|_| format!("`overlay` takes one of {}, off", overlay_words()))
}
