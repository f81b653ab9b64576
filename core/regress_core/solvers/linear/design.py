"""The design matrix, and the way back from its working columns to the user's terms."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from decimal import MAX_PREC, Decimal, localcontext
from functools import cached_property
from itertools import count
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from regress_core.base import Array, Frozen
from regress_core.solvers.linear.blocks import Bumps, Powers, Product, Splines
from regress_core.solvers.linear.chunks import row_chunks
from regress_core.solvers.linear.extended import Pair
from regress_core.solvers.linear.layout import Block, Layout, Lines
from regress_core.solvers.linear.monomials import Key, Monomial, OneSpline, key_of

INTERCEPT = "intercept"
DENSE_WIDTH = 500


@dataclass(frozen=True, eq=False)
class Expansion:
    """A matrix that takes working coefficients to those of powers, as the entries that it has.

    Row 0 is always the constant. Held whole, that of a spectrum would fill hundreds of megabytes.
    """

    rows: Array
    columns: Array
    values: Array

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows.max() + 1, self.columns.max() + 1

    def dense(self) -> Array:
        matrix = np.zeros(self.shape)
        matrix[self.rows, self.columns] = self.values
        return matrix

    def times(self, coefficients: Array) -> Array:
        """Its product with a vector, or with a matrix."""
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(self._matrix @ coefficients)

    @cached_property
    def _matrix(self) -> Any:
        if self.shape[1] <= DENSE_WIDTH:
            return self.dense()
        from scipy.sparse import csr_array  # slow to import, and few fits need it

        return csr_array((self.values, (self.rows, self.columns)), self.shape)


class Effect(Frozen):
    """One term as the user wrote it, such as a category or an interaction, and its `columns`.

    It is the product of its `pieces`, which are functions of its `predictors`.
    """

    pieces: tuple[str, ...]
    predictors: tuple[str, ...]
    columns: tuple[int, ...]

    @property
    def name(self) -> str:
        return " × ".join(self.pieces)


class Design(Frozen):
    """A map from rows of `Data.x` to well-conditioned working columns Z, the intercept first.

    Z spans the same functions as the user's `terms` Φ (raw powers, say): Z = Φ · `to_terms()`.
    `constant` names the columns of x that were left out because they never vary.
    `effects` are given if the terms were chosen, and `warnings` say what the rows cannot support.
    """

    names: tuple[str, ...]
    intercept: bool
    blocks: tuple[Annotated[Block, Field(discriminator="kind")], ...]
    constant: tuple[str, ...] = ()
    effects: tuple[Effect, ...] = ()
    warnings: tuple[str, ...] = ()

    @cached_property
    def _layout(self) -> Layout:
        return Layout.of(self.blocks, int(self.intercept))

    @cached_property
    def _raw_powers(self) -> Expansion:
        return self._expand({})

    @property
    def width(self) -> int:
        return self._layout.width

    @property
    def terms(self) -> tuple[str, ...]:
        names = [name for block in self.blocks for name in block.names(self.names)]
        return (INTERCEPT, *names) if self.intercept else tuple(names)

    @property
    def polynomial(self) -> bool:
        """If so, the functions that it spans do not depend on the rows it was learned from."""
        return not self.spread_blocks

    @property
    def additive(self) -> bool:
        """Whether no column can be a product of two predictors."""
        return not any(isinstance(block, Product | Monomial) for block, _ in self.placed_runs())

    @property
    def spread_blocks(self) -> list[Bumps | Splines]:
        """Those whose centres or knots are spread over a predictor's range."""
        blocks = [block for block, _ in self.placed_runs()]
        own = [block for block in blocks if isinstance(block, Bumps | Splines)]
        return own + [s for b in blocks if isinstance(b, Monomial) for s in b.splines]

    @property
    def degree(self) -> int:
        return max((b.size for b, _ in self.placed_runs() if isinstance(b, Powers)), default=1)

    def placed_blocks(self) -> Iterator[tuple[Block, slice]]:
        """Each block, with the place of its columns."""
        return iter(self._layout.blocks)

    def placed_runs(self) -> Iterator[tuple[Block | Lines, slice]]:
        """The same, with neighbouring straight lines as one."""
        return iter(self._layout.runs)

    def fill(self, x: Array, out: Array) -> None:
        """Write Zᵀ into the first rows of `out`."""
        if self.intercept:
            out[0] = 1
        for block, place in self.placed_runs():
            block.fill(x, out[place])

    def matrix(self, x: Array) -> Array:
        """Z, rows × `width`. For many rows, call it on `row_chunks`."""
        transposed = np.empty((self.width, len(x)))
        self.fill(x, transposed)
        return transposed.T

    def exact_matrix(self, x: Array) -> Pair:
        """Z, with its polynomials in double-double."""
        value, lost = np.ones((self.width, len(x))), np.zeros((self.width, len(x)))
        for block, place in self.placed_blocks():
            if isinstance(block, Powers | Product | Monomial):
                for index, column in enumerate(block.exact_columns(x), start=place.start):
                    value[index], lost[index] = column
            else:
                block.fill(x, value[place])
        return value.T, lost.T

    def predict(self, x: Array, coefficients: Array) -> Array:
        """Z · coefficients, without ever holding all of Z."""
        predicted = np.empty(len(x))
        for rows in row_chunks(len(x), self.width):
            # Unlike BLAS, einsum rounds a row the same way wherever it stands, unless it is alone.
            part, length = x[rows], rows.stop - rows.start
            columns = self.matrix(part if length > 1 else part[[0, 0]])
            predicted[rows] = np.einsum("ij,j->i", columns, coefficients)[:length]
        return predicted

    def to_terms(self) -> Array:
        """The upper triangular matrix that takes coefficients of Z to those of `terms`."""
        return self._raw_powers.dense()[-self.width :]

    def in_terms(self, coefficients: Array) -> Array:
        """`to_terms() @ coefficients`, without that matrix."""
        return self._raw_powers.times(coefficients)[-self.width :]

    def to_powers(self, centres: Mapping[int, float]) -> Expansion:
        """For powers of x − `centres[column]`. Given any, a `Monomial` is left as it is."""
        return self._expand(centres) if centres else self._raw_powers

    def exact_estimates(self, coefficients: Pair) -> Array:
        """`to_terms() @ coefficients` with no rounding, as the sums may cancel heavily."""
        with localcontext(prec=MAX_PREC):
            exact = [Decimal(high) + Decimal(low) for high, low in zip(*coefficients, strict=True)]
            sums = [Decimal(0)] * (self.width + (not self.intercept))
            for row, column, value in self.expansion({}, Decimal):
                sums[row] += value * exact[column]
        return np.array(sums[-self.width :], dtype=np.float64)

    def up_to_degree(self, degree: int) -> tuple["Design", list[int]]:
        """The design without its higher powers, and which of these columns it keeps."""
        blocks, kept = [], [0] * self.intercept
        for block, place in self.placed_blocks():
            blocks.append(block.truncated(degree) if isinstance(block, Powers) else block)
            kept += range(place.start, place.start + blocks[-1].size)
        return self.changed(blocks=blocks), kept

    def expansion(
        self, centres: Mapping[int, float], number: Callable[[float], Any], *, lines: bool = True
    ) -> Iterator[tuple[int, int, Any]]:
        """The entries of `to_powers`, as (row, column, value), in the arithmetic of `number`.

        Without `lines`, those of any `Lines` are left out.
        """

        def gap(block: Powers, index: int) -> Any:
            return number(centres.get(block.column, 0.0)) - number(block.nodes[index])

        shift = int(not self.intercept)
        linear_row: dict[int, int] = {}
        row_of = self._rows_by_key() if self.effects and not centres else {}
        if self.intercept:
            yield 0, 0, 1
        for block, place in self.placed_blocks() if lines else self.placed_runs():
            row = place.start + shift
            if isinstance(block, Lines):
                linear_row |= zip(range(block.columns.start, block.columns.stop), count(row))
            elif isinstance(block, Powers):
                linear_row[block.column] = row
                polynomial: list[Any] = [1]
                for index in range(block.size):
                    constant, scale = gap(block, index), number(block.scales[index])
                    pairs = zip([0, *polynomial], [*polynomial, 0], strict=True)
                    polynomial = [(lower + constant * same) * scale for lower, same in pairs]
                    for power, value in enumerate(polynomial):
                        yield (row + power - 1 if power else 0), place.start + index, value
            elif isinstance(block, Product):
                first, second = block.first, block.second
                scale = number(first.scales[0]) * number(second.scales[0])
                yield row, place.start, scale
                if not block.centred:
                    yield linear_row[first.column], place.start, gap(second, 0) * scale
                    yield linear_row[second.column], place.start, gap(first, 0) * scale
                    yield 0, place.start, gap(first, 0) * gap(second, 0) * scale
            elif isinstance(block, Monomial) and row_of:
                for key, value in block.multiplied_out(number):
                    yield row_of[key], place.start, value
            else:
                yield from ((row + index, place.start + index, 1) for index in range(block.size))

    def _expand(self, centres: Mapping[int, float]) -> Expansion:
        singly = list(self.expansion(centres, float, lines=bool(centres)))
        entries = [np.array(singly, dtype=float).reshape(-1, 3).T]
        for run, place in () if centres else self.placed_runs():
            if isinstance(run, Lines):
                own = np.arange(place.start, place.stop)
                entries.append(np.array([own + (not self.intercept), own, run.scales]))
                entries.append(np.array([0 * own, own, -run.nodes * run.scales]))
        rows, columns, values = np.hstack(entries)
        return Expansion(rows.astype(np.intp), columns.astype(np.intp), values)

    def _rows_by_key(self) -> dict[Key, int]:
        """The row of `to_powers` for each raw term that a `Monomial` may contain."""
        rows: dict[Key, int] = {frozenset(): 0}
        for block, place in self.placed_blocks():
            first = place.start + (not self.intercept)
            rows |= {key: first + index for index, key in enumerate(keys_of(block))}
        return rows


def keys_of(block: Block) -> list[Key]:
    """What each of its columns is, for the blocks that chosen terms make."""
    if isinstance(block, Powers):
        return [frozenset({(block.column, power + 1)}) for power in range(block.size)]
    if isinstance(block, Splines):
        return [key_of([OneSpline(splines=block, index=index)]) for index in range(block.size)]
    return [block.key] if isinstance(block, Monomial) else []
