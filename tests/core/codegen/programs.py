"""Sources whose kernels use each of some loops and folds, to show that a compiler accepts them."""

from rocarray._core.codegen import scalar
from rocarray._core.codegen.body import memory_type
from rocarray._core.codegen.definitions import Fold
from rocarray._core.codegen.source import assemble
from rocarray._core.codegen.types import C_TYPES
from rocarray._core.drivers.target import Target

HOST = Target("host", "", 1)
PER_KERNEL = 16


def use(definition, name, slot):
    """A statement that feeds a definition from memory and stores its results, so that none of it is dropped."""
    inputs = ", ".join(f"*({memory_type(char)}*)(at + {slot + 16 * j})" for j, char in enumerate(definition.inputs))
    outputs = [f"*({C_TYPES[char]}*)(at + {slot + 48 + 16 * j})" for j, char in enumerate(definition.outputs)]
    if not isinstance(definition, Fold):
        return f"{name}({inputs}, {', '.join(outputs)});"
    state = f"{name}::merge({name}::lift({inputs}), *({name}::State*)(at + {slot + 64}))"
    return f"{outputs[0]} = {name}::finish({name}::merge({state}, {name}::start()), *(f64*)at);"


def program(target, definitions):
    lines = [f'#include "{header}"' for header in scalar.headers(definitions, "")]
    for k, definition in enumerate(definitions):
        define = scalar.fold_struct if isinstance(definition, Fold) else scalar.loop_function
        lines.append(define(definition, f"piece{k}"))
    opening, thread = ('extern "C" void', "0") if target == HOST else ("RA_KERNEL(256)", "thread_index()")
    for start in range(0, len(definitions), PER_KERNEL):
        batch = enumerate(definitions[start : start + PER_KERNEL])
        lines.append(f"{opening} kernel{start}(char* data) {{ char* at = data + {thread} * {PER_KERNEL * 96};")
        lines += [*(use(definition, f"piece{start + k}", 96 * k) for k, definition in batch), "}"]
    return assemble(target, "\n".join(lines))


def assert_has_every_kernel(code, definitions):
    assert code.startswith(b"\x7fELF")
    assert all(f"kernel{start}\0".encode() in code for start in range(0, len(definitions), PER_KERNEL))
