"""The cells of a workbook. An error such as #REF! is kept as text, never taken for a blank."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from sklearn_compdist.exceptions import FormatError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

Sheet = tuple[str, Iterable[tuple[int, Sequence[object]]]]


def read_sheets(path: Path) -> list[Sheet]:
    """The name of each sheet, and its rows with their numbers. Rows may differ in length."""
    read = _read_xlsx if path.suffix.lower() in (".xlsx", ".xlsm") else _read_xls_or_ods
    try:
        return list(read(path))
    except ImportError as error:
        raise ImportError(
            f"Reading {path} needs {error.name}, from the extra 'excel'. Install it with "
            "`pip install 'sklearn-compdist[excel]'`, or save the sheet as CSV."
        ) from error
    except Exception as error:  # A damaged archive gives errors of many kinds.
        raise FormatError(f"the workbook cannot be read: {error}", path) from error


def _read_xlsx(path: Path) -> Iterator[Sheet]:
    # openpyxl streams the cells, while calamine fills a grid as far as the last stray one.
    import openpyxl

    with (
        warnings.catch_warnings(action="ignore", category=UserWarning),  # on styles and the like
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
    ):
        for sheet in book.worksheets:
            sheet.reset_dimensions()
            yield sheet.title, [(n, row) for n, row in enumerate(sheet.values, 1) if row]


def _read_xls_or_ods(path: Path) -> Iterator[Sheet]:
    from python_calamine import CalamineWorkbook, CellError

    with CalamineWorkbook.from_path(path) as book:
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            cells = ([c.value if isinstance(c, CellError) else c for c in row] for row in rows)
            yield name, enumerate(cells, 1)
