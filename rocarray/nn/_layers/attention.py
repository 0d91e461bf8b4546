"""Attention with several heads."""

from typing import Any

from numpy.typing import DTypeLike

from rocarray import broadcast_to, concatenate
from rocarray._core.hints import DeviceLike
from rocarray._core.ndarray import ndarray
from rocarray.nn import functional, init
from rocarray.nn._functional.attention import as_mask, attention_weights, causal_mask
from rocarray.nn._functional.dropout import probability
from rocarray.nn._functional.operands import operand
from rocarray.nn._layers.linear import Linear
from rocarray.nn._layers.parameters import new_parameter
from rocarray.nn._module import Module

_NAME = "MultiheadAttention"


class MultiheadAttention(Module):
    """Projects queries, keys and values, attends in `num_heads` slices of `embed_dim`, and projects the result.

    Keys have `kdim` features and values `vdim`. `add_bias_kv` appends a learned key and value to each sequence,
    and `add_zero_attn` a pair of zeros.
    """

    _shown = ("embed_dim", "num_heads", "dropout", "batch_first")

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        if embed_dim < 1 or num_heads < 1 or embed_dim % num_heads:
            raise ValueError(f"{_NAME}: embed_dim={embed_dim} cannot be shared equally by {num_heads} heads")
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.kdim, self.vdim = embed_dim if kdim is None else kdim, embed_dim if vdim is None else vdim
        self.dropout, self.add_zero_attn, self.batch_first = probability(_NAME, dropout), add_zero_attn, batch_first

        def parameter(is_wanted: bool, *shape: int) -> Any:
            return new_parameter(shape, device, dtype) if is_wanted else None

        is_packed = self.kdim == self.vdim == embed_dim
        self.in_proj_weight = parameter(is_packed, 3 * embed_dim, embed_dim)
        self.q_proj_weight = parameter(not is_packed, embed_dim, embed_dim)
        self.k_proj_weight = parameter(not is_packed, embed_dim, self.kdim)
        self.v_proj_weight = parameter(not is_packed, embed_dim, self.vdim)
        self.in_proj_bias = parameter(bias, 3 * embed_dim)
        self.bias_k, self.bias_v = parameter(add_bias_kv, 1, 1, embed_dim), parameter(add_bias_kv, 1, 1, embed_dim)
        self.out_proj = Linear(embed_dim, embed_dim, bias, device, dtype)

        for name, each in self.named_parameters():
            if name.endswith("proj_weight"):
                init.xavier_uniform_(each)
            elif name.endswith("bias"):
                init.zeros_(each)
            elif name.startswith("bias_"):
                init.xavier_normal_(each)

    def _batched(self, x: ndarray) -> ndarray:
        """A view with the axes (batch, position, feature)."""
        return x[None] if x.ndim == 2 else x if self.batch_first else x.swapaxes(0, 1)

    def _check_shapes(self, query: ndarray, key: ndarray, value: ndarray) -> None:
        if query.ndim in (2, 3) and query.ndim == key.ndim == value.ndim:
            q, k, v = (self._batched(each).shape for each in (query, key, value))
            if q[0] == k[0] and k[:2] == v[:2] and (q[2], k[2], v[2]) == (self.embed_dim, self.kdim, self.vdim):
                return
        layout = "(N, {}, {})" if self.batch_first else "({}, N, {})"
        wanted = ", ".join(map(layout.format, "LSS", (self.embed_dim, self.kdim, self.vdim)))
        raise ValueError(f"{_NAME} takes the shapes {wanted}, not {query.shape}, {key.shape}, {value.shape}")

    def _project(self, query: ndarray, key: ndarray, value: ndarray) -> list[ndarray]:
        thirds = [slice(place * self.embed_dim, (place + 1) * self.embed_dim) for place in range(3)]
        packed, bias = self.in_proj_weight, self.in_proj_bias
        if packed is not None and query is key is value:
            together = functional.linear(query, packed, bias)
            return [together[..., third] for third in thirds]
        apart = [self.q_proj_weight, self.k_proj_weight, self.v_proj_weight]
        return [
            functional.linear(x, weight if packed is None else packed[third], None if bias is None else bias[third])
            for x, weight, third in zip((query, key, value), apart, thirds, strict=True)
        ]

    def _extended(self, x: ndarray, learned: ndarray | None) -> ndarray:
        if learned is not None:
            x = concatenate([x, broadcast_to(learned.astype(x.dtype), (len(x), 1, self.embed_dim))], 1)
        return functional.pad(x, (0, 0, 0, 1)) if self.add_zero_attn else x

    def _masks(self, padding: Any, mask: Any, is_causal: bool, query: ndarray, keys: int, is_single: bool) -> list[Any]:
        """Return the masks as `attention_weights` takes them, to be broadcast to (N, heads, L, S)."""
        batch, queries, heads = len(query), query.shape[1], self.num_heads
        masks = []
        if padding is not None:
            padding = as_mask(_NAME, "key_padding_mask", padding, query)
            wanted = (keys,) if is_single else (batch, keys)
            if padding.shape != wanted:
                raise ValueError(f"{_NAME}: key_padding_mask must have the shape {wanted}, not {padding.shape}")
            masks.append(padding.reshape(batch, 1, 1, keys))
        if mask is not None:
            mask = as_mask(_NAME, "attn_mask", mask, query)
            shared, each = (queries, keys), (batch * heads, queries, keys)
            if mask.shape not in (shared, each):
                raise ValueError(f"{_NAME}: attn_mask must have the shape {shared} or {each}, not {mask.shape}")
            masks.append(mask if mask.ndim == 2 else mask.reshape(batch, heads, queries, keys))
        elif is_causal:
            masks.append(~causal_mask(queries, keys, query))
        if appended := (self.bias_k is not None) + bool(self.add_zero_attn):
            masks = [functional.pad(each, (0, appended)) for each in masks]
        return [~each if each.dtype == bool else each for each in masks]

    def _heads(self, x: ndarray) -> ndarray:
        return x.reshape(*x.shape[:2], self.num_heads, self.head_dim).swapaxes(1, 2)

    def forward(
        self,
        query: Any,
        key: Any,
        value: Any,
        key_padding_mask: Any = None,
        need_weights: bool = True,
        attn_mask: Any = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[ndarray, ndarray | None]:
        """Return the result and the attention weights, or None for them.

        The shapes are (L, N, E), with `batch_first` (N, L, E), or for one sequence (L, E). A boolean mask is true where
        a query may *not* attend, and any other is added to the scores. `is_causal` stands in for a missing `attn_mask`.
        """
        query, key, value = (operand(each, self.out_proj.weight) for each in (query, key, value))
        self._check_shapes(query, key, value)
        is_single = query.ndim == 2
        q, k, v = map(self._batched, self._project(query, key, value))
        masks = self._masks(key_padding_mask, attn_mask, is_causal, q, k.shape[1], is_single)
        k, v = self._extended(k, self.bias_k), self._extended(v, self.bias_v)

        weights = attention_weights(self._heads(q), self._heads(k), masks, self.dropout * self.training, None)
        joined = (weights @ self._heads(v)).swapaxes(1, 2)
        if not (is_single or self.batch_first):
            joined = joined.swapaxes(0, 1)
        result = self.out_proj(joined.reshape(query.shape))
        if not need_weights:
            return result, None
        weights = weights.mean(1) if average_attn_weights else weights
        return result, weights[0] if is_single else weights
