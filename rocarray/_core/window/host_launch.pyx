"""Shapes a program for the CPU, and launches it on the thread pool. The loops over the axes are in host_job.h."""

from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from rocarray._core.drivers.driver cimport LaunchShape
from rocarray._core.dtypes cimport item_size
from rocarray._core.window.placement cimport place
from rocarray._core.window.program cimport ADJACENT, HOST, PROGRAM_WORDS, STRIDED, UNIFORM, Loops, Operand, Range


cdef extern from "rocarray/_core/window/host_job.h" namespace "rocarray":
    const int64_t BLOCK "BLOCK"
    const int64_t LARGE_SPAN

    ctypedef struct JobFold:
        void* merge
        void* finish
        int64_t address
        double divisor
        int64_t item_size
        int64_t state_size

    cdef cppclass Job:
        void* kernel
        int64_t rank, operand_count, box_count, fold_count
        int64_t outer, folded, inner
        int64_t cost, threads, tasks, splits, span_points
        char* partials
        int64_t* extents()
        int64_t* addresses()
        int64_t* guards()
        int64_t* steps(int64_t operand)
        int64_t* ranges(int64_t box)
        JobFold* folds()
        int64_t* constants()


cdef extern from "rocarray/_core/window/host_elements.h" namespace "rocarray":
    void plan_elements(Job* job)
    void elements_task(const void* job, long task)


cdef extern from "rocarray/_core/window/host_reduction.h" namespace "rocarray":
    size_t plan_reduction(Job* job)
    void plan_finish(Job* job)
    void reduction_task(const void* job, long task)
    void finish_task(const void* job, long task)


cdef void choose_loops(Program program) noexcept:
    cdef Operand* operand
    cdef int64_t step
    cdef int index
    memset(&program.loops, 0, sizeof(Loops))  # one kernel serves every rank
    program.loops.skeleton = HOST
    program.collapse(False, 2)
    for index in range(program.operand_count):
        operand = &program.operands[index]
        step = operand.steps[program.rank - 1]
        if operand.buffer and (step == item_size(operand.code) or program.points <= 1):
            operand.stepping = ADJACENT
        else:
            operand.stepping = UNIFORM if operand.buffer and step == 0 else STRIDED


cdef int launch(Program program, Kernel kernel, Stream stream) except -1:
    cdef int64_t arguments[2 * PROGRAM_WORDS]
    cdef Job* job = <Job*>arguments
    cdef size_t nbytes, partial_bytes = 0
    cdef int index, rank = program.rank
    job.kernel, job.rank, job.operand_count = kernel.entries[0], rank, program.operand_count
    job.box_count, job.fold_count = program.box_count, program.fold_count
    job.outer, job.folded, job.inner = program.outer, program.folded, program.inner
    job.cost, job.threads = program.cost + program.operand_count, stream.device.compute_units
    job.span_points = BLOCK if program.is_staged else LARGE_SPAN
    memcpy(job.extents(), program.extents, rank * sizeof(int64_t))
    memcpy(job.steps(0), program.steps, program.operand_count * rank * sizeof(int64_t))
    memcpy(job.constants(), program.constants, program.constant_count * sizeof(int64_t))
    for index in range(program.box_count):
        memcpy(job.ranges(index), program.ranges[index], rank * sizeof(Range))
    for index in range(program.fold_count):
        job.folds()[index] = JobFold(
            kernel.entries[1 + 2 * index], kernel.entries[2 + 2 * index], 0,
            program.folds[index].divisor, program.folds[index].item_size, program.folds[index].state_size,
        )
    nbytes = (job.constants() + program.constant_count - arguments) * sizeof(int64_t)
    if program.fold_count:
        partial_bytes = plan_reduction(job)
    else:
        plan_elements(job)

    partials = place(program, stream, partial_bytes)
    job.partials = <char*>NULL if partials is None else partials.pointer
    for index in range(program.operand_count):
        job.addresses()[index] = program.operands[index].address
        job.guards()[index] = program.operands[index].box
    for index in range(program.fold_count):
        job.folds()[index].address = program.folds[index].address

    run(<void*>reduction_task if program.fold_count else <void*>elements_task, job, nbytes, stream)
    if partials is not None:
        plan_finish(job)
        run(<void*>finish_task, job, nbytes, stream)
    return 0


cdef inline int run(void* task, Job* job, size_t nbytes, Stream stream) except -1:
    cdef LaunchShape shape
    shape.grid[0], shape.shared_bytes = job.tasks, 0
    shape.grid[1] = shape.grid[2] = shape.block[0] = shape.block[1] = shape.block[2] = 1
    return stream.launch(task, &shape, job, nbytes, None)
