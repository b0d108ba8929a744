"""A frame's columns as arrays, whether they are whole, partly NULL or absent."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def texts(questions: pd.DataFrame, column: str) -> pa.Array:
    """Unknown text is empty."""
    if column not in questions:
        return pa.array([""] * len(questions), pa.large_string())
    given = questions[column]
    values = pa.array(
        (given if given.dtype == "str" else given.astype("str")).array, pa.large_string()
    )
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    return values.fill_null("") if values.null_count else values


def numbers(questions: pd.DataFrame, column: str) -> np.ndarray:
    """An unknown number is NaN, of which every comparison is false."""
    if column not in questions:
        return np.full(len(questions), np.nan)
    return questions[column].to_numpy(float, na_value=np.nan)


def lengths(texts: pa.Array) -> np.ndarray:
    """In bytes, which costs nothing to count."""
    return pc.binary_length(texts).to_numpy()


def beginnings(texts: pa.Array, characters: int) -> pa.Array:
    return pc.utf8_slice_codeunits(texts, 0, characters)


def joined(titles: pa.Array, bodies: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(titles, bodies, pa.scalar("\n", titles.type))


def matching(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
