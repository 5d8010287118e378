//! The runtime's `Order` and `Rivals`, for a number of children that is not a constant.
//!
//! The next larger size serves: a child whose rank is NaN is left out.

use super::code::Ranked;
use bt_compiler::parse::MAX_NODES;
use bt_core::machine::{Blank, Fallible, Frame, Order, Rivals};
use bt_save::__private::Piece;

pub trait Ranking: Send + Sync {
    /// `registers` are the running child and the margin.
    fn rank(
        &mut self,
        ranks: &mut dyn Iterator<Item = Fallible<f64>>,
        how: Ranked,
        registers: [u64; 2],
        frame: &mut Frame<'_>,
    ) -> Fallible<()>;
    fn take_next(&mut self) -> u16;
    fn take_next_rival(&mut self) -> u16;
    fn adopt(&mut self);
    fn clear(&mut self);
    fn order(&self) -> &dyn Piece;
    fn order_mut(&mut self) -> &mut dyn Piece;
}

pub fn new(children: usize) -> Box<dyn Ranking> {
    fn sized<const N: usize>() -> Box<dyn Ranking> {
        Box::new((Order::<N>::BLANK, Rivals::<N>::BLANK))
    }
    match children {
        0..=8 => sized::<8>(),
        9..=64 => sized::<64>(),
        65..=512 => sized::<512>(),
        _ => sized::<MAX_NODES>(),
    }
}

impl<const N: usize> Ranking for (Order<N>, Rivals<N>) {
    fn rank(
        &mut self,
        ranks: &mut dyn Iterator<Item = Fallible<f64>>,
        how: Ranked,
        [running, margin]: [u64; 2],
        frame: &mut Frame<'_>,
    ) -> Fallible<()> {
        let mut all = [f64::NAN; N];
        for (rank, place) in ranks.zip(&mut all) {
            *place = rank?;
        }
        match how {
            Ranked::ByWeight => self.0 = Order::by_weight(&all, frame),
            Ranked::ByScore => self.0 = Order::by_score(&all),
            Ranked::AsRivals => self.1.challenge(&all, running, margin),
        }
        Ok(())
    }

    fn take_next(&mut self) -> u16 {
        self.0.take_next()
    }

    fn take_next_rival(&mut self) -> u16 {
        self.1.take_next()
    }

    fn adopt(&mut self) {
        self.0.adopt(&self.1);
    }

    fn clear(&mut self) {
        self.0 = Order::BLANK;
    }

    fn order(&self) -> &dyn Piece {
        &self.0
    }

    fn order_mut(&mut self) -> &mut dyn Piece {
        &mut self.0
    }
}
