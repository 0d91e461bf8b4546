// Streams and events. Work runs as late as it may, so a missing synchronization gives a wrong result every time.
#include <algorithm>
#include <chrono>

#include "runtime.h"

namespace standin {
namespace {

constexpr size_t QUEUE_LIMIT = 4096;  // a real queue is finite too
using Clock = std::chrono::steady_clock;

struct Event {
    Device* device;
    bool timing;
    std::shared_ptr<Stream> stream;  // where it was last recorded, or null
    size_t position = 0;
    std::shared_ptr<Clock::time_point> time;
    std::shared_ptr<Capture> capture;  // if that stream was capturing
    Progress progress;
};

auto& streams() { return immortal<Handles<hipStream_t, Stream>>(); }
auto& events() { return immortal<Handles<hipEvent_t, Event>>(); }

void run_until(Stream& stream, size_t position) {
    while (stream.done < position) {
        Work work = std::move(stream.waiting.front());
        stream.waiting.pop_front();
        try {
            work();
        } catch (const Refusal& fault) {
            if (!stream.device->fault) stream.device->fault = std::make_unique<Refusal>(fault);
        } catch (const Blocked&) {
            stream.waiting.push_front(std::move(work));
            throw;
        }
        stream.done++;
    }
}

// Returns whether it got there without having to wait for another rank.
bool try_until(Stream& stream, size_t position) {
    try {
        run_until(stream, position);
        return true;
    } catch (const Blocked&) {
        return false;
    }
}

// A fault is reported once. On hardware it ends the process; here the next test is to run.
void raise_fault(Device& device) {
    if (auto fault = std::move(device.fault)) throw *fault;
}

void wait_for(Stream& stream, size_t position) {
    run_until(stream, position);
    raise_fault(*stream.device);
}

// Unfinished work is not ready when first asked about, and finishes when asked again.
void poll(Stream& stream, size_t position) {
    if (stream.done < position && (stream.polled < position || std::getenv("STANDIN_BUSY"))) {
        stream.polled = position;
        throw Refusal{hipErrorNotReady, "work is waiting"};
    }
    if (!try_until(stream, position)) {
        for (Device* device : visible_devices())  // the other rank may be in this process
            if (device != stream.device)
                for (auto& other : device->streams) try_until(*other, other->issued);
        throw Refusal{hipErrorNotReady, "work is waiting for another rank"};
    }
    raise_fault(*stream.device);
}

Event& uncaptured_event(hipEvent_t handle) {
    Event& event = *events()[handle];
    if (event.capture && event.capture == event.stream->capture)
        forbid_in_capture(*event.stream, hipErrorCapturedEvent, "the event was recorded in a capture");
    require(!event.capture, hipErrorCapturedEvent, "the event was last recorded in a capture");
    return event;
}

}  // namespace

std::shared_ptr<Stream> any_stream(hipStream_t handle) {
    return handle ? streams()[handle] : current_device().streams.front();
}

Stream& local_stream(hipStream_t handle) {
    Stream& stream = *any_stream(handle);
    require(stream.device == &current_device(), hipErrorInvalidHandle, "the stream belongs to another device");
    return stream;
}

void enqueue(Stream& stream, Work work) {
    static const bool blocking = setting("HIP_LAUNCH_BLOCKING", 0);
    if (stream.capture) return capture_work(stream, std::move(work));
    stream.waiting.push_back(std::move(work));
    stream.issued++;
    if (blocking && try_until(stream, stream.issued)) raise_fault(*stream.device);
    if (stream.waiting.size() > QUEUE_LIMIT) try_until(stream, stream.done + 1);
}

// What blocks one stream may be lying in another, since a process can hold several ranks.
void let_others_run() {
    for (Device* device : visible_devices())
        for (auto& stream : device->streams) try_until(*stream, stream->issued);
}

void drain(Device& device) {
    auto& all = device.streams;
    // The newest stream first, since it is the likeliest to lack a wait for an older one.
    for (auto stream = all.rbegin(); stream != all.rend(); ++stream) run_until(**stream, (*stream)->issued);
    all.erase(std::remove_if(all.begin(), all.end(), [](auto& stream) { return stream->destroyed; }), all.end());
}

}  // namespace standin

using namespace standin;

hipError_t hipDeviceSynchronize() {
    NOTE_CALL;
    return api([&] {
        for (auto& stream : current_device().streams)
            forbid_in_capture(*stream, hipErrorStreamCaptureUnsupported, "a capturing device was synchronized");
        drain(current_device());
        raise_fault(current_device());
    });
}

hipError_t hipStreamCreateWithFlags(hipStream_t* handle, unsigned flags) {
    NOTE_CALL;
    return api([&] {
        require(flags == hipStreamNonBlocking, hipErrorNotSupported, "only non-blocking streams are modelled");
        current_device().streams.push_back(std::make_shared<Stream>(Stream{&current_device()}));
        *handle = streams().add(current_device().streams.back());
    });
}

hipError_t hipStreamDestroy(hipStream_t handle) {
    NOTE_CALL;
    return api([&] {
        const std::shared_ptr<Stream> stream = streams()[handle];
        auto& all = stream->device->streams;
        stream->destroyed = true;  // its work still runs
        if (stream->waiting.empty()) all.erase(std::remove(all.begin(), all.end(), stream), all.end());
        streams().remove(handle);
    });
}

hipError_t hipStreamSynchronize(hipStream_t handle) {
    NOTE_CALL;
    return api([&] {
        Stream& stream = *any_stream(handle);
        forbid_in_capture(stream, hipErrorStreamCaptureUnsupported, "a capturing stream was synchronized");
        wait_for(stream, stream.issued);
    });
}

hipError_t hipStreamQuery(hipStream_t handle) {
    NOTE_CALL;
    return api([&] {
        Stream& stream = *any_stream(handle);
        forbid_in_capture(stream, hipErrorStreamCaptureUnsupported, "a capturing stream was queried");
        poll(stream, stream.issued);
    });
}

hipError_t hipStreamWaitEvent(hipStream_t stream_handle, hipEvent_t event_handle, unsigned flags) {
    NOTE_CALL;
    return api([&] {
        require(flags == 0, hipErrorInvalidValue, "the flags must be 0");
        Stream& stream = *any_stream(stream_handle);
        const Event& event = *events()[event_handle];
        if (event.capture) return join_capture(stream, event.capture, event.progress);
        if (!event.stream) return;
        forbid_in_capture(stream, hipErrorStreamCaptureIsolation, "a capture waited for an event from outside it");
        enqueue(stream, [other = event.stream, position = event.position] { run_until(*other, position); });
    });
}

hipError_t hipEventCreateWithFlags(hipEvent_t* handle, unsigned flags) {
    NOTE_CALL;
    return api([&] {
        require(!(flags & ~(hipEventBlockingSync | hipEventDisableTiming)), hipErrorInvalidValue, "unknown flags");
        *handle = events().add(std::make_shared<Event>(Event{&current_device(), !(flags & hipEventDisableTiming)}));
    });
}

hipError_t hipEventDestroy(hipEvent_t handle) {
    NOTE_CALL;
    return api([&] { events().remove(handle); });
}

hipError_t hipEventRecord(hipEvent_t event_handle, hipStream_t stream_handle) {
    NOTE_CALL;
    return api([&] {
        Event& event = *events()[event_handle];
        std::shared_ptr<Stream> stream = any_stream(stream_handle);
        require(event.device == stream->device, hipErrorInvalidHandle, "the event belongs to another device");
        if (stream->waiting.size() >= QUEUE_LIMIT) run_until(*stream, stream->done + 1);  // it waits for room
        event.stream = stream;
        event.capture = stream->capture;
        event.progress = stream->progress;
        if (event.capture) return;
        event.time = std::make_shared<Clock::time_point>();
        event.position = stream->issued + 1;
        enqueue(*stream, [time = event.time] { *time = Clock::now(); });
    });
}

hipError_t hipEventSynchronize(hipEvent_t handle) {
    NOTE_CALL;
    return api([&] {
        const Event& event = uncaptured_event(handle);
        if (event.stream) wait_for(*event.stream, event.position);
    });
}

hipError_t hipEventQuery(hipEvent_t handle) {
    NOTE_CALL;
    return api([&] {
        const Event& event = uncaptured_event(handle);
        if (event.stream) poll(*event.stream, event.position);
    });
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start_handle, hipEvent_t end_handle) {
    NOTE_CALL;
    return api([&] {
        const Event &start = uncaptured_event(start_handle), &end = uncaptured_event(end_handle);
        require(start.device == end.device, hipErrorInvalidHandle, "the events belong to different devices");
        for (const Event* event : {&start, &end}) {
            require(event->timing && event->stream, hipErrorInvalidHandle, "an event is untimed or was never recorded");
            require(event->stream->done >= event->position, hipErrorNotReady, "an event has not been waited for");
        }
        *milliseconds = std::chrono::duration<float, std::milli>(*end.time - *start.time).count();
    });
}
