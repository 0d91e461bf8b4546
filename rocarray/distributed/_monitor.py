"""Watches a rank's unfinished calls and the other ranks, and ends the group when one of them fails.

Rank 0 passes each rank's news on. When a call is overdue, it asks all ranks what they are doing, to name the culprit.
One thread listens and keeps the time. Another asks which calls have finished, since a driver may block that question
behind the very call that has to be aborted.
"""

import collections
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from rocarray.distributed._errors import DistError, name_ranks
from rocarray.distributed._messages import ANY_RANK, NO_NUMBER, Kind, Links, Message

TICK = 0.05  # seconds between looks
ANSWER_SECONDS = 2.0  # for a rank to say what it is doing
CAUSE_SECONDS = 0.5  # for the news of a death, which the library may report first as a lost connection
HISTORY = 1024  # collectives whose descriptions are kept


def poll(done: Callable[[], object], deadline: float) -> bool:
    """Ask until the answer is yes or the time is up. MPI makes progress only while it is asked."""
    eager_until = time.monotonic() + 0.002
    while not done():
        if (now := time.monotonic()) > deadline:
            return False
        if now < eager_until:
            os.sched_yield()
        else:
            time.sleep(0.0001)
    return True


@dataclass(eq=False)
class Call:
    """One call of this rank that involves others."""

    description: str
    deadline: float
    number: int  # among the group's collectives, from 1, or NO_NUMBER
    turns: dict[int, int]  # for a transfer: its number among those with each peer
    done: Callable[[], bool] = lambda: False  # replaced once the call has been launched


@dataclass
class _Inquiry:
    overdue: Message
    deadline: float
    states: dict[int, Message] = field(default_factory=dict)


class Monitor:
    """`check` raises what the library has met by itself. `abort` is called once, on a failure."""

    def __init__(
        self, links: Links, rank: int, size: int, seconds: float,
        check: Callable[[], None], abort: Callable[["Monitor"], None],
    ) -> None:
        self.links, self.rank, self.size, self.seconds = links, rank, size, seconds
        self.failure: str | None = None
        self.cut_short = False  # whether the failure found calls of this rank unfinished
        self.reported = False  # whether it has been raised
        self._check, self._abort = check, abort
        self._lock = threading.RLock()  # for all that follows, and for sending
        self._calls: collections.OrderedDict[Call, None] = collections.OrderedDict()  # unfinished, oldest first
        self._collectives = 0
        self._history: collections.deque[str] = collections.deque(maxlen=HISTORY)
        self._transfers: collections.Counter[int] = collections.Counter()  # by peer
        self._takes_any = False  # once it has received from any rank, its counts of transfers are not known
        self._their_transfers: collections.Counter[int] = collections.Counter()
        self._left: dict[int, int] = {}  # how many collectives each rank that has left took part in
        self._library_error: tuple[float, str] | None = None  # when to report it, and the report
        self._asked = False
        self._inquiry: _Inquiry | None = None
        self._stopping = False
        self._threads = [
            threading.Thread(target=work, name="rocarray.distributed monitor", daemon=True)
            for work in (self._listen, self._poll)
        ]
        for thread in self._threads:
            thread.start()

    def raise_failure(self) -> None:
        if self.failure is not None:
            self.reported = True
            raise DistError(self.failure)

    def begin(self, description: str, peers: Sequence[int] | None = None) -> Call:
        """Announce a collective, or transfers with these peers. Do so before the launch, which may block."""
        with self._lock:
            self.raise_failure()
            call = Call(description, time.monotonic() + self.seconds, NO_NUMBER, {})
            if peers is None:
                call.number = self._collectives = self._collectives + 1
                self._history.append(description)
            else:
                self._transfers.update(peers)
                self._takes_any |= ANY_RANK in peers
                call.turns = {peer: self._transfers[peer] for peer in peers}
            self._calls[call] = None
            return call

    def is_finished(self, call: Call) -> bool:
        """Ask about a call. If it has met an error, that ends the group, and it never finishes."""
        if call not in self._calls:
            return True
        try:
            done = call.done()
        except Exception as error:
            self.fail(f"{call.description} failed on rank {self.rank}: {error}")
            return False
        with self._lock:
            if done and self.failure is None:  # what was aborted looks finished
                self._calls.pop(call, None)
            return call not in self._calls

    def fail(self, reason: str) -> None:
        """End the group on every rank. Only the first reason counts."""
        with self._lock:
            if self.failure is not None:
                return
            self.failure, self.cut_short = reason, bool(self._calls)
            self._tell(Message(Kind.FAILED, self.rank, data=reason.encode(errors="replace")))
            self._abort(self)

    def leave(self) -> None:
        """Wait until this rank's calls have finished or failed, say goodbye, and stop."""
        try:
            while self.failure is None and self._calls:
                time.sleep(TICK / 10)
        except BaseException:  # the calls must still be ended, or closing the library would wait for them
            self.fail(f"rank {self.rank} was interrupted while it left the group")
            raise
        finally:
            self._stop()

    def _stop(self) -> None:
        with self._lock:
            if self.failure is None:
                counts = dict.fromkeys(range(self.size), sys.maxsize) if self._takes_any else self._transfers
                for peer, count in counts.items():
                    self._route(Message(Kind.TRANSFERS, self.rank, count, peer=peer))
                self._tell(Message(Kind.LEFT, self.rank, self._collectives))
            self._stopping = True
        for thread in self._threads:
            thread.join()
        self.links.close()

    def _tell(self, message: Message) -> None:
        for rank in range(1, self.size) if self.rank == 0 else [0]:
            if rank != message.rank and rank not in self._left:
                self.links.send(rank, message)

    def _route(self, message: Message) -> None:
        if message.peer == self.rank:
            self._their_transfers[message.rank] = message.number
        else:
            self.links.send(0 if self.rank else message.peer, message)

    def _poll(self) -> None:
        while not self._stopping and self.failure is None:
            with self._lock:
                calls = list(self._calls)
            for call in calls:
                self.is_finished(call)
            time.sleep(TICK)

    def _listen(self) -> None:
        while not self._stopping:
            try:
                arrivals = self.links.receive(TICK)
                with self._lock:
                    for sender, message in arrivals:
                        if self.failure is None and not self._stopping:
                            self._hear(sender, message)
                    if self.failure is None and not self._stopping:
                        self._look()
            except Exception as error:
                self.fail(f"rank {self.rank} has failed: {error}")
                return

    def _hear(self, sender: int, message: Message | None) -> None:
        if message is None:
            if sender not in self._left:
                self.fail(f"rank {sender} has died, or its connection is lost")
        elif message.kind == Kind.FAILED:
            self.fail(message.text)
        elif message.kind == Kind.TRANSFERS:
            self._route(message)
        elif message.kind == Kind.LEFT:
            self._left[message.rank] = message.number
            if self.rank == 0:
                self._tell(message)
        elif message.kind == Kind.OVERDUE and self.rank > 0:
            self.links.send(0, self._state(message.number))
        elif message.kind == Kind.OVERDUE and self._inquiry is None:
            self._inquiry = _Inquiry(message, time.monotonic() + ANSWER_SECONDS, {0: self._state(message.number)})
            self._tell(message._replace(rank=0))
        elif message.kind == Kind.STATE and self._inquiry is not None:
            self._inquiry.states[sender] = message

    def _look(self) -> None:
        now = time.monotonic()
        try:
            self._check()
        except Exception as error:
            self._library_error = self._library_error or (now + CAUSE_SECONDS, f"on rank {self.rank}, {error}")
        if self._library_error and now > self._library_error[0]:
            return self.fail(self._library_error[1])
        for call in self._calls if self._left else ():
            for rank, collectives in self._left.items():
                if call.number > collectives or call.turns.get(rank, 0) > self._their_transfers[rank]:
                    needy = f"{call.description} on rank {self.rank}"
                    return self.fail(f"rank {rank} has left the group, and {needy} needs it")
        if self._calls and now > (oldest := next(iter(self._calls))).deadline:
            complaint = f"{oldest.description} did not finish on rank {self.rank} within {self.seconds:g} s"
            if 0 in self._left or now > oldest.deadline + 2 * ANSWER_SECONDS:
                return self.fail(complaint if 0 in self._left else f"{complaint}: rank 0 does not answer")
            if not self._asked:
                self._asked = True
                overdue = Message(Kind.OVERDUE, self.rank, oldest.number, complaint.encode())
                if self.rank == 0:
                    self._hear(0, overdue)
                else:
                    self.links.send(0, overdue)
        inquiry = self._inquiry
        if inquiry and (now > inquiry.deadline or len(inquiry.states.keys() | self._left.keys()) == self.size):
            self.fail(f"{inquiry.overdue.text}: {self._verdict(inquiry)}")

    def _state(self, number: int) -> Message:
        """Describe this rank's collective of that number, or for a transfer the call that it is in."""
        if number == NO_NUMBER:
            description = next((call.description for call in self._calls), "")
        else:
            age = self._collectives - number
            description = self._history[-1 - age] if 0 <= age < len(self._history) else ""
        return Message(Kind.STATE, self.rank, self._collectives, description.encode())

    def _verdict(self, inquiry: _Inquiry) -> str:
        number, states = inquiry.overdue.number, inquiry.states
        findings = collections.defaultdict(list)
        for rank in range(self.size):
            state = states.get(rank)
            if state is None:
                findings["left the group" if rank in self._left else "did not answer"].append(rank)
            elif number == NO_NUMBER and rank != inquiry.overdue.rank:
                findings[f"waited in {state.text}" if state.text else "made no call"].append(rank)
            elif state.number < number:
                findings["did not call it"].append(rank)
            elif state.text and not inquiry.overdue.text.startswith(f"{state.text} did not"):
                findings[f"called {state.text} instead"].append(rank)
        rarest_first = sorted(findings.items(), key=lambda finding: (finding[0].startswith("waited"), len(finding[1])))
        return "; ".join(f"{name_ranks(ranks)} {finding}" for finding, ranks in rarest_first) or (
            "every rank has called it, so a device is busy with earlier work, or the network is slow or blocked"
        )
