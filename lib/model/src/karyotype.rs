//! Which contigs are chromosomes, and how many copies of each are expected.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::genome::{Contig, Span};
use crate::layout::Layout;

/// What a contig is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Autosome,
    X,
    Y,
    /// Alternate, decoy, unplaced, viral or mitochondrial.
    Minor,
}

/// A human assembly, which is recognised by its lengths whatever its contigs are called.
pub struct Assembly {
    pub name: &'static str,
    chr1_bp: u32,
    pub x_bp: u32,
    pub y_bp: u32,
    pub x_pseudoautosomal: [Range<u32>; 2],
    pub y_pseudoautosomal: [Range<u32>; 2],
}

/// The regions reach to the contigs' ends, where the assemblies have only N.
pub static ASSEMBLIES: [Assembly; 3] = [
    Assembly {
        name: "GRCh38",
        chr1_bp: 248_956_422,
        x_bp: 156_040_895,
        y_bp: 57_227_415,
        x_pseudoautosomal: [0..2_781_479, 155_701_382..156_040_895],
        y_pseudoautosomal: [0..2_781_479, 56_887_902..57_227_415],
    },
    Assembly {
        name: "GRCh37",
        chr1_bp: 249_250_621,
        x_bp: 155_270_560,
        y_bp: 59_373_566,
        x_pseudoautosomal: [0..2_699_520, 154_931_043..155_270_560],
        y_pseudoautosomal: [0..2_649_520, 59_034_049..59_373_566],
    },
    Assembly {
        name: "T2T-CHM13v2",
        chr1_bp: 248_387_328,
        x_bp: 154_259_566,
        y_bp: 62_460_029,
        x_pseudoautosomal: [0..2_394_410, 153_925_834..154_259_566],
        y_pseudoautosomal: [0..2_458_320, 62_122_809..62_460_029],
    },
];

/// Shorter than any human chromosome, and longer than any human decoy or alternate contig.
const HUMAN_CHROMOSOME_BP: u32 = 40_000_000;

fn has_length(layout: &Layout, contig: &Contig, length: u32) -> bool {
    // A table's last window may stop short of the contig's end, or run past it.
    contig.length.abs_diff(length) < if layout.exact_lengths { 1 } else { layout.window_bp.min(20_000) }
}

/// The human assembly that the contigs belong to, if any.
pub fn assembly(layout: &Layout) -> Option<&'static Assembly> {
    let has = |length| layout.contigs.iter().any(|contig| has_length(layout, contig, length));
    ASSEMBLIES.iter().find(|assembly| has(assembly.x_bp) || has(assembly.chr1_bp))
}

/// The role that the conventions of reference genomes give to a name.
pub fn role_by_name(name: &str) -> Role {
    let name = name.to_ascii_lowercase();
    let bare = name.strip_prefix("chr").unwrap_or(&name);
    let is_scaffold =
        |prefix: &&str| bare.strip_prefix(*prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    match bare {
        "x" => Role::X,
        "y" => Role::Y,
        "m" | "mt" | "mito" | "pt" | "ebv" | "un" | "hs37d5" | "phix" | "nc_012920.1" | "nc_007605" => Role::Minor,
        _ if ["_alt", "_random", "_decoy", "_fix"].iter().any(|suffix| bare.ends_with(suffix))
            || bare.starts_with("un_")
            || bare.starts_with("hla-")
            || bare.contains("_hap")
            || ["gl", "ki", "jh", "nt_", "nw_"].iter().any(is_scaffold) =>
        {
            Role::Minor
        }
        _ => Role::Autosome,
    }
}

/// The role of each contig.
pub fn roles(layout: &Layout) -> Vec<Role> {
    let human = assembly(layout);
    let role = |contig: &Contig| match human {
        Some(human) if has_length(layout, contig, human.x_bp) => Role::X,
        Some(human) if has_length(layout, contig, human.y_bp) => Role::Y,
        Some(_)
            if layout.exact_lengths
                && contig.length < HUMAN_CHROMOSOME_BP
                && role_by_name(&contig.name) == Role::Autosome =>
        {
            Role::Minor
        }
        _ => role_by_name(&contig.name),
    };
    let mut roles: Vec<_> = layout.contigs.iter().map(role).collect();
    // In a draft assembly the scaffolds are the genome.
    let length = |minor: bool| -> u64 {
        let contigs = layout.contigs.iter().zip(&roles).filter(|(_, role)| (**role == Role::Minor) == minor);
        contigs.map(|(contig, _)| u64::from(contig.length)).sum()
    };
    if length(true) > length(false) {
        let scaffolds = layout
            .contigs
            .iter()
            .zip(&mut roles)
            .filter(|(contig, role)| **role == Role::Minor && contig.name.len() > 5);
        scaffolds.for_each(|(_, role)| *role = Role::Autosome);
    }
    roles
}

/// The pseudoautosomal regions of the contigs that have `role`, which is X or Y.
pub fn pseudoautosomal(layout: &Layout, roles: &[Role], role: Role) -> Vec<Span> {
    let Some(human) = assembly(layout) else { return Vec::new() };
    let regions = if role == Role::X { &human.x_pseudoautosomal } else { &human.y_pseudoautosomal };
    let contigs = (0..roles.len()).filter(|&contig| roles[contig] == role);
    contigs
        .flat_map(|contig| regions.iter().map(move |bases| Span { contig, start: bases.start, end: bases.end }))
        .collect()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sex {
    Female,
    Male,
    #[default]
    Unknown,
}

impl fmt::Display for Sex {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Female => "female",
            Self::Male => "male",
            Self::Unknown => "unknown",
        })
    }
}

/// A sample's sex, and the depth behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Karyotype {
    pub sex: Sex,
    /// Whether the user gave the sex.
    pub is_given: bool,
    /// Copies by depth, where there are autosomes to compare with.
    pub x_copies: Option<f32>,
    pub y_copies: Option<f32>,
}

impl Karyotype {
    /// Y decides where it can be seen, so that XXY and X0 are called as a gain and a loss of X.
    pub fn new(given: Sex, x_copies: Option<f32>, y_copies: Option<f32>) -> Self {
        let sex = match (given, x_copies, y_copies) {
            (Sex::Unknown, _, Some(y)) if y > 0.25 => Sex::Male,
            (Sex::Unknown, Some(x), None) if x < 1.5 => Sex::Male,
            (Sex::Unknown, Some(_), _) | (Sex::Unknown, _, Some(_)) => Sex::Female,
            _ => given,
        };
        Self { sex, is_given: given != Sex::Unknown, x_copies, y_copies }
    }

    /// The sex chromosomes that depth shows, such as `XXY`.
    pub fn chromosomes(&self) -> Option<String> {
        let letters = |letter: &str, copies: f32| letter.repeat((copies.round() as usize).min(6));
        Some(letters("X", self.x_copies?) + &letters("Y", self.y_copies?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn roles_of(contigs: &[(&str, u32)]) -> Vec<Role> {
        let contigs = contigs.iter().map(|&(name, length)| Contig { name: name.into(), length }).collect();
        roles(&Layout::new(contigs, true, 100, &[]).unwrap())
    }

    #[test]
    fn human_contigs_are_known_by_length() {
        let contigs =
            [("NC_000001.11", 248_956_422), ("NC_000023.11", 156_040_895), ("NC_000024.10", 57_227_415), ("q", 16_569)];
        assert_eq!(roles_of(&contigs), [Role::Autosome, Role::X, Role::Y, Role::Minor]);
    }

    #[test]
    fn scaffolds_are_minor_only_beside_chromosomes() {
        assert_eq!(roles_of(&[("1", 9000), ("NW_1.1", 900), ("chrM", 90)]), [Role::Autosome, Role::Minor, Role::Minor]);
        assert_eq!(roles_of(&[("NW_1.1", 900), ("chrM", 90)]), [Role::Autosome, Role::Minor]);
    }
}
