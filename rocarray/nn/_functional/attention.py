"""Scaled dot-product attention (Vaswani et al., 2017): two matrix products around a softmax."""

import math
from typing import Any

from rocarray import arange, where
from rocarray._core.dtypes import dtype_kind
from rocarray._core.ndarray import ndarray
from rocarray.nn._autograd import autocast_narrow
from rocarray.nn._functional.dropout import dropout
from rocarray.nn._functional.operands import floats, operand
from rocarray.nn._functional.softmax import Softmax


def as_mask(name: str, what: str, value: Any, like: ndarray) -> ndarray:
    mask = operand(value, like)
    if dtype_kind(mask.dtype) not in "bf":
        raise TypeError(f"{name}: {what} must be boolean or floating-point, not {mask.dtype}")
    return mask


def causal_mask(queries: int, keys: int, like: ndarray) -> ndarray:
    """True where a key is no later than the query."""
    return arange(keys, device=like.device) <= arange(queries, device=like.device)[:, None]


def attention_weights(query: ndarray, key: ndarray, masks: list[ndarray], p: float, scale: float | None) -> ndarray:
    """A boolean mask is true where a query may attend, and any other is added to the scores."""
    # Scaling first keeps the products of float16 from overflowing.
    scores = (query * (1 / math.sqrt(max(query.shape[-1], 1)) if scale is None else float(scale))) @ key.mT
    for mask in masks:
        scores = where(mask, scores, -math.inf) if mask.dtype == bool else scores + mask.astype(scores.dtype)
    return dropout(Softmax.apply(scores, -1, bool(masks)), p)


def scaled_dot_product_attention(
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
) -> ndarray:
    """Return `softmax(scale * query @ key.mT) @ value`, for the shapes (..., L, E), (..., S, E) and (..., S, V).

    `attn_mask` broadcasts to (..., L, S). It is true where a query may attend, or has numbers to add to the scores.
    A query that may attend to nothing gives zeros.
    """
    name = "scaled_dot_product_attention"
    query = autocast_narrow(floats(name, query))
    key, value = (autocast_narrow(floats(name, each, query)) for each in (key, value))
    rank = min(query.ndim, key.ndim, value.ndim)
    if rank < 2 or query.shape[-1] != key.shape[-1] or key.shape[-2] != value.shape[-2]:
        raise ValueError(f"{name}: the shapes {query.shape}, {key.shape} and {value.shape} do not fit together")
    masks = [] if attn_mask is None else [as_mask(name, "attn_mask", attn_mask, query)]
    if is_causal:
        masks.append(causal_mask(query.shape[-2], key.shape[-2], query))
    return attention_weights(query, key, masks, dropout_p, scale) @ value
