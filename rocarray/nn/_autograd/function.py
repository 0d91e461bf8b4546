"""Operations with derivatives of the user's own."""

from typing import Any

from rocarray.nn._autograd.context import apply_function


class Function:
    """The base of an operation that has a static `forward` and `backward`, and is called as `apply(*arguments)`.

    Both methods see plain arrays in place of tensors. `ctx` has `save_for_backward`, `saved_tensors`,
    `needs_input_grad` and `mark_non_differentiable`, and takes any other attribute.
    """

    @staticmethod
    def forward(ctx: Any, *arguments: Any, **keywords: Any) -> Any:
        """Return the result, or a tuple of results."""
        raise NotImplementedError("a subclass of nn.Function must define the static method forward(ctx, ...)")

    @staticmethod
    def backward(ctx: Any, *gradients: Any, **keywords: Any) -> Any:
        """Return a gradient or None for each argument, given that of each result, which may be read-only."""
        raise NotImplementedError(f"{ctx!r} has no derivative: it must define the static method backward(ctx, ...)")

    @classmethod
    def apply(cls, *arguments: Any) -> Any:
        """Call `forward` and record it. The results are tensors if any argument is one."""
        return apply_function(cls, *arguments)
