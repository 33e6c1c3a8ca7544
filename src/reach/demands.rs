//! Follows what a walk's questions have instantiated to the classes and functions that may lead to a suspect.
//!
//! Most demands are made from many places. One graph follows each once, and again only for a stronger reason.

use rustc_hash::FxHashMap;

use super::instance_filter::InstanceFilter;
use super::{Demanded, Emittable};
use crate::sema::{Demand, Sema};

/// How many of a mark's bits list the reasons for which a demand was followed. The others number the graph.
const REASON_BITS: u32 = 4;

#[derive(Default)]
pub struct DemandFollower<'a> {
    graph: u32,
    /// The marks of classes and functions, which have no room for their own.
    marks: FxHashMap<Demand<'a>, u32>,
    pending: Vec<Demand<'a>>,
}

impl<'a> DemandFollower<'a> {
    pub fn start_graph(&mut self) {
        self.graph += 1;
    }

    /// Lists what is new to this graph. `is_sure` tells whether the code that made the demands is surely instantiated.
    pub fn follow(
        &mut self,
        sema: &mut Sema<'a>,
        filter: &mut InstanceFilter<'_, 'a>,
        &Demanded { demands, by_suspect, .. }: &Demanded<'a>,
        is_sure: bool,
    ) -> Vec<Emittable<'a>> {
        let mut found = Vec::new();
        self.pending.push(Demand::Several(demands));
        while let Some(demand) = self.pending.pop() {
            if !self.is_new(demand, is_sure, by_suspect) {
                continue;
            }
            match demand {
                Demand::Several(demands) => self.pending.extend(demands.list),
                Demand::Class(class) => {
                    if class.doubt.is_none() && filter.is_relevant_definition(sema, class, by_suspect) {
                        found.push(Emittable::Definition(class));
                    }
                }
                // A failure to find the body fails the question too, and escapes from there.
                Demand::Function(function) => {
                    if filter.is_relevant_callee(sema, function, by_suspect)
                        && let Ok(Some(definition)) = sema.definition(function)
                    {
                        found.push(Emittable::Function(definition));
                    }
                }
            }
        }
        found
    }

    fn is_new(&mut self, demand: Demand<'a>, is_sure: bool, by_suspect: bool) -> bool {
        // A bit for this reason and for each weaker one.
        let reasons = match (is_sure, by_suspect) {
            (false, false) => 0b0001,
            (true, false) => 0b0011,
            (false, true) => 0b0101,
            (true, true) => 0b1111,
        };
        let graph = self.graph;
        let marked =
            |old: u32| if old >> REASON_BITS == graph { old } else { graph << REASON_BITS } | reasons;
        let old = match demand {
            Demand::Several(demands) => demands.mark.replace(marked(demands.mark.get())),
            _ => {
                let mark = self.marks.entry(demand).or_default();
                std::mem::replace(mark, marked(*mark))
            }
        };
        marked(old) != old
    }
}
