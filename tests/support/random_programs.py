"""Seeded random NumPy programs, as lines of source, that put the window's rules under strain.

Chance alone seldom sets two clashing accesses side by side, and every kernel costs a compile. So a program is one
shuffled deck of hazards, a card for each rule, on random operands and with ordinary lines in between.
"""

import random
from typing import NamedTuple

import numpy

SHAPES = ((6, 8), (17, 20), (8, 8), (4, 5, 8), (33, 36), (3, 301), (3, 18, 17))
DTYPES = ("float32", "int32", "float64", "float16", "uint8")
# Every result of these has one right bit pattern. Each takes two arrays of real numbers.
EXACT = ("{} + {}", "{} - {}", "{} * 0.5 - {}", "xp.where({0} > {1}, {0}, {1})", "abs({}) + {} * 2", "{} / 3 + {}")
UPDATES = ("xp.add({0}, {1}, out={0}, casting='unsafe')", "{0}[...] = {1}", "{0}[...] = {1} + {0}")


class Line(NamedTuple):
    source: str
    inexact: str | None = None  # the name that it binds to a result which may differ from NumPy's by rounding
    place: str = "here"  # or "stream", "thread" or "both"


def numpy_scope(observe):
    """What a program may use beside its inputs, as it acts under NumPy."""
    return {
        "xp": numpy,
        "observe": observe,  # note the values that an array has now
        "export": lambda array: array,  # what other code sees through the array's address
    }


class Writer:
    """Writes a program while running it under NumPy, so that every line fits the arrays that exist.

    Its results are the names that are a letter and a number. Most have `shape`, or broadcast to it.
    """

    def __init__(self, seed, shapes=SHAPES, dtypes=DTYPES):
        self.random = random.Random(seed)
        self.shape = shape = shapes[seed % len(shapes)]
        self.scope = numpy_scope(lambda array: None)
        self.lines = []
        self.place = "here"
        values, other = numpy.random.default_rng(seed), dtypes[seed % len(dtypes)]
        padded, wide = tuple(extent + 2 for extent in shape), (*shape[:-1], 2 * shape[-1])
        forms = [(shape, "float32"), (shape, other), (padded, "float32"), (shape[::-1], "float32"), (wide, other)]
        self.inputs = {f"x{k}": values.uniform(0, 9, form).astype(dtype) for k, (form, dtype) in enumerate(forms)}
        self.names = list(self.inputs)  # those that later lines may use
        self.first_names = tuple(self.names)
        self.inputs["noise"] = values.uniform(1, 4, shape).astype("float32")  # never written
        self.scope.update({name: array.copy() for name, array in self.inputs.items()})

    def program(self, ordinary):
        """The inputs and the lines: every hazard once, and so many `ordinary` steps."""
        hazards = [
            self.change_shape, self.read_after_write, self.write_after_read, self.write_after_write,
            self.reinterpret, self.write_over_itself, self.use_fold, self.fold_into_operand, self.overlap_own_output,
            self.read_dead_temporary, self.share_address, self.cross_streams, self.fold_differently, self.update_box,
            self.use_rows, self.use_columns_as_rows, self.update_what_passes_read,
        ]  # fmt: skip
        steps = {
            self.compute: 8, self.update: 6, self.fold: 3, self.assemble: 2, self.alias: 2, self.cast: 1,
            self.transcend: 1, self.divide: 1, self.go_complex: 1, self.stencil: 2, self.drop: 8, self.observe: 0.5,
            self.export: 0.4, self.move: 1,
        }  # fmt: skip
        deck = hazards + self.random.choices(list(steps), list(steps.values()), k=ordinary)
        self.random.shuffle(deck)
        for step in deck:
            step()
        return self.inputs, self.lines

    # ---- lines and operands

    def emit(self, source, inexact=None):
        with numpy.errstate(all="ignore"):
            exec(source, self.scope)
        self.lines.append(Line(source, inexact, self.place))

    def bind(self, expression, inexact=False, reuse=True):
        name = f"t{len(self.lines)}"
        self.emit(f"{name} = {expression}", name if inexact else None)
        if reuse:
            self.names.append(name)
        return name

    def value(self, expression):
        return eval(expression, self.scope)

    def pick(self):
        """A name, most often a recent one."""
        return self.names[-1 - min(int(self.random.expovariate(0.35)), len(self.names) - 1)]

    def view(self, shape=None, broadcast=True):
        """An expression for a view of the given shape or, if allowed, of one that broadcasts to it."""
        shape = shape or self.shape
        while True:
            name = self.pick() if self.random.random() < 0.8 else self.random.choice(self.first_names)
            has = self.scope[name].shape
            if len(has) == len(shape):
                for turn in self.random.choice(9 * [("", ".T")] + [(".T", "")]):
                    if all(a >= b for a, b in zip(has[::-1] if turn else has, shape, strict=True)):
                        return self.part(name + turn, shape, broadcast)
            stretches = all(a in (1, b) for a, b in zip(has[::-1], shape[::-1], strict=False))
            if broadcast and stretches and len(has) <= len(shape):
                return name

    def part(self, array, shape, broadcast=False):
        has = self.value(array).shape
        if has == shape and self.random.random() < 0.85:
            return array
        if broadcast and self.random.random() < 0.3:
            thin = self.random.randrange(len(shape))
            shape = (*shape[:thin], 1, *shape[thin + 1 :])
        return f"{array}[{', '.join(map(self.cut, has, shape))}]"

    def cut(self, length, count):
        step = 2 if length >= 2 * count and self.random.random() < 0.5 else 1
        start = self.random.randrange(length - (count - 1) * step)
        last = start + (count - 1) * step
        if self.random.random() < 0.1:
            return f"{last}:{start - 1 if start else ''}:{-step}"
        return f"{start}:{last + 1}:{step}"

    def whole(self):
        return self.view(broadcast=False)

    def fresh(self):
        """An expression for new finite values, all but surely different from each other and from any before."""
        return f"(noise * {self.random.uniform(1, 2):.3f})"

    def rivals(self):
        """Two views of one array that have the program's shape, and share elements at different positions."""
        if self.random.random() < 0.4:
            array = self.whole()
            return array, f"{array}[::-1]"
        corners = self.random.sample(list(numpy.ndindex(*[3] * len(self.shape))), 2)
        return [f"x2[{', '.join(f'{a}:{a + n}' for a, n in zip(at, self.shape, strict=True))}]" for at in corners]

    def write(self, target, source):
        # Casting an out-of-range float to an integer has no defined result, so integers get only integers.
        if self.value(target).dtype.kind != "f" and self.value(source).dtype.kind == "f":
            source = f"({source} > 3)"
        self.emit(self.random.choice(UPDATES).format(target, source))

    def axis(self):
        return self.random.randrange(len(self.shape))

    # ---- hazards

    def change_shape(self):
        smaller = tuple(extent - 1 for extent in self.shape)
        self.bind(f"{self.view(smaller, broadcast=False)} + {self.view(smaller)}", reuse=False)
        self.compute()

    def read_after_write(self):
        written, read = self.rivals()
        self.write(written, self.fresh())
        self.bind(f"{read} * 2")

    def write_after_read(self):
        written, read = self.rivals()
        self.bind(f"{read} * 2")
        self.write(written, self.fresh())
        self.bind(f"{written} * 2", reuse=False)

    def write_after_write(self):
        one, other = self.rivals()
        for first, second in (one, other), (other, one):  # in one of the two orders, a single loop would be right
            self.emit(f"{first}[...] = {self.fresh()}; {second}[...] = {self.fresh()}")
            self.emit(f"observe({first})")

    def reinterpret(self):
        name = self.bind(self.fresh())
        if self.random.random() < 0.5:
            self.emit(f"{name}.view('int32')[...] += 4096")
        self.bind(f"{name}.view('int32') + 1", reuse=False)

    def write_over_itself(self):
        """All rows are one. Which write wins is not defined, but every row must then read the same."""
        self.emit(f"rows = xp.broadcast_to(xp.empty({self.shape[1:]}, 'float32'), {self.shape})")
        self.emit(f"rows.flags.writeable = True; rows[...] = {self.fresh()}; rows = rows * 2")
        self.bind("rows - rows[::-1]", reuse=False)

    def use_fold(self):
        name = self.bind(self.fresh())
        top = self.bind(f"{name}.max(axis={self.axis()}, keepdims=True)")
        self.bind(f"{name} - {top}")

    def use_rows(self):
        """Work on the results of folds along rows, in place too, and use them straight or turned around."""
        name = self.bind(self.fresh())
        top = self.bind(f"{name}.max(axis=-1, keepdims=True)")
        for _ in range(self.random.randint(1, 3)):
            row = self.view((*self.shape[:-1], 1), broadcast=False)
            self.write(*self.random.sample([top, row], 2))
            self.write(name, f"({name} - {self.random.choice([top, top, row, f'{top}[::-1]'])})")
            top = self.bind(f"{name}.min(axis=-1, keepdims=True)")

    def use_columns_as_rows(self):
        """In a square, the results for the columns have the shape of those for the rows."""
        square = f"noise[{'0, ' * (len(self.shape) - 2)}:3, :3]"
        self.bind(f"{square} - {square}.max(axis=0)[:, None]", reuse=False)

    def update_what_passes_read(self):
        """An array, and a value for each of its rows, are in memory before a fold and change on either side of it."""
        name, row = self.bind(self.fresh(), reuse=False), self.bind(f"{self.fresh()}[..., :1].copy()", reuse=False)
        self.emit(f"observe({row})")
        self.emit(f"{name} *= {row}")
        self.emit(f"{row} += {name}.max(axis=-1, keepdims=True)")
        self.bind(f"{name} - {row}", reuse=False)

    def fold_into_operand(self):
        """Fold into an array that was just read, and then into the end of the fold's own input."""
        name = self.bind(self.fresh())
        top = self.bind(f"{name}.max(axis=-1)", reuse=False)
        self.emit(f"({name} + {top}[::-1, ..., None]).max(axis=-1, out={top})")
        self.emit(f"{name}.max(axis=-1, out={name}.ravel()[-{top}.size :].reshape({top}.shape))")

    def fold_differently(self):
        """Neighbouring folds differ in the size of their elements, and then in their axes."""
        self.bind("xp.divide(noise, 3, dtype='float64').sum(axis=-1)", inexact=True, reuse=False)
        for axis in (-1, 0):
            self.bind(f"noise.max(axis={axis})", reuse=False)

    def overlap_own_output(self):
        target, source = self.rivals()
        self.write(target, source)
        self.write(source, target)

    def read_dead_temporary(self):
        self.bind(f"{self.fresh()}[::-1] + {self.view()}")

    def share_address(self):
        """Other code reads and writes between our operations, and goes on after the array has died."""
        name = self.bind(self.fresh(), reuse=False)
        self.emit(f"theirs = export({name})")
        self.bind(f"{name} * 2")
        self.emit("theirs[...] += 1")
        self.emit(f"{name} *= 2; del {name}")
        self.emit("observe(theirs)")

    def cross_streams(self):
        """Work waits on the default stream while another one reads its result and overwrites its input."""
        self.place = self.random.choice(["here", "thread"])
        source = self.whole()
        name = self.bind(f"{source} + {self.fresh()}")
        self.place = self.random.choice(["stream", "both"])
        self.write(source, name)
        self.move()

    def update_box(self):
        """Write a whole view, and then parts of it."""
        name = self.bind(f"{self.whole()} * 2")
        for _ in range(self.random.randint(1, 3)):
            box = tuple(self.random.choice([1, extent // 2, extent - 1, extent]) for extent in self.shape)
            starts = [self.random.randint(0, extent - size) for extent, size in zip(self.shape, box, strict=True)]
            slices = ", ".join(f"{start}:{start + size}" for start, size in zip(starts, box, strict=True))
            self.write(f"{name}[{slices}]", self.view(box))

    # ---- ordinary steps

    def compute(self):
        self.bind(self.random.choice(EXACT).format(self.whole(), self.view()))

    def update(self):
        self.write(self.whole(), self.view())

    def cast(self):
        self.bind(f"{self.whole()}.astype('{self.random.choice(['float32', 'float64'])}')")

    def transcend(self):
        self.bind(f"xp.{self.random.choice(['sin', 'tanh'])}({self.whole()} * xp.float32(0.3))", inexact=True)

    def divide(self):
        pair = [f"{letter}{len(self.lines)}" for letter in "qr"]
        self.emit(f"{', '.join(pair)} = xp.divmod({self.whole()}, 3)")
        self.names += pair

    def go_complex(self):
        name = self.bind(f"{self.fresh()} * 1j + {self.view()}", reuse=False)
        part, other = self.random.sample([f"{name}.real", f"{name}.imag"], 2)
        self.write(part, self.view())
        self.bind(f"{part} - {other}")

    def stencil(self):
        inner = ", ".join(["1:-1"] * len(self.shape))
        self.emit(f"x2[{inner}] += ({self.part('x2', self.shape)} - {self.part('x2', self.shape)}) * 0.5")

    def assemble(self):
        axis = self.axis()
        if self.random.random() < 0.5:
            self.bind(f"xp.roll({self.whole()}, {self.random.choice([1, -1, 4])}, {axis})")
        else:
            first = self.random.randrange(1, self.shape[axis])
            shapes = [(*self.shape[:axis], n, *self.shape[axis + 1 :]) for n in (first, self.shape[axis] - first)]
            parts = [self.view(shape, broadcast=False) for shape in shapes]
            self.bind(f"xp.concatenate([{', '.join(parts)}], axis={axis})")

    def fold(self):
        axis = self.random.choice(["", "axis=0", f"axis={self.axis()}, keepdims=True", "axis=-1, keepdims=True"])
        for _ in range(self.random.randint(1, 2)):
            kind = self.random.choice(["sum", "sum", "mean", "max", "argmax"])
            # Positive terms of a bounded size make a sum's error small beside its value.
            self.bind(f"xp.fmin(abs({self.whole()}), 9).{kind}({axis})", inexact=kind in ("sum", "mean"))

    def alias(self):
        self.bind(self.whole())

    def drop(self):
        name = self.pick()
        if name not in self.inputs:
            self.names.remove(name)
            self.emit(f"del {name}")

    def observe(self):
        self.emit(f"observe({self.pick()})")

    def export(self):
        self.emit(f"e{len(self.lines)} = export({self.whole()})")

    def move(self):
        self.place = self.random.choice(["here", "here", "stream", "thread", "both"])
