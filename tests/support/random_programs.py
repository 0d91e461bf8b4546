"""Seeded random NumPy programs, as lines of source, that put the window's rules under strain."""

import random
from typing import NamedTuple

import numpy

DTYPES = ("float32", "float64", "int32", "float16", "uint8")
# Every result of these has one right bit pattern. Each takes two arrays of real numbers.
EXACT = ("{} + {}", "{} - {}", "{} * 0.5 - {}", "xp.where({0} > {1}, {0}, {1})", "abs({}) + {} * 2", "{} / 3 + {}")
UPDATES = ("xp.add({0}, {1}, out={0}, casting='unsafe')", "{0}[...] = {1}", "{0}[...] = {1} + {0}")


class Line(NamedTuple):
    source: str
    inexact: str | None = None  # the name that it binds to a result which may differ from NumPy's by rounding
    place: str = "here"  # or "stream", "thread" or "both"


class Writer:
    """Writes a program while running it under NumPy, so that every line fits the arrays that exist."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.height, self.width = self.random.choice([(6, 8), (8, 8), (17, 20), (33, 36), (3, 301)])
        self.dtypes = ["float32", self.random.choice(DTYPES)]
        self.scope = {"xp": numpy, "observe": lambda array: None, "export": lambda array: None}
        self.names = []
        self.lines = []
        self.place = "here"
        h, w = self.height, self.width
        values = numpy.random.default_rng(seed)
        self.inputs = {
            f"x{index}": values.uniform(0, 9, shape).astype(self.random.choice(self.dtypes))
            for index, shape in enumerate([(h, w), (h, w), (h + 2, w + 2), (w, h), (h, 2 * w)])
        }
        self.scope.update({name: array.copy() for name, array in self.inputs.items()})
        self.names.extend(self.inputs)

    def program(self, length):
        kinds = {
            self.compute: 10, self.update: 8, self.update_box: 4, self.fold: 4, self.assemble: 2, self.alias: 2,
            self.cast: 1, self.transcend: 1, self.drop: 6, self.observe: 0.5, self.export: 0.4, self.move: 0.7,
        }  # fmt: skip
        while len(self.lines) < length:
            self.random.choices(list(kinds), list(kinds.values()))[0]()
        return self.inputs, self.lines

    def emit(self, source, inexact=None):
        with numpy.errstate(all="ignore"):
            exec(source, self.scope)
        self.lines.append(Line(source, inexact, self.place))

    def bind(self, expression, inexact=False):
        name = f"t{len(self.lines)}"
        self.emit(f"{name} = {expression}", name if inexact else None)
        self.names.append(name)
        return name

    def pick(self):
        """A name, most often a recent one."""
        return self.names[-1 - min(int(self.random.expovariate(0.35)), len(self.names) - 1)]

    def view(self, height=None, width=None, broadcast=True):
        """An expression for a view of the given shape or, if allowed, of one that broadcasts to it."""
        height, width = height or self.height, width or self.width
        while True:
            name = self.pick() if self.random.random() < 0.8 else self.random.choice(list(self.inputs))
            shape = self.scope[name].shape
            if len(shape) == 2 and (shape[0] < height or shape[1] < width or self.random.random() < 0.1):
                name, shape = f"{name}.T", shape[::-1]
            if len(shape) == 2 and shape[0] >= height and shape[1] >= width:
                if shape == (height, width) and self.random.random() < 0.75:
                    return name
                if broadcast and self.random.random() < 0.15:
                    height, width = self.random.choice([(1, width), (height, 1)])
                return f"{name}[{self.cut(shape[0], height)}, {self.cut(shape[1], width)}]"
            name = name.removesuffix(".T")
            if broadcast and self.scope[name].shape in [(), (width,), (1, width), (height, 1)]:
                return name

    def cut(self, length, count):
        step = 2 if length >= 2 * count and self.random.random() < 0.5 else 1
        start = self.random.randrange(length - (count - 1) * step)
        last = start + (count - 1) * step
        if self.random.random() < 0.15:
            return f"{last}:{start - 1 if start else ''}:{-step}"
        return f"{start}:{last + 1}:{step}"

    def whole(self):
        return self.view(broadcast=False)

    def fitted(self, target, source):
        """Casting an out-of-range float to an integer has no defined result, so integers get only integers."""
        if eval(target, self.scope).dtype.kind != "f" and eval(source, self.scope).dtype.kind == "f":
            return f"({source} > 3)"
        return source

    def compute(self):
        self.bind(self.random.choice(EXACT).format(self.whole(), self.view()))

    def cast(self):
        self.bind(f"{self.whole()}.astype('{self.random.choice(DTYPES[:2])}')")

    def transcend(self):
        self.bind(f"xp.{self.random.choice(['sin', 'tanh'])}({self.whole()} * xp.float32(0.3))", inexact=True)

    def update(self):
        target = self.whole()
        self.emit(self.random.choice(UPDATES).format(target, self.fitted(target, self.view())))

    def update_box(self):
        """Write a whole view, and then parts of it."""
        name = self.bind(f"{self.whole()} * 2")
        for _ in range(self.random.randint(1, 3)):
            height = self.random.choice([1, self.height - 1, self.height])
            width = self.random.choice([1, self.width // 2, self.width - 1, self.width])
            row, column = self.random.randint(0, self.height - height), self.random.randint(0, self.width - width)
            target = f"{name}[{row}:{row + height}, {column}:{column + width}]"
            self.emit(self.random.choice(UPDATES).format(target, self.fitted(target, self.view(height, width))))

    def assemble(self):
        if self.random.random() < 0.5:
            self.bind(f"xp.roll({self.whole()}, {self.random.choice([1, -1, 4])}, {self.random.randrange(2)})")
        else:
            left = self.random.randrange(1, self.width)
            parts = [self.view(None, width, broadcast=False) for width in (left, self.width - left)]
            self.bind(f"xp.concatenate([{', '.join(parts)}], axis=1)")

    def fold(self):
        axis = self.random.choice(["", "axis=0", "axis=1, keepdims=True"])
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
        self.emit(f"export({self.pick()})")

    def move(self):
        self.place = self.random.choice(["here", "here", "stream", "thread", "both"])
