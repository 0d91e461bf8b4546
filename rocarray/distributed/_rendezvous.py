"""The ranks of GPUs find each other over TCP. The connections stay open, so that a rank's death is noticed."""

import contextlib
import ipaddress
import os
import selectors
import socket
import time
from collections.abc import Callable

from rocarray.distributed import _launchers, _messages, _torchrun
from rocarray.distributed._errors import DistError, name_ranks
from rocarray.distributed._messages import Kind, Message

RETRY_SECONDS = 0.05
PATIENCE = 2.0  # seconds for a rank to take a message, or to hang up


class _Connection:
    def __init__(self, link: socket.socket) -> None:
        link.settimeout(PATIENCE)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = link
        self.rank: int | None = None  # until it has said
        self.received = b""

    def send(self, message: Message) -> None:
        with contextlib.suppress(OSError):  # a broken connection shows when it is read
            self.socket.sendall(message.pack(), socket.MSG_NOSIGNAL)

    def read(self) -> list[Message | None]:
        """Take what has come, up to the end of one record. None is the end, or something that is no message."""
        try:
            more = self.socket.recv(_messages.SIZE - len(self.received))
        except OSError:
            more = b""
        self.received += more
        if len(self.received) < _messages.SIZE:
            return [] if more else [None]
        record, self.received = self.received, b""
        return [_messages.unpack(record)]


class SocketLinks:
    """Links over TCP."""

    def __init__(self) -> None:
        self._selector = selectors.PollSelector()  # unlike epoll, it shares no state with a forked child
        self._connections: dict[int, _Connection] = {}

    def send(self, rank: int, message: Message) -> None:
        if connection := self._connections.get(rank):
            connection.send(message)

    def receive(self, seconds: float) -> list[tuple[int, Message | None]]:
        arrivals = []
        for key, _ in self._selector.select(seconds):
            for message in key.data.read():
                arrivals.append((key.data.rank, message))
                if message is None:
                    self._drop(key.data)
        return arrivals

    def close(self) -> None:
        # Closing with data unread resets the connection, which can destroy the last message on its way.
        for connection in self._connections.values():
            with contextlib.suppress(OSError):
                connection.socket.shutdown(socket.SHUT_WR)
        deadline = time.monotonic() + PATIENCE
        while self._connections and time.monotonic() < deadline:
            self.receive(RETRY_SECONDS)
        self.disown()

    def disown(self) -> None:
        """Close this process's copies of the sockets, and say nothing."""
        for key in list(self._selector.get_map().values()):
            self._drop(key.data)

    def _add(self, link: socket.socket) -> _Connection:
        connection = _Connection(link)
        self._selector.register(link, selectors.EVENT_READ, connection)
        return connection

    def _drop(self, connection: _Connection) -> None:
        self._selector.unregister(connection.socket)
        connection.socket.close()
        if connection.rank is not None:
            del self._connections[connection.rank]

    def _admit(self, connection: _Connection, hello: Message | None, size: int) -> None:
        if connection.rank is not None:
            raise DistError(f"rank {connection.rank} ended before the others had arrived")
        if hello is None or hello.kind != Kind.HELLO:
            return self._drop(connection)  # a stranger, such as a port scanner
        if hello.data != _job():
            connection.send(_failure("another job's rank 0 listens there: choose another port"))
            return self._drop(connection)
        if hello.number != size:
            raise DistError(f"rank {hello.rank} expects {hello.number} ranks, and rank 0 expects {size}")
        if not 0 < hello.rank < size or hello.rank in self._connections:
            raise DistError(f"two processes are rank {hello.rank}")
        connection.rank = hello.rank
        self._connections[hello.rank] = connection

    def host(self, listener: socket.socket, size: int, seconds: float, make_id: Callable[[], bytes]) -> bytes:
        """As rank 0, wait for the others, and give them an id or the reason why there is none."""
        deadline = time.monotonic() + seconds
        listener.setblocking(False)
        self._selector.register(listener, selectors.EVENT_READ)
        try:
            while len(self._connections) < size - 1:
                if time.monotonic() > deadline:
                    missing = name_ranks(set(range(1, size)) - self._connections.keys())
                    raise DistError(f"{missing} did not arrive within {seconds:g} s at {_describe(listener)}")
                for key, _ in self._selector.select(RETRY_SECONDS):
                    if key.data is None:
                        with contextlib.suppress(BlockingIOError, ConnectionAbortedError):
                            self._add(listener.accept()[0])
                    else:
                        for message in key.data.read():
                            self._admit(key.data, message, size)
            unique_id = make_id()
        except Exception as error:
            for key in self._selector.get_map().values():
                if key.data is not None:
                    key.data.send(_failure(str(error)))
            raise DistError(str(error)) from None
        finally:
            self._selector.unregister(listener)
            listener.close()  # before any rank goes on: the next group may use the same port
        for key in list(self._selector.get_map().values()):
            if key.data.rank is None:
                self._drop(key.data)
            else:
                key.data.send(Message(Kind.WELCOME, 0, data=unique_id))
        return unique_id

    def visit(self, host: str, port: int, rank: int, size: int, seconds: float) -> bytes:
        """As any other rank, find rank 0 and wait for the id."""
        connection = self._connections[0] = self._add(_connect(host, port, seconds))
        connection.rank = 0
        connection.send(Message(Kind.HELLO, rank, size, _job()))
        deadline = time.monotonic() + seconds + PATIENCE  # rank 0 gives up first, and knows who is missing
        while time.monotonic() < deadline:
            for _, message in self.receive(RETRY_SECONDS):
                if message is None:
                    raise DistError(f"rank 0 has ended, or another program listens at {host} port {port}")
                if message.kind != Kind.WELCOME:
                    raise DistError(message.text)
                return message.data
        raise DistError(f"rank 0 did not answer at {host} port {port} within {seconds:g} s")


def _job() -> bytes:
    return os.fsencode(_launchers.job_name())[: _messages.TEXT_BYTES]


def _failure(reason: str) -> Message:
    return Message(Kind.FAILED, 0, data=reason.encode(errors="replace"))


def _describe(listener: socket.socket) -> str:
    """Debian and Ubuntu make a machine's own name mean 127.0.1.1, so loopback can be a surprise."""
    address, port = listener.getsockname()[:2]
    warning = ", which other machines cannot reach" if ipaddress.ip_address(address).is_loopback else ""
    return f"{address} port {port}{warning}"


def _listen(host: str, port: int, size: int) -> socket.socket:
    try:
        family, _, _, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))  # IPv4 first
        return socket.create_server(address, family=family, backlog=max(size, socket.SOMAXCONN))
    except OSError as error:
        raise DistError(
            f"rank 0 cannot listen at {host} port {port}: {error.strerror}. "
            "The address must be one of its own machine's, and the port must be free"
        ) from None


def _connect(host: str, port: int, seconds: float) -> socket.socket:
    deadline = time.monotonic() + seconds
    while True:
        try:
            link = socket.create_connection((host, port), max(deadline - time.monotonic(), RETRY_SECONDS))
            if link.getsockname() != link.getpeername():  # TCP can connect to itself at a port that nobody holds
                return link
            link.close()
        except OSError as error:
            if time.monotonic() > deadline:
                raise DistError(f"rank 0 did not arrive within {seconds:g} s at {host} port {port} ({error})") from None
        time.sleep(RETRY_SECONDS)


def meet(
    init_method: str, rank: int, size: int, seconds: float, make_id: Callable[[], bytes]
) -> tuple[SocketLinks, bytes]:
    """Connect the ranks, and return the links and the id that rank 0 has made."""
    links = SocketLinks()
    if size == 1:
        return links, make_id()
    host, port = _launchers.meeting_point(init_method)
    through_store = init_method == "env://" and _launchers.holds_port()
    try:
        if rank > 0:
            port = _torchrun.share_port(host, port, None, seconds) if through_store else port
            return links, links.visit(host, port, rank, size, seconds)
        with _listen(host, 0 if through_store else port, size) as listener:
            if through_store:
                _torchrun.share_port(host, port, listener.getsockname()[1], seconds)
            return links, links.host(listener, size, seconds, make_id)
    except BaseException:
        links.close()
        raise
