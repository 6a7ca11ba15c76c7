//! What a pass claims, checked against a recomputation for `--verify-each`.

use super::table::{Pass, Properties};
use crate::analysis::{Analyses, Cfg};
use crate::arm::checker::Original;
use crate::ir::{Graph, NodeId, Snapshot, print};

/// A function as it was when a pass began.
pub struct Before {
    cfg: Cfg,
    nodes: Vec<Snapshot>,
    /// For a pass that only moves values.
    original: Option<Original>,
}

impl Before {
    pub fn of(graph: &Graph, function: NodeId, pass: &Pass) -> Before {
        let original = pass.properties.contains(Properties::ONLY_MOVES).then(|| Original::of(graph, function));
        Before { cfg: Cfg::new(graph, function), nodes: snapshots(graph, function), original }
    }

    /// What is untrue of the run that has just ended, in words to follow the pass's name.
    pub fn false_claim(self, graph: &Graph, pass: &Pass, has_edits: bool, kept: &Analyses) -> Option<String> {
        let (function, name) = (kept.function(), print::value(graph, kept.function()));
        if !has_edits && snapshots(graph, function) != self.nodes {
            return Some(format!("recorded no edit, but changed {name}"));
        }
        if pass.properties.contains(Properties::KEEPS_CFG) && Cfg::new(graph, function) != self.cfg {
            return Some(format!("claims to keep the CFG, but changed that of {name}"));
        }
        let allocates = pass.properties.contains(Properties::ALLOCATES);
        if let Some(Err(mistake)) = self.original.map(|original| original.check(graph, allocates)) {
            return Some(format!("misplaced a value of {name}: {mistake}"));
        }
        let stale = kept.stale(graph).names().join(", ");
        (!stale.is_empty()).then(|| format!("kept analyses of {name} that are no longer true: {stale}"))
    }
}

fn snapshots(graph: &Graph, function: NodeId) -> Vec<Snapshot> {
    let nodes = graph.arguments(function).chain(graph.locals(function)).chain(print::rows(graph, function));
    nodes.map(|node| Snapshot::of(graph, node)).collect()
}

#[cfg(test)]
mod tests {
    use super::Before;
    use crate::analysis::Analyses;
    use crate::pipeline::Pipeline;
    use crate::pipeline::table::{self, Pass, Run};
    use crate::testing::{load, record};

    #[test]
    fn the_driver_checks_an_allocation() {
        let (mut pipeline, real) = (Pipeline::level(0), table::find("regalloc").unwrap());
        let row = pipeline.find("regalloc").unwrap().unwrap();
        pipeline.rows[row].pass = Box::leak(Box::new(Pass { run: Run::Plain(|_, _| {}), ..*real }));
        let error = record("a.sy", "int main() { return getint() * 3 + getint(); }", pipeline).unwrap_err();
        assert!(
            error.contains("`regalloc` misplaced a value of @main") && error.contains("has no register"),
            "{error}"
        );
    }

    /// The editor lets no pass do this, so two graphs stand in for one.
    #[test]
    fn a_change_without_an_edit_is_caught() {
        let [one, other] = [1, 2].map(|it| load("a.sy", &format!("int main() {{ return {it}; }}")).unwrap());
        let (main, pass) = (one.function_named("main").unwrap(), table::find("dce").unwrap());
        let claim =
            |after, has_edits| Before::of(&one, main, pass).false_claim(after, pass, has_edits, &Analyses::new(main));
        assert_eq!(claim(&other, false).unwrap(), "recorded no edit, but changed @main");
        assert_eq!((claim(&other, true), claim(&one, false)), (None, None));
    }
}
