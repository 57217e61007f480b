"""`IN` for a list of any length.

SQLAlchemy's makes a parameter of each value, and a statement may have only 32,766 in SQLite and
65,535 in PostgreSQL. Here the list is one parameter.
"""

import json
from collections.abc import Iterable
from typing import Any

from sqlalchemy import ColumnElement, Dialect, TypeDecorator, bindparam
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import NullType


def among(column: ColumnElement[Any], values: Iterable[str | int]) -> ColumnElement[bool]:
    return _Among(column, bindparam(None, list(values), _List())).as_comparison(1, 2)


def among_parameter(column: ColumnElement[Any], name: str) -> ColumnElement[bool]:
    """For a statement that is built once, and given its list when it is run."""
    return _Among(column, bindparam(name, type_=_List())).as_comparison(1, 2)


class _List(TypeDecorator[Any]):
    impl, cache_ok = NullType, True

    def process_bind_param(self, value: Any, dialect: Dialect) -> object:
        return json.dumps(list(value)) if dialect.name == "sqlite" else list(value)


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among)
def _spell(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(each, **options) for each in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"({column} IN (SELECT value FROM json_each({values})))"
    return f"({column} = ANY({values}))"
