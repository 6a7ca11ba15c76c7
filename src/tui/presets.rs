//! The layouts that the user can choose from.

use clap::ValueEnum;

use super::panes::PaneId::{self, *};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Preset {
    /// Seven panes
    #[default]
    Default,
    /// IR and CFG, each of full height, and the source where there is room
    Teaching,
    /// Passes, IR, CFG or DAG, and ARMv7
    #[value(alias = "backend")]
    BackEnd,
    /// A large diff beside the IR
    Diff,
}

/// A share of the width, and the panes from top to bottom, each with its share of the height.
pub type Column = (u16, &'static [(PaneId, u16)]);

pub struct Plan {
    pub columns: &'static [Column],
    /// On a smaller screen the panes would be too small to read, so there are two only.
    pub least_room: (u16, u16),
    /// The second of those two, at first.
    pub companion: PaneId,
    /// It lends its place to a pane that has none.
    pub host: PaneId,
}

impl Preset {
    pub fn plan(self, is_stepping: bool) -> Plan {
        const FIRST: &[(PaneId, u16)] = &[(Passes, 9), (Source, 11)];
        const SECOND: &[(PaneId, u16)] = &[(Ir, 7), (Chains, 3)];
        const THIRD: &[(PaneId, u16)] = &[(Diff, 17), (Cfg, 24)];
        let (columns, least_room, companion, host): (&[Column], _, _, _) = match self {
            // The IR needs room for the values beside it.
            Preset::Default if is_stepping => {
                (&[(26, FIRST), (70, SECOND), (43, THIRD), (21, &[(Arm, 1)])], (132, 28), Diff, Diff)
            }
            Preset::Default => (&[(34, FIRST), (57, SECOND), (41, THIRD), (28, &[(Arm, 1)])], (132, 28), Diff, Diff),
            Preset::Teaching => (&[(4, &[(Source, 1)]), (8, &[(Ir, 1)]), (4, &[(Cfg, 1)])], (136, 8), Cfg, Source),
            Preset::BackEnd => {
                (&[(28, &[(Passes, 1)]), (52, &[(Ir, 1)]), (50, &[(Cfg, 1)]), (30, &[(Arm, 1)])], (120, 8), Arm, Cfg)
            }
            Preset::Diff => (&[(34, FIRST), (68, &[(Diff, 1)]), (58, &[(Ir, 1)])], (110, 16), Diff, Diff),
        };
        Plan { columns, least_room, companion, host }
    }

    pub fn next(self) -> Preset {
        Preset::value_variants().get(self as usize + 1).copied().unwrap_or_default()
    }

    pub fn name(self) -> String {
        self.to_possible_value().expect("none is hidden").get_name().to_owned()
    }
}
