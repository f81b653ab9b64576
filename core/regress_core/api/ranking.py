"""What `rg.compare` returns."""

from collections.abc import Sequence

from regress_core.export.html import tables_in_notebook
from regress_core.export.table_styles import TableStyle, write_tables
from regress_core.export.tables import tables_of_comparison
from regress_core.validation.comparison import Comparison


class Ranking(Comparison):
    """A comparison that can write itself for a paper or a notebook."""

    def tables(self, style: TableStyle = "markdown", only: str | Sequence[str] = ()) -> str:
        """As `Regression.tables`."""
        return write_tables(tables_of_comparison(self), style, only)

    def _repr_html_(self) -> str:
        return tables_in_notebook(tables_of_comparison(self))
