// Stream capture, its rules, and graphs. A graph replays its work in the order of capture.
#include <thread>

#include "runtime.h"

namespace standin {

struct Capture {
    Stream* origin;
    hipStreamCaptureMode mode;
    std::thread::id thread;
    std::vector<Work> work;
    bool invalidated = false, ended = false;
};

namespace {

struct Graph {
    Device* device;
    std::vector<Work> work;
};

auto& graphs() { return immortal<Handles<hipGraph_t, Graph>>(); }
auto& executables() { return immortal<Handles<hipGraphExec_t, Graph>>(); }

// Returns whether all the work of the streams that joined was waited for by the one that began.
bool disband(std::shared_ptr<Capture> capture) {
    Progress awaited = capture->origin->progress;
    bool joined = true;
    capture->ended = true;
    for (Device* device : visible_devices()) {
        for (auto& stream : device->streams) {
            if (stream->capture != capture) continue;
            joined &= awaited[stream.get()] == stream->progress[stream.get()];
            stream->capture.reset();
            stream->progress.clear();
        }
    }
    return joined;
}

}  // namespace

void capture_work(Stream& stream, Work work) {
    require(!stream.capture->invalidated, hipErrorStreamCaptureInvalidated, "the capture has been invalidated");
    stream.capture->work.push_back(std::move(work));
    stream.progress[&stream]++;
}

void join_capture(Stream& stream, const std::shared_ptr<Capture>& capture, const Progress& progress) {
    require(!capture->ended, hipErrorCapturedEvent, "the event was recorded in a capture that has ended");
    if (&stream == stream.device->streams.front().get())
        forbid_in_capture(*capture->origin, hipErrorStreamCaptureUnsupported, "the default stream cannot be captured");
    if (stream.capture != capture) forbid_in_capture(stream, hipErrorStreamCaptureMerge, "two captures would merge");
    stream.capture = capture;
    for (auto [other, count] : progress) stream.progress[other] = std::max(stream.progress[other], count);
}

void forbid_in_capture(Stream& stream, hipError_t status, const char* why) {
    if (!stream.capture) return;
    stream.capture->invalidated = true;
    throw Refusal{status, why};
}

void forbid_unless_relaxed(const char* why) {
    for (Device* device : visible_devices()) {
        for (auto& stream : device->streams) {
            const Capture* capture = stream->capture.get();
            if (!capture || capture->mode == hipStreamCaptureModeRelaxed) continue;
            if (capture->mode == hipStreamCaptureModeGlobal || capture->thread == std::this_thread::get_id())
                forbid_in_capture(*stream, hipErrorStreamCaptureUnsupported, why);
        }
    }
}

}  // namespace standin

using namespace standin;

hipError_t hipStreamBeginCapture(hipStream_t handle, hipStreamCaptureMode mode) {
    NOTE_CALL;
    return api([&] {
        require(handle, hipErrorStreamCaptureUnsupported, "the default stream cannot be captured");
        require(unsigned(mode) <= hipStreamCaptureModeRelaxed, hipErrorInvalidValue, "unknown capture mode");
        Stream& stream = local_stream(handle);
        require(!stream.capture, hipErrorIllegalState, "the stream is capturing already");
        stream.capture = std::make_shared<Capture>(Capture{&stream, mode, std::this_thread::get_id()});
    });
}

hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t* graph) {
    NOTE_CALL;
    return api([&] {
        *graph = nullptr;
        Stream& stream = local_stream(handle);
        std::shared_ptr<Capture> capture = stream.capture;
        require(bool(capture), hipErrorIllegalState, "the stream is not capturing");
        require(capture->origin == &stream, hipErrorStreamCaptureUnmatched, "the capture began on another stream");
        require(capture->mode == hipStreamCaptureModeRelaxed || capture->thread == std::this_thread::get_id(),
                hipErrorStreamCaptureWrongThread, "the capture began in another thread");
        bool joined = disband(capture);
        require(!capture->invalidated, hipErrorStreamCaptureInvalidated, "the capture has been invalidated");
        require(joined, hipErrorStreamCaptureUnjoined, "a stream joined the capture and was not waited for");
        *graph = graphs().add(std::make_shared<Graph>(Graph{stream.device, std::move(capture->work)}));
    });
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph, unsigned long long flags) {
    NOTE_CALL;
    return api([&] {
        require(flags == 0, hipErrorNotSupported, "no flags are modelled");
        *executable = executables().add(graphs()[graph]);
    });
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t handle) {
    NOTE_CALL;
    return api([&] {
        Stream& stream = local_stream(handle);
        std::shared_ptr<Graph> graph = executables()[executable];
        require(graph->device == stream.device, hipErrorInvalidHandle, "the graph belongs to another device");
        forbid_in_capture(stream, hipErrorStreamCaptureUnsupported, "a graph was launched during a capture");
        enqueue(stream, [graph] {
            for (const Work& work : graph->work) work();
        });
    });
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
    NOTE_CALL;
    return api([&] { graphs().remove(graph); });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
    NOTE_CALL;
    return api([&] { executables().remove(executable); });
}
