//! Timers, tallies and the rest of the runtime's types. Each operation is one of their methods.

use super::acting::{Acting, Locals};
use super::code::{CellOp, Index};
use super::store::Cell;
use crate::types::Context;
use bt_core::Time;
use bt_core::machine::{self, Absent, Reply, Shift, corrupt};

impl<C: Context> Acting<'_, '_, '_, '_, C> {
    /// Gives the way on.
    #[inline(never)]
    pub fn on_cell(&mut self, index: Index, op: &CellOp, node: u32, locals: &Locals) -> usize {
        use CellOp as Do;
        let number = match op {
            Do::Store(number) | Do::StartTimer(number) | Do::StartPause(number) | Do::SetBackoff(number) => {
                self.number(*number, locals)
            }
            Do::SetMax(number) | Do::StartBeat(number) | Do::SetPeriod(number) => self.number(*number, locals),
            Do::BeginsWait { backs_off, longest: Some(longest) } => {
                let Ok([Cell::Pause(pause), Cell::Pause(longest)]) =
                    self.store.cells.get_disjoint_mut([index, *longest])
                else {
                    corrupt()
                };
                let begin =
                    if *backs_off { machine::Pause::begin_up_to::<true> } else { machine::Pause::begin_up_to::<false> };
                return (!begin(pause, longest, self.frame)).into();
            }
            _ => 0,
        };
        let (frame, mut holds) = (&mut *self.frame, true);
        match (&mut self.store.cells[index], op) {
            (Cell::Time(time), Do::Elapsed) => holds = frame.has_reached(*time),
            (Cell::Time(time), Do::Store(_)) => *time = Time::from_nanos(number),
            (Cell::Time(time), Do::StartTimer(_)) => *time = frame.after(number),
            (Cell::Time(time), Do::Shift) => time.shift(frame.modes.paused_for),
            (Cell::Time(time), Do::NoteTime) => *time = frame.input.now,
            (Cell::Time(time), Do::RecallTime) => frame.input.now = *time,
            (Cell::Count(left), Do::Store(_)) => *left = number,
            (Cell::Count(left), Do::CountsDown) => holds = machine::count_down(left),

            (Cell::Halter(field), Do::SetHalter(halter)) => machine::put(field, *halter),
            (Cell::Halter(field), Do::Linger(halter)) => _ = machine::lingers(Reply::Running, field, *halter, frame),
            (Cell::Failure(kept), Do::KeepFailure) => frame.keep_failure(kept),
            (Cell::Failure(kept), Do::ReplayFailure) => frame.replay_failure(kept),
            (Cell::Error(kept), Do::KeepError) => frame.keep_error(kept),
            (Cell::Error(kept), Do::PreferError) if self.code.traits.can_err => {
                frame.prefer_error(kept, self.code.metadata(), node)
            }
            (Cell::Error(_), Do::PreferError) => frame.prefer_error(&mut Absent, self.code.metadata(), node),
            (Cell::Tally(tally), Do::Count(true)) => tally.succeeded += 1,
            (Cell::Tally(tally), Do::Count(false)) => tally.failed += 1,
            (Cell::Ranking(ranking), Do::Adopt) => ranking.adopt(),

            (Cell::Pause(pause), Do::StartPause(_)) => pause.start_pause(number),
            (Cell::Pause(pause), Do::SetBackoff(_)) => pause.set_backoff(number),
            (Cell::Pause(pause), Do::SetMax(_)) => pause.set_max(number),
            (Cell::Pause(pause), Do::Shift) => pause.shift(frame.modes.paused_for),
            (Cell::Pause(pause), Do::BeginsWait { backs_off: true, .. }) => holds = pause.begin::<true>(frame),
            (Cell::Pause(pause), Do::BeginsWait { .. }) => holds = pause.begin::<false>(frame),
            (Cell::Pause(pause), Do::Over) => holds = pause.is_over(frame),
            (Cell::Beat(beat), Do::StartBeat(_)) => beat.start_beat(number, frame),
            (Cell::Beat(beat), Do::TakeBeat) => beat.take_beat(frame),
            (Cell::Beat(beat), Do::Shift) => beat.shift(frame.modes.paused_for),
            (Cell::Beat(beat), Do::BeginsWait { .. }) => holds = beat.begin(frame),
            (Cell::Beat(beat), Do::Over) => holds = beat.is_over(frame),

            (Cell::PollingRate(rate), Do::SetPeriod(_)) => rate.set_period(number),
            (Cell::PollingRate(rate), Do::Restart) => rate.restart(frame),
            (Cell::PollingRate(rate), Do::Polls(is_forced)) => holds = rate.polls(*is_forced, frame),
            (Cell::RetryAfter(retry), Do::SetPeriod(_)) => retry.set_period(number),
            (Cell::RetryAfter(retry), Do::Restart) => retry.restart(frame),
            (Cell::RetryAfter(retry), Do::Cancel) => retry.cancel(),
            (Cell::RetryAfter(retry), Do::Expires) => holds = retry.expires(frame),
            (cell, _) => return cell.read(op),
        }
        (!holds).into()
    }
}
