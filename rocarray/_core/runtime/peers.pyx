"""Copies of bytes between two GPUs of one kind: direct where there is peer access, or else through pinned memory."""

from rocarray._core.drivers.driver cimport DEVICE_TO_DEVICE, DEVICE_TO_HOST, HOST_TO_DEVICE
from rocarray._core.runtime.copying cimport copy_bytes
from rocarray._core.runtime.device cimport Device
from rocarray._core.runtime.pinned cimport PinnedMemory, allocate_pinned
from rocarray._core.runtime.trace cimport begin_kernel, end_transfer

from rocarray._core.runtime.stream import Event

cdef size_t PIECE_BYTES = 1 << 23  # two pieces are staged at a time: one is uploaded while the next is downloaded

cdef dict reaches = {}  # by pair of devices


cdef bint has_peer_access(Device device, Device peer) except -1:
    if (device, peer) not in reaches:
        driver = device.driver
        reaches[device, peer] = reaches[peer, device] = (
            driver.enable_peer(device.index, peer.index) and driver.enable_peer(peer.index, device.index)
        )
    return reaches[device, peer]


cdef object mark(Stream stream):
    event = Event(enable_timing=False)
    event.record(stream)
    return event


cdef int copy_staged(Stream receiver, char* to, Stream sender, const char* source, size_t nbytes) except -1:
    cdef PinnedMemory staging = allocate_pinned(receiver.device, min(nbytes, 2 * PIECE_BYTES))
    cdef size_t start = 0, length
    cdef int half = 0
    emptied = [None, None]
    try:
        while start < nbytes:
            length = min(PIECE_BYTES, nbytes - start)
            if emptied[half] is not None:
                sender.wait_event(emptied[half])
            copy_bytes(sender, staging.pointer + half * PIECE_BYTES, source + start, length, DEVICE_TO_HOST, None)
            receiver.wait_event(mark(sender))
            copy_bytes(receiver, to + start, staging.pointer + half * PIECE_BYTES, length, HOST_TO_DEVICE, None)
            emptied[half] = mark(receiver)
            start, half = start + length, 1 - half
    finally:
        receiver.keep(staging)
    return 0


cdef int copy_across(Stream receiver, char* to, Stream sender, const char* source, size_t nbytes) except -1:
    cdef Device device = sender.device
    if not has_peer_access(device, receiver.device):
        return copy_staged(receiver, to, sender, source, nbytes)
    sender.wait_event(mark(receiver))  # the receiver's earlier work may still use the memory that it was given
    token = begin_kernel(sender)
    device.driver.copy_to_peer(
        device.index, receiver.device.index, <size_t>to, <size_t>source, nbytes, <size_t>sender.handle
    )
    end_transfer(token, DEVICE_TO_DEVICE, nbytes)
    receiver.wait_event(mark(sender))
    return 0
